package dev.latecomer.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.config.Columns;
import dev.latecomer.config.Scheme;
import dev.latecomer.config.Settings;
import dev.latecomer.config.SinkScheme;
import dev.latecomer.connector.file.InputFiles;
import dev.latecomer.job.SinkExport;
import dev.latecomer.plugin.Plugins;
import dev.latecomer.problem.OptionalModule;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Auditor;
import dev.latecomer.row.ResultWriter;
import dev.latecomer.sink.FileExport;
import dev.latecomer.sink.Shape;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Visitor;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.store.event.LateRecords;
import dev.latecomer.store.files.Lines;
import dev.latecomer.store.result.Results;
import dev.latecomer.store.result.RollUp;
import dev.latecomer.store.result.RowChoice;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "export",
    description = "Write the current results, the audit or the late records to a file or a sink.",
    modelTransformer = JobOptions.PassThrough.class,
    footer = {
      "",
      "It also takes a sink's own options, such as --iceberg.uri. The job's are used if none is"
          + " given."
    })
final class ExportCommand extends FolderCommand {
  @Mixin private JobOptions options;
  @Mixin private RollUpOptions rollUpOptions;

  @Option(
      names = "--to",
      required = true,
      paramLabel = "PLACE",
      description =
          "A .parquet, .csv or .jsonl file, here or on s3://; or a sink, as for --resultsTo.")
  private String to;

  @Option(names = "--audit", description = "Write the audit records in the place of the results.")
  private boolean audit;

  @Option(names = "--late", description = "Write the records that were counted late.")
  private boolean late;

  @Option(names = "--adjustments", description = "Send the adjustments to a sink.")
  private boolean adjustments;

  @Option(names = "--replace", description = "Replace the file if there is one.")
  private boolean replace;

  private @Nullable RollUp rollUp;
  private long count;

  @Override
  boolean readsAnyFolder() {
    return true;
  }

  @Override
  public Integer call() throws IOException {
    if (audit && late) {
      throw new UserError("--audit and --late are two tables; export one at a time");
    } else if (adjustments && (audit || late)) {
      throw new UserError("--adjustments is a table of its own; export one at a time");
    }
    Settings given = options.settings();
    JobFolder folder = toRead(open(given));
    if (late) {
      requireJob(folder, "--late");
    }
    Shape.Kind kind =
        audit
            ? Shape.Kind.AUDIT
            : late ? Shape.Kind.LATE : adjustments ? Shape.Kind.ADJUSTMENTS : Shape.Kind.RESULTS;
    rollUp = rollUpOptions.of(folder);
    if (rollUp != null && kind != Shape.Kind.RESULTS) {
      throw new UserError("--window and --by roll up results; leave them out, or --" + kind);
    }
    boolean isSink =
        Scheme.find(SinkScheme.class, to).isPresent()
            || (OptionalModule.of(to).isPresent() && !to.startsWith("s3:"));
    List<String> refusals = List.of();
    if (rollUp != null && !(isSink && folder.job().hasRollUps())) {
      requireMergeable(folder, rollUp);
    }
    if (isSink) {
      if (replace) {
        throw new UserError(
            "--replace is for a file; a sink's rows are replaced without it, if they are this"
                + " job's");
      }
      SinkExport.Outcome outcome =
          new SinkExport(folder, kind, rollUp == null ? null : rollUp.spec(), to, given)
              .send(this::say);
      refusals = outcome.refusals();
      count = outcome.rows();
    } else if (adjustments) {
      throw new UserError(
          "--adjustments needs a sink as --to; for a file, use latecomer adjustments with"
              + " --format");
    } else {
      if (!given.forRunner().isEmpty()
          || given.values().keySet().stream().anyMatch(Scheme::isProperty)) {
        warn("a runner's and a sink's options have no effect on an export to a file");
      }
      toFile(folder, kind);
    }
    refusals.forEach(refusal -> say("latecomer: " + refusal));
    say(
        "Exported "
            + Words.count(count, audit || late ? "record" : "row")
            + (refusals.isEmpty() ? "." : ", but for those."));
    return refusals.isEmpty() ? 0 : Main.FAILED;
  }

  /** Unlike results, it cannot be told to stop before the rows that are not final. */
  private static void requireMergeable(JobFolder folder, RollUp rollUp) throws IOException {
    if (rollUp.columns().aggregates().stream().anyMatch(one -> one.aggregator().hasState())) {
      new Results(folder)
          .newest(
              row -> {
                if (!row.totals().canBeMerged()) {
                  throw new UserError(
                      "the row at "
                          + Instant.ofEpochMilli(row.start())
                          + " is not final, and lacks what merging its aggregates needs; wait, or"
                          + " give the job a roll-up of its own with rollUps.NAME");
                }
              });
    }
  }

  private void read(JobFolder folder, Lines.Visitor visitor) throws IOException {
    count = 0;
    Lines.Visitor counting =
        line -> {
          count++;
          visitor.visit(line);
        };
    ResultWriter json = new ResultWriter(RollUp.columnsOf(rollUp, folder));
    if (audit) {
      Audit.print(folder, null, false, counting::visit);
    } else if (late) {
      Auditor auditor = new Auditor(folder.job());
      LateRecords.read(folder, RowChoice.ALL, record -> counting.visit(record.printed(auditor)));
    } else {
      Visitor<Results.Answer> print =
          answer ->
              counting.visit(json.printed(answer.row(), OptionalLong.of(answer.pendingCount())));
      if (rollUp == null) {
        new Results(folder).current(print);
      } else {
        rollUp.read(RowChoice.ALL, print);
      }
    }
  }

  private void toFile(JobFolder folder, Shape.Kind kind) throws IOException {
    String suffix = to.replaceFirst("(?s).*\\.", ".").toLowerCase(Locale.ROOT);
    if (suffix.equals(".parquet")) {
      OptionalModule.PARQUET.load();
    }
    Optional<FileExport> typed =
        Plugins.of(FileExport.class).stream()
            .filter(export -> export.suffix().equals(suffix))
            .findFirst();
    if (typed.isEmpty() && !suffix.matches("\\.(csv|jsonl)")) {
      throw new UserError(
          "--to "
              + (suffix.equals(".parquet")
                  ? OptionalModule.PARQUET.isNeeded()
                  : SinkScheme.usage() + "; or a .parquet, .csv or .jsonl file"));
    }
    String path = InputFiles.absolute(to);
    Storage storage = Storage.at(path.substring(0, path.lastIndexOf('/') + 1));
    storage.useDefaultOptions();
    String name = path.substring(path.lastIndexOf('/') + 1);
    if (!replace && storage.list("").stream().anyMatch(file -> file.name().equals(name))) {
      throw new UserError("--to=" + to + " exists; add --replace, or choose another name");
    }
    String scratch = "." + UUID.randomUUID() + ".tmp";
    try {
      try (OutputStream file = new BufferedOutputStream(storage.create(scratch), 1 << 16)) {
        if (typed.isPresent()) {
          Shape shape = Shape.of(kind, RollUp.columnsOf(rollUp, folder));
          typed.get().write(shape, rows -> read(folder, rows), CloseShieldOutputStream.wrap(file));
        } else {
          writeText(folder, suffix.equals(".csv") ? Printer.Form.CSV : Printer.Form.JSON, file);
        }
      }
      storage.publish(scratch, name, true);
    } catch (Printer.OutputClosed e) {
      throw new IOException(to + " could not be written; check that its disk has room", e);
    } finally {
      storage.delete(scratch);
    }
  }

  private void writeText(JobFolder folder, Printer.Form form, OutputStream file)
      throws IOException {
    Columns columns = RollUp.columnsOf(rollUp, folder);
    Layout layout =
        audit || late ? Layout.fullRecords(columns) : Layout.fullResults(folder.job(), columns);
    try (Printer printer = new Printer(new PrintStream(file, false, UTF_8), form, layout)) {
      read(folder, printer::print);
    }
  }
}
