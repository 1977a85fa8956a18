package dev.latecomer.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latecomer.connector.file.InputFiles;
import dev.latecomer.problem.UserError;
import dev.latecomer.report.Request;
import dev.latecomer.report.RunReport;
import dev.latecomer.store.JobFolder;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "report",
    description =
        "Write one self-contained HTML page: the signed figure, the present one, why they differ,"
            + " and the ledger.")
final class ReportCommand extends FolderCommand {

  @Option(
      names = "--report",
      required = true,
      paramLabel = "F.html",
      description = "The page to write.")
  private Path page;

  @Option(
      names = "--title",
      paramLabel = "TEXT",
      description = "The page's heading. Default: the name of the job's folder.")
  private @Nullable String title;

  @Option(
      names = "--close",
      paramLabel = "NAME",
      description = "The signed period to show. Default: the last, unless --from or --to chooses.")
  private @Nullable String close;

  @Option(
      names = "--asOf",
      paramLabel = "TIME",
      description =
          "Lead with the figure as it stood at this time or local date, not the signed one.")
  private @Nullable String asOf;

  @Option(
      names = "--currency",
      paramLabel = "TEXT",
      description =
          "The currency or unit of the job's first sum, such as EUR. It converts nothing.")
  private @Nullable String currency;

  @Mixin private ChoiceOptions choiceOptions;
  @Mixin private RollUpOptions rollUpOptions;

  @Override
  public Integer call() throws IOException {
    check(page);
    if (close != null && asOf != null) {
      throw new UserError(
          "--close and --asOf each name the figure to lead with; leave one out, and choose the"
              + " period of --asOf with --from and --to");
    }
    JobFolder folder = open();
    if (currency != null && folder.job().columns().sums().isEmpty()) {
      throw new UserError("this job has no sum, so its page shows the count; leave out --currency");
    }
    String name =
        InputFiles.absolute(folder.root()).replaceFirst("/+$", "").replaceFirst(".*/", "");
    Request request =
        new Request(
            name,
            title,
            currency,
            close,
            asOf == null ? null : ChoiceOptions.time("--asOf", asOf, folder),
            choiceOptions.choice(folder),
            rollUpOptions.of(folder));
    write(page, RunReport.html(folder, request), main.err);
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
