package dev.latecomer.cli;

import dev.latecomer.monitor.JobState;
import dev.latecomer.monitor.StateView;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Json;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "status",
    description = "Say whether a job runs, how far behind it is, and what holds its windows back.")
final class StatusCommand implements Callable<Integer> {
  @CommandLine.ParentCommand private Main main;
  @Mixin private FolderOptions folderOptions;
  @Mixin private FormatOption format;

  @Override
  public Integer call() throws IOException {
    JobState state = JobState.read(folderOptions.open());
    if (format.isTable()) {
      StateView view = new StateView(state);
      main.out.println(view.headline());
      state.holdsBack().forEach(holder -> main.out.println(Words.harmless(holder)));
      format.print(view.lanes(), main.out);
      main.out.println();
      view.facts().forEach(main.out::println);
    } else {
      List<Printer.Column> columns =
          Printer.Column.named(
              "source", "lane", "read", "watermark", "backlog", "silentMs", "idle", "ended");
      try (Printer printer = format.printer(main.out, columns, columns)) {
        for (Object row : format.isJson() ? List.of(state) : state.lanes()) {
          printer.print(Json.bytes(row));
        }
      }
    }
    state
        .warnings()
        .forEach(warning -> main.err.println("Warning: " + Words.harmless(warning) + "."));
    return 0;
  }
}
