package dev.latecomer.report;

import dev.latecomer.config.JobSpec;
import dev.latecomer.html.HtmlPage;
import dev.latecomer.html.Table;
import dev.latecomer.measure.Measure;
import dev.latecomer.problem.Words;
import dev.latecomer.row.KeptEvent;
import dev.latecomer.row.LaneStatus;
import dev.latecomer.row.Resolution;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.result.Causes;
import dev.latecomer.row.Difference;
import dev.latecomer.story.Step;
import dev.latecomer.story.Story;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;

/**
 * The part of a report that is about money: each period's figure, how far it has moved since its
 * close, and which records moved it.
 */
final class Statement {
  private static final int MOVES = 8;
  private static final int RECORDS_OF_A_MOVE = 3;

  /** A row that moved, with the few records that moved it most. */
  private record Move(
      String name, Periods.Figures figures, BigDecimal size, List<Cause> causes, long otherSteps) {}

  /**
   * What a pending retry or amendment would do depends on the others, so they may only have an
   * effect together.
   */
  private record Cause(Step step, BigDecimal effect, boolean isItsOwn) {}

  private final JobSpec job;
  private final List<Measure> sums;
  private final Typeset typeset;
  private final Periods periods;
  private final PriorityQueue<Move> largest = new PriorityQueue<>(Comparator.comparing(Move::size));

  /**
   * The slowest lane's last watermark. A closed window that ends after it was closed by the input's
   * end.
   */
  private final long watermark;

  private long openRows;
  private long rowsWithoutRecords;
  private int places;

  Statement(JobFolder folder) throws IOException {
    watermark = folder.isFinished() ? LaneStatus.slowest(folder.lanes()) : TimeRules.END_OF_TIME;
    job = folder.job();
    sums = job.columns().sums();
    typeset = new Typeset(folder.zone());
    periods =
        new Periods(
            folder.zone(),
            job.policy().windowFn() instanceof SlidingWindows sliding
                && !sliding.getSize().equals(sliding.getPeriod()));
  }

  void add(Story story, Story.Change row) {
    if (!row.hasClosed()) {
      openRows++;
      return;
    }
    Periods.Figures figures =
        new Periods.Figures(
            row.window().start(),
            row.window().end(),
            Difference.of(row.before(), job.columns()),
            Difference.of(row.now(), job.columns()),
            row.pending(),
            row.hasExpired());
    periods.add(figures);
    places = Math.max(places, lead(figures.now().plus(figures.atClose())).scale());
    BigDecimal size =
        lead(figures.now().minus(figures.atClose())).abs().add(lead(figures.pending()).abs());
    if (size.signum() > 0) {
      rowsWithoutRecords += story.isWhole() ? 0 : 1;
      List<Cause> causes = causesOf(story.key(), row);
      largest.add(
          new Move(
              (story.scope().isEmpty() ? "" : story.scope() + ": ")
                  + job.columns().nameOf(story.key()),
              figures,
              size,
              List.copyOf(causes.subList(0, Math.min(RECORDS_OF_A_MOVE, causes.size()))),
              Math.max(0, causes.size() - RECORDS_OF_A_MOVE)));
      if (largest.size() > MOVES) {
        largest.remove();
      }
    }
  }

  /** Largest first. A pending amendment by a lookup stands for the record that it amends. */
  private List<Cause> causesOf(String key, Story.Change row) {
    Set<KeptEvent.Place> amended =
        row.steps().stream()
            .filter(step -> step.isPending() && step.record().amendment() > 0)
            .map(step -> step.record().originPlace())
            .collect(Collectors.toSet());
    List<Step> steps =
        row.steps().stream()
            .filter(
                step ->
                    step.changesRow()
                        || (step.isPending() && !amended.contains(step.record().place())))
            .toList();
    long waiting = steps.stream().filter(step -> step.isPending() && !step.isUnmatched()).count();
    List<Cause> causes = new ArrayList<>();
    for (Step step : steps) {
      if (!step.isPending()) {
        causes.add(new Cause(step, sizeOf(step), true));
      } else if (step.isUnmatched()) {
        causes.add(new Cause(step, BigDecimal.ZERO, false));
      } else if (job.columns().keepsIds()) {
        causes.add(new Cause(step, lead(row.pending()), waiting == 1));
      } else {
        boolean comesIn = !step.record().withdraws() && step.record().key().equals(key);
        causes.add(new Cause(step, sizeOf(comesIn ? step.counted() : step), true));
      }
    }
    causes.sort(Comparator.comparing((Cause cause) -> cause.effect.abs()).reversed());
    return causes;
  }

  /** The stretch of time that it covers. */
  String period() {
    List<Periods.Figures> all = periods.all();
    return all.isEmpty()
        ? "No window has closed"
        : typeset.period(
            all.get(0).start(), all.stream().mapToLong(Periods.Figures::end).max().orElseThrow());
  }

  void addSummary(HtmlPage page) {
    periods.total().ifPresent(total -> addSummary(total, page));
  }

  private void addSummary(Periods.Figures total, HtmlPage page) {
    BigDecimal moved = lead(total.now().minus(total.atClose()));
    page.lead(
        name(0)
            + " stands at "
            + amount(lead(total.now()))
            + ". "
            + (moved.signum() == 0
                ? "That is what it was when its windows closed."
                : "That is "
                    + amount(moved.abs())
                    + (moved.signum() > 0 ? " more" : " less")
                    + " than when its windows closed.")
            + (total.pending().changesAnything()
                ? " Reconciling the pending records would change it by "
                    + signed(lead(total.pending()))
                    + "."
                : " No too-late record is waiting to change it."));
    page.tiles(
        "at the close",
        amount(lead(total.atClose())),
        "difference",
        signed(moved),
        "now",
        amount(lead(total.now())),
        "pending",
        signed(lead(total.pending())));
  }

  void addTables(HtmlPage page) {
    for (int i = 0; i < Math.max(1, sums.size()); i++) {
      addPeriods(i, page);
    }
    if (periods.total().isEmpty() && !periods.all().isEmpty()) {
      page.note("These windows overlap, so they have no total. At most the latest 40 are shown.");
    }
    if (openRows > 0) {
      page.note(
          "Left out, because their windows have not closed: " + Words.count(openRows, "row") + ".");
    }
    List<Move> moves =
        largest.stream()
            .sorted(Comparator.comparing(Move::size).reversed().thenComparing(Move::name))
            .toList();
    Table.Builder<Move> table =
        Table.of("The largest moves", moves)
            .with("row", Move::name)
            .with("period", move -> periodOf(move.figures));
    page.table(withFigures(table, Move::figures, 0), 2, false);
    page.table(
        new Table(
            "The records behind them",
            List.of("row", "record", "what became of it", "when", "effect"),
            moves.stream().flatMap(this::recordsOf).toList()),
        4,
        false);
    if (rowsWithoutRecords > 0) {
      page.note(
          "The folder lacks the late records of "
              + Words.count(rowsWithoutRecords, "row")
              + ", as one from an earlier release does. They are in the figures.");
    }
  }

  private void addPeriods(int sum, HtmlPage page) {
    List<Map.Entry<String, Periods.Figures>> rows = new ArrayList<>();
    periods.all().forEach(period -> rows.add(Map.entry(periodOf(period) + caveat(period), period)));
    periods.total().ifPresent(total -> rows.add(Map.entry("Total", total)));
    var table = Table.of(name(sum) + " by period", rows).with("period", Map.Entry::getKey);
    page.table(withFigures(table, Map.Entry::getValue, sum), 1, periods.total().isPresent());
  }

  private String caveat(Periods.Figures period) {
    return !period.isFinal()
        ? " (not final)"
        : period.end() > watermark ? " (cut short by the input's end)" : "";
  }

  private <T> Table withFigures(Table.Builder<T> table, Function<T, Periods.Figures> of, int sum) {
    ToIntFunction<Periods.Figures> scale =
        row -> sum == 0 ? places : valueOf(row.now(), sum).scale();
    return table
        .with(
            "at the close",
            of,
            row -> Typeset.amount(valueOf(row.atClose(), sum), scale.applyAsInt(row)))
        .with("now", of, row -> Typeset.amount(valueOf(row.now(), sum), scale.applyAsInt(row)))
        .with(
            "difference",
            of,
            row ->
                Typeset.signed(valueOf(row.now().minus(row.atClose()), sum), scale.applyAsInt(row)))
        .with(
            "pending",
            of,
            row -> Typeset.signed(valueOf(row.pending(), sum), scale.applyAsInt(row)))
        .table();
  }

  private Stream<List<String>> recordsOf(Move move) {
    String row = move.name + ", " + periodOf(move.figures);
    List<List<String>> rows = new ArrayList<>();
    for (Cause cause : move.causes) {
      Step step = cause.step;
      Resolution.Addition event = step.record().event();
      String lookup = Causes.lookupOf(step.record());
      rows.add(
          List.of(
              row,
              event.lane()
                  + ":"
                  + event.position()
                  + (event.id().isEmpty() ? "" : " (" + event.id() + ")"),
              step.kind().replace('_', ' ')
                  + ", "
                  + step.outcome()
                  + (lookup == null ? "" : ": " + lookup),
              step.at() == null ? "" : typeset.moment(step.at()),
              cause.isItsOwn ? signed(cause.effect) : ""));
    }
    if (move.otherSteps > 0) {
      rows.add(
          List.of(
              row,
              "and " + Words.count(move.otherSteps, "more record"),
              "see latecomer explain",
              "",
              ""));
    }
    return rows.stream();
  }

  /** How far it moved the leading figure. */
  private BigDecimal sizeOf(Step step) {
    return sums.isEmpty()
        ? BigDecimal.valueOf((step.isCounted() ? 1 : 0) - step.replaces().size())
        : step.change(sums.get(0));
  }

  private String periodOf(Periods.Figures figures) {
    return typeset.period(figures.start(), figures.end());
  }

  private String name(int sum) {
    return sums.isEmpty() ? "The count" : "The sum of " + sums.get(sum).field();
  }

  /** The first sum or, if the job has none, the count. */
  private BigDecimal lead(Difference figures) {
    return valueOf(figures, 0);
  }

  private BigDecimal valueOf(Difference figures, int sum) {
    return sums.isEmpty() ? BigDecimal.valueOf(figures.count()) : figures.sums().get(sum);
  }

  private String amount(BigDecimal amount) {
    return Typeset.amount(amount, places);
  }

  private String signed(BigDecimal amount) {
    return Typeset.signed(amount, places);
  }
}
