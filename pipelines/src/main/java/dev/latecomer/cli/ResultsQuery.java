package dev.latecomer.cli;

import com.google.common.collect.Iterators;
import dev.latecomer.config.Columns;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Cell;
import dev.latecomer.row.ResultRow;
import dev.latecomer.row.ResultWriter;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Visitor;
import dev.latecomer.store.result.MissingRows;
import dev.latecomer.store.result.Results;
import dev.latecomer.store.result.RollUp;
import dev.latecomer.store.result.RowChoice;
import dev.latecomer.store.signed.Signed;
import dev.latecomer.story.EmptyRows;
import dev.latecomer.story.Hindsight;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * The options of {@code results}, on the command line or the port, and the rows that they ask for.
 */
final class ResultsQuery {

  @Mixin private ChoiceOptions choiceOptions;
  @Mixin private RollUpOptions rollUpOptions;

  @Option(names = "--history", description = "Print every revision, provisional ones included.")
  private boolean history;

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

  @Option(
      names = "--expected",
      arity = "0..1",
      paramLabel = "QUANTILES",
      description = "Add what each count and sum will probably end at. Default: p2.5,p50,p97.5.")
  private @Nullable String expected;

  @Option(
      names = "--fill",
      description = "Add a row with a count of 0 where a known key had no event.")
  private boolean fill;

  @Option(names = "--localTime", description = PrintingCommand.LOCAL_TIME)
  private boolean localTime;

  boolean isOfPresent(JobFolder folder) {
    return !signed && (commit == null || commit == folder.version());
  }

  /** Whether {@code --commit} could be added, to get the same rows again later. */
  boolean canBePinned() {
    return commit == null && expected == null && asOf == null;
  }

  void print(JobFolder latest, Printer.Form form, PrintStream out, Consumer<String> say)
      throws IOException {
    JobFolder folder =
        commit == null ? latest : latest.at(FolderCommand.commit("--commit", commit, latest));
    RowChoice choice = choiceOptions.choice(folder);
    RollUp rollUp = rollUpOptions.of(folder);
    check(folder, latest, rollUp);
    Instant time = asOf == null ? null : ChoiceOptions.time("--asOf", asOf, folder);
    Hindsight hindsight = time == null ? null : new Hindsight(folder, time);
    RollUp.RowSource past =
        signed ? new Signed(folder).required()::rows : hindsight == null ? null : hindsight::rows;
    RollUp.RowSource own = past != null ? past : Results.newestOf(folder);
    ExpectedJson estimates =
        expected == null ? null : new ExpectedJson(expected, folder, time, own, rollUp, choice);
    Columns columns = RollUp.columnsOf(rollUp, folder);
    Layout more = estimates == null ? Layout.of() : estimates.layout();
    Layout layout =
        form == Printer.Form.TABLE
            ? Layout.briefResults(folder.job(), columns)
                .with(history || past != null ? "revision" : "pendingCount")
            : Layout.fullResults(folder.job(), columns);
    List<Iterator<Cell>> wanted = new ArrayList<>();
    EmptyRows empty = new EmptyRows(folder, time, signed, rollUp);
    if (fill) {
      wanted.add(MissingRows.everyCell(folder.job(), own, rollUp, choice, empty::closedThrough));
    }
    if (estimates != null) {
      wanted.add(estimates.openRows());
    }
    ResultWriter json = new ResultWriter(columns, localTime ? folder.zone() : null);
    long withoutRow = 0;
    try (Printer printer = new Printer(out, form, layout.with(more))) {
      Visitor<Results.Answer> print =
          answer -> {
            byte[] row =
                json.printed(
                    answer.row(),
                    history || past != null
                        ? OptionalLong.empty()
                        : OptionalLong.of(answer.pendingCount()));
            printer.print(
                estimates == null
                    ? row
                    : estimates.addTo(row, answer.row(), empty.isKnown(answer.row())));
          };
      MissingRows rows =
          new MissingRows(
              Iterators.mergeSorted(wanted, MissingRows.IN_ORDER),
              print,
              cell -> print.visit(empty.answerFor(cell)));
      Visitor<ResultRow> visitPast = row -> rows.visit(new Results.Answer(row, 0));
      if (past != null && rollUp != null) {
        rollUp.read(choice, past, rows);
      } else if (past != null) {
        past.read(choice, visitPast);
      } else if (history) {
        new Results(folder, choice).history(visitPast);
      } else {
        withoutRow =
            rollUp == null ? new Results(folder, choice).current(rows) : rollUp.read(choice, rows);
      }
      rows.finish();
    }
    if (hindsight != null) {
      hindsight.notes().stream().distinct().forEach(say);
    }
    if (estimates != null) {
      estimates.notes().forEach(say);
    }
    if (withoutRow > 0) {
      say.accept(
          "Also pending: "
              + Words.count(withoutRow, folder.job().hasLookups() ? "event" : "too-late event")
              + " for keys and windows that have no row. See latecomer audit.");
    }
  }

  private void check(JobFolder folder, JobFolder latest, @Nullable RollUp rollUp) {
    if (asOf != null || expected != null || fill) {
      FolderCommand.requireJob(folder, asOf != null ? "--asOf" : fill ? "--fill" : "--expected");
    }
    if (history && rollUp != null) {
      throw new UserError(
          "--history prints the revisions that were stored, and a roll-up has none; leave out"
              + " --history, or --window and --by");
    } else if (history && (asOf != null || expected != null || fill)) {
      throw new UserError(
          "--history prints every revision, and %s one of them; leave out one or the other"
              .formatted(asOf != null ? "--asOf" : fill ? "--fill" : "--expected"));
    } else if (signed && (history || asOf != null || expected != null)) {
      throw new UserError(
          "a signed row never changes, so --signed cannot go with --history, --asOf or --expected;"
              + " leave one out");
    } else if (expected != null && asOf == null && folder.version() < latest.version()) {
      throw new UserError(
          "--expected needs to know the time, which an earlier --commit does not keep; add --asOf");
    }
  }
}
