package dev.latecomer.cli;

import dev.latecomer.problem.Words;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.result.Results;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "results", description = "Print the current answer for each key and window.")
final class ResultsCommand implements Callable<Integer> {
  @CommandLine.ParentCommand private Main main;
  @Mixin private FolderOptions folderOptions;
  @Mixin private FormatOption format;

  @Option(names = "--history", description = "Print every revision, provisional ones included.")
  private boolean history;

  @Override
  public Integer call() throws IOException {
    JobFolder folder = folderOptions.openToRead(main.err);
    long withoutRow = 0;
    try (ResultTable table =
        new ResultTable(folder.job(), format, main.out, history ? "revision" : "pendingCount")) {
      if (history) {
        new Results(folder).history(row -> table.print(row, OptionalLong.empty()));
      } else {
        withoutRow =
            new Results(folder)
                .current(
                    answer -> table.print(answer.row(), OptionalLong.of(answer.pendingCount())));
      }
    }
    if (withoutRow > 0) {
      main.err.println(
          "Also pending: "
              + Words.count(withoutRow, "too-late event")
              + " for keys and windows that have no row. See latecomer audit.");
    }
    return 0;
  }
}
