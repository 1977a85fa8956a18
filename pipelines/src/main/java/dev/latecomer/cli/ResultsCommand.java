package dev.latecomer.cli;

import dev.latecomer.store.JobFolder;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "results", description = "Print the current answer for each key and window.")
final class ResultsCommand extends PrintingCommand {

  @Mixin private ResultsQuery query;

  @Override
  boolean readsAnyFolder() {
    return true;
  }

  @Override
  public Integer call() throws IOException {
    JobFolder folder = open();
    if (query.isOfPresent(folder)) {
      toRead(folder);
    }
    query.print(folder, format.form, main.out, this::say);
    return 0;
  }
}
