package dev.latecomer.cli;

import dev.latecomer.store.JobFolder;
import dev.latecomer.store.result.RollUp;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that merge rows into coarser windows or fewer keys. */
final class RollUpOptions {

  @Option(
      names = "--window",
      paramLabel = "SIZE",
      description = "Roll rows up to coarser windows, such as 1d or 1mo.")
  private @Nullable String window;

  @Option(
      names = "--by",
      paramLabel = "FIELDS",
      description = "Roll rows up to these of the key fields, or with --by= to none.")
  private @Nullable String by;

  /** Null if neither is given. */
  @Nullable RollUp of(JobFolder folder) {
    if (window == null && by == null) {
      return null;
    }
    FolderCommand.requireJob(folder, "a roll-up");
    return RollUp.of(folder, window, by);
  }
}
