package dev.latecomer.cli;

import dev.latecomer.problem.Words;
import dev.latecomer.runner.RunnerOptions;
import dev.latecomer.signing.Closer;
import dev.latecomer.sink.Refusals;
import dev.latecomer.sink.Takeover;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.signed.Close;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "close",
    description =
        "Sign the rows of a period as they stand, and post what has moved in earlier periods. It"
            + " cannot be undone.")
final class CloseCommand extends FolderCommand {

  @Option(
      names = "--through",
      required = true,
      paramLabel = "TIME",
      description =
          "Sign the windows that end by this time or local date. For January, give 1 February.")
  private String through;

  @Option(
      names = "--name",
      paramLabel = "TEXT",
      description = "What to call the period. Default: the month or day that ends then.")
  private @Nullable String name;

  @Option(names = "--by", paramLabel = "WHO", description = "Who signs. Default: your login.")
  private @Nullable String by;

  @Option(
      names = "--leavePending",
      description = "Sign although something is pending in the period, and record that.")
  private boolean leavePending;

  @Override
  public Integer call() throws IOException {
    JobFolder folder = open();
    Closer.Outcome outcome =
        Closer.close(
            folder.root(),
            ChoiceOptions.time("--through", through, folder),
            name,
            by == null ? System.getProperty("user.name") : by,
            leavePending);
    Close close = outcome.close();
    StoryJson times = new StoryJson(folder, true);
    if (!outcome.isNew()) {
      print(
          Words.harmless(
              "Nothing was changed: %s signed that period as %s, at %s."
                  .formatted(close.by(), close.name(), times.time(close.at().toEpochMilli()))));
      return sendAdjustments(folder.root());
    }
    print(
        Words.harmless(
            "Signed %s: %s through %s. Posted %s to earlier periods."
                .formatted(
                    close.name(),
                    Words.count(outcome.rows(), "row"),
                    times.time(close.through().toEpochMilli()),
                    Words.count(outcome.posted(), "adjustment"))));
    if (!close.pending().isEmpty()) {
      print(Words.harmless("Left pending: " + String.join("; ", close.pending()) + "."));
    }
    return sendAdjustments(folder.root());
  }

  /** A close changes the rows of no other sink. Returns the exit code. */
  private int sendAdjustments(String root) throws IOException {
    JobFolder folder = JobFolder.open(root);
    if (folder.job().sinks().adjustments().isEmpty()) {
      return 0;
    }
    Takeover.renew(folder, RunnerOptions.inProcess(folder.manifest().options()), this::say);
    List<String> refusals = Refusals.describe(folder);
    refusals.forEach(refusal -> say("latecomer: " + refusal));
    return refusals.isEmpty() ? 0 : Main.UNBALANCED;
  }
}
