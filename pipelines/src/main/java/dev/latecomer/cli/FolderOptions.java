package dev.latecomer.cli;

import dev.latecomer.problem.UserError;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Replacements;
import dev.latecomer.store.storage.Storage;
import java.io.IOException;
import java.io.PrintStream;
import picocli.CommandLine.Parameters;

/** The job's folder that a command works on. */
final class FolderOptions {
  @Parameters(paramLabel = "DIR", description = "The --output of latecomer run.")
  private String root;

  JobFolder open() throws IOException {
    Storage.at(root).useDefaultOptions();
    try {
      return JobFolder.open(root);
    } catch (IllegalArgumentException e) {
      throw new UserError(root + " cannot be opened: " + e.getMessage(), e);
    }
  }

  /** Opens it, and warns if what it holds is not the whole answer. */
  JobFolder openToRead(PrintStream err) throws IOException {
    JobFolder folder = open();
    if (!folder.isFinished()) {
      err.println(
          folder.job().isIncremental()
              ? "Note: the job is not finished, so its open windows may still change."
              : "Note: the job is still running or was stopped, so this is not all of its input.");
    }
    new Replacements(folder)
        .warning()
        .ifPresent(warning -> err.println("Warning: " + warning + "."));
    return folder;
  }
}
