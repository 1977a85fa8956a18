package dev.latecomer.cli;

import dev.latecomer.row.Reason;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.store.result.RowChoice;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "audit", description = "Print the records that were not counted, and why.")
final class AuditCommand implements Callable<Integer> {
  @CommandLine.ParentCommand private Main main;
  @Mixin private FolderOptions folderOptions;
  @Mixin private FormatOption format;
  @Mixin private ChoiceOptions choiceOptions;

  @Option(
      names = "--reason",
      split = ",",
      paramLabel = "R",
      description = "Only too_late, future, duplicate or unreadable records.")
  private Set<Reason> reasons = new HashSet<>();

  @Option(
      names = "--pending",
      description = "Leave out duplicates, and what has been reconciled or dismissed.")
  private boolean pendingOnly;

  @Override
  public Integer call() throws IOException {
    JobFolder folder = folderOptions.openToRead(main.err);
    RowChoice choice = choiceOptions.choice(folder);
    List<Printer.Column> keys =
        Printer.Column.inside("key", "", folder.job().columns().keyFields());
    List<Printer.Column> brief =
        Stream.of(
                Printer.Column.named("reason", "lane", "position"),
                keys,
                Printer.Column.named("eventTime", "windowStart"),
                Printer.Column.inside("resolution", "", List.of("outcome")),
                Printer.Column.named("detail"))
            .flatMap(List::stream)
            .toList();
    List<Printer.Column> full =
        Stream.of(
                Printer.Column.named("id", "reason", "source", "lane", "position"),
                keys,
                Printer.Column.named(
                    "eventTime",
                    "windowStart",
                    "windowEnd",
                    "watermark",
                    "missedByMs",
                    "detail",
                    "record",
                    "recordBase64",
                    "recordCut"),
                Printer.Column.inside(
                    "resolution", "resolution.", List.of("outcome", "at", "note")))
            .flatMap(List::stream)
            .toList();
    try (Printer printer = format.printer(main.out, brief, full)) {
      Audit.print(
          folder,
          record ->
              (reasons.isEmpty() || reasons.contains(record.reason())) && choice.takes(record),
          pendingOnly,
          printer::print);
    }
    return 0;
  }
}
