package dev.latecomer.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latecomer.problem.UserError;
import dev.latecomer.report.RunReport;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "report", description = "Write one self-contained HTML page about a run.")
final class ReportCommand implements Callable<Integer> {
  @CommandLine.ParentCommand private Main main;
  @Mixin private FolderOptions folderOptions;

  @Option(
      names = "--report",
      required = true,
      paramLabel = "F.html",
      description = "The page to write.")
  private Path page;

  @Override
  public Integer call() throws IOException {
    check(page);
    write(page, RunReport.html(folderOptions.open()), main.err);
    return 0;
  }

  /** The name must say that it is a page, so that a slip cannot replace an input. */
  static void check(Path page) {
    if (!page.toString().matches("(?is).*\\.html?")) {
      throw new UserError("--report=" + page + " must end in .html");
    }
  }

  static void write(Path page, String html, PrintStream err) throws IOException {
    Files.createDirectories(requireNonNull(page.toAbsolutePath().getParent()));
    Files.write(page, html.getBytes(UTF_8));
    err.println("Wrote " + page + ".");
  }
}
