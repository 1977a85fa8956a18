package dev.latecomer.cli;

import dev.latecomer.store.signed.Signed;

import dev.latecomer.config.Columns;
import dev.latecomer.config.Durations;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.WindowOptions;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.ResultRow;
import dev.latecomer.row.ResultWriter;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Visitor;
import dev.latecomer.store.result.Results;
import dev.latecomer.store.result.RollUp;
import dev.latecomer.store.result.RowChoice;
import dev.latecomer.story.Hindsight;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "results", description = "Print the current answer for each key and window.")
final class ResultsCommand extends PrintingCommand {
  @Mixin private ChoiceOptions choiceOptions;

  @Option(names = "--history", description = "Print every revision, provisional ones included.")
  private boolean history;

  @Mixin private RollUpOptions rollUpOptions;

  @Option(names = "--signed", description = "The rows as latecomer close signed them.")
  private boolean signed;

  @Option(
      names = "--asOf",
      paramLabel = "TIME",
      description = "The windows that had closed by this time or local date, as they stood then.")
  private @Nullable String asOf;

  @Option(
      names = "--commit",
      paramLabel = "N",
      description = "The rows as this commit left them. latecomer log lists the commits.")
  private @Nullable Long commit;

  @Option(names = "--localTime", description = LOCAL_TIME)
  private boolean localTime;

  @Override
  boolean readsAnyFolder() {
    return true;
  }

  @Override
  public Integer call() throws IOException {
    JobFolder latest = open();
    JobFolder folder = commit == null ? latest : latest.at(commit("--commit", commit, latest));
    if (folder.version() == latest.version() && !signed) {
      toRead(folder);
    }
    if (asOf != null) { requireJob(folder, "--asOf"); }
    RowChoice choice = choiceOptions.choice(folder);
    RollUp rollUp = rollUpOptions.of(folder);
 if (history && rollUp != null) {
      throw new UserError(
          "--history prints the revisions that were stored, and a roll-up has none; leave out"
              + " --history, or --window and --by");
    }
 if (signed && (history || asOf != null)) { throw new UserError("a signed row never changes, so --signed cannot go with --history or --asOf; leave one out"); }
    if (asOf != null && history) {
      throw new UserError(
          "--history prints every revision, and --asOf one of them; leave out one or the other");
    }
    Hindsight hindsight =
        asOf == null ? null : new Hindsight(folder, ChoiceOptions.time("--asOf", asOf, folder));
    RollUp.RowSource past = signed ? new Signed(folder).required()::rows : hindsight == null ? null : hindsight::rows;
long withoutRow = 0;
    Columns columns = rollUp == null ? folder.job().columns() : rollUp.columns();
    ResultWriter json = new ResultWriter(columns, localTime ? folder.zone() : null);
    Layout brief =
        Layout.briefResults(folder.job(), columns)
            .with(history || past != null ? "revision" : "pendingCount");
    try (Printer printer = printer(brief, Layout.fullResults(folder.job(), columns))) {
      Visitor<ResultRow> printPast = row -> printer.print(json.printed(row, OptionalLong.empty()));
      Visitor<Results.Answer> print =
          answer ->
              printer.print(json.printed(answer.row(), OptionalLong.of(answer.pendingCount())));
      if (past != null && rollUp != null) { rollUp.read(choice, past, answer -> printPast.visit(answer.row()));
      } else if (past != null) { past.read(choice, printPast);
      } else if (history) {
        new Results(folder, choice).history(printPast);
      } else {
        withoutRow =
            rollUp == null
                ? new Results(folder, choice).current(print)
                : rollUp.read(choice, print);
      }
    }
    if (hindsight != null) {
      hindsight.notes().forEach(this::say);
    }
    if (withoutRow > 0) {
      say(
          "Also pending: "
              + Words.count(withoutRow, folder.job().hasLookups() ? "event" : "too-late event")
              + " for keys and windows that have no row. See latecomer audit.");
    }
    return 0;
  }

}
