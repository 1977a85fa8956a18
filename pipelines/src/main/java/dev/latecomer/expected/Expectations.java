package dev.latecomer.expected;

import static java.util.Objects.requireNonNull;

import dev.latecomer.config.JobSpec;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.Cell;
import dev.latecomer.row.Difference;
import dev.latecomer.row.LaneStatus;
import dev.latecomer.row.Span;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.result.RollUp;
import dev.latecomer.store.result.RowChoice;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a job's rows, or a roll-up's, will probably end at. */
public final class Expectations {

  private static final int RECENT_WINDOWS = 14;

  /** It marks the series of keys that are not chosen. */
  private static final String OTHERS = "\uFFFF\u0000";

  private final JobSpec job;
  private final @Nullable RollUp rollUp;
  private final RowChoice choice;
  private final TriangleReader history;
  private final Map<String, Model> models = new TreeMap<>();
  private final Map<Cell, Difference> waiting = new HashMap<>();
  private boolean hasLackedCases;

  /** With no time, it is the latest by the job's clock. The rows are the job's own as of then. */
  public Expectations(
      JobFolder folder,
      @Nullable Instant asOf,
      RollUp.RowSource rows,
      @Nullable RollUp rollUp,
      RowChoice choice)
      throws IOException {
    this.job = folder.job();
    this.rollUp = rollUp;
    if (job.policy().isSessions()) {
      throw new UserError(
          "a session has no end to fill up to, so it has no expected value; run a job with"
              + " --window");
    }
    long now =
        asOf != null
            ? asOf.toEpochMilli()
            : folder.lanes().stream()
                .map(LaneStatus::clock)
                .filter(Objects::nonNull)
                .max(Long::compare)
                .orElseGet(System::currentTimeMillis);
    this.choice = choice;
    history = new TriangleReader(folder, now, rows, this::seriesOf);
    history.byScope.forEach(
        (scope, triangle) -> models.put(scope, new Model(triangle, history.periods())));
    history.waiting.forEach(
        (cell, amount) -> {
          if (choice.takesKey(cell.key())) {
            waiting.merge(rollUp == null ? cell : rollUp.cellOf(cell), amount, Difference::plus);
          }
        });
  }

  /** What the reader should know of the values that it has been given. */
  public List<String> notes() {
    return Stream.concat(
            models.values().stream()
                .flatMap(model -> Stream.ofNullable(model.need()))
                .distinct()
                .map(need -> "Note: there are no expected values, because " + need + "."),
            hasLackedCases
                ? Stream.of(
                    "Note: some rows have no expected value, because too few past windows were like"
                        + " theirs.")
                : Stream.empty())
        .toList();
  }

  /**
   * The chosen rows of the recent keys in the windows that have ended and not closed, which may be
   * stored nowhere.
   */
  public Set<Cell> openRows() {
    Set<Cell> cells = new HashSet<>();
    models.forEach(
        (scope, model) -> {
          Triangle triangle = model.triangle;
          int open =
              (int) IntStream.of(triangle.closedAt).takeWhile(age -> age == Triangle.OPEN).count();
          for (int window = 0;
              window < Math.min(open, Model.MOST_AGES) && model.need() == null;
              window++) {
            Span span =
                rollUp == null
                    ? history.windows.get(window)
                    : rollUp.windowOf(history.windows.get(window));
            if (history.ageOf(span.end()) >= 0 && choice.takesStart(span.start())) {
              triangle.byKey.forEach(
                  (key, series) -> {
                    if (isChosen(key)
                        && DoubleStream.of(series.atClose[0])
                            .skip(open)
                            .limit(RECENT_WINDOWS)
                            .anyMatch(count -> count > 0)) {
                      cells.add(new Cell(scope, key, span));
                    }
                  });
            }
          }
        });
    return cells;
  }

  /**
   * For the count and then each sum, its quantiles. Null for a window that has not ended, or with
   * too little history.
   */
  public @Nullable List<List<BigDecimal>> of(Cell row, Difference counted, double[] levels) {
    Model model = requireNonNull(models.get(row.source()));
    int youngest = history.ageOf(row.end());
    if (youngest < 0 || model.need() != null) {
      return null;
    }
    int oldest = youngest;
    while (oldest + 1 < history.windows.size()
        && history.windows.get(oldest + 1).start() >= row.start()) {
      oldest++;
    }
    Difference known = waiting.containsKey(row) ? counted.plus(waiting.get(row)) : counted;
    boolean isOpen =
        youngest < model.triangle.windows() && !model.triangle.isClosed(youngest, youngest);
    List<List<BigDecimal>> all = new ArrayList<>();
    for (int figure = 0; figure < model.triangle.figures; figure++) {
      BigDecimal now =
          figure == 0 ? BigDecimal.valueOf(known.count()) : known.sums().get(figure - 1);
      if (youngest >= model.horizon && !isOpen) {
        all.add(Collections.nCopies(levels.length, now));
        continue;
      }
      double[] gains = model.toCome(row.key(), figure, youngest, oldest, levels);
      if (gains == null) {
        hasLackedCases = true;
        return null;
      }
      all.add(
          added(
              gains,
              now,
              isOpen ? inOpenWindows(row, figure, youngest, oldest, now) : 0,
              places(figure, now)));
    }
    return all;
  }

  /** A key that is not chosen is kept apart from those that are, and only learnt from. */
  private String seriesOf(String key) {
    return rollUp == null ? key : (choice.takesKey(key) ? "" : OTHERS) + rollUp.keyOf(key);
  }

  private boolean isChosen(String series) {
    return rollUp == null ? choice.takesKey(series) : !series.startsWith(OTHERS);
  }

  /** The part of a row's figure that the model does not know of. */
  private double inOpenWindows(Cell row, int figure, int youngest, int oldest, BigDecimal now) {
    Triangle triangle = requireNonNull(history.byScope.get(row.source()));
    Triangle.Series series = triangle.byKey.get(row.key());
    return now.doubleValue()
        - IntStream.range(
                youngest, series == null ? youngest : Math.min(oldest + 1, triangle.windows()))
            .mapToDouble(window -> Triangle.valueOf(requireNonNull(series), figure, window, window))
            .sum();
  }

  private int places(int figure, BigDecimal now) {
    return figure == 0 ? 0 : Math.max(now.scale(), history.places[figure - 1]);
  }

  /** What an open window has already is a part of its gain, and the least that it ends at. */
  private static List<BigDecimal> added(double[] gains, BigDecimal now, double seen, int places) {
    List<BigDecimal> values = new ArrayList<>(gains.length);
    for (double gain : gains) {
      double more =
          seen == 0 ? gain : seen > 0 ? Math.max(0, gain - seen) : Math.min(0, gain - seen);
      values.add(
          more == 0
              ? now
              : now.add(BigDecimal.valueOf(more).setScale(places, RoundingMode.HALF_UP)));
    }
    return values;
  }

  /** The last windows that have ended, newest first. */
  public List<Span> windows() {
    return history.windows;
  }

  /** What the count, as figure 0, or a sum of one of them was at its close, if that is known. */
  public OptionalDouble atClose(Cell row, int figure) {
    Triangle triangle = requireNonNull(history.byScope.get(row.source()));
    Triangle.Series series = triangle.byKey.get(row.key());
    int window = history.ageOf(row.end());
    return series == null || window < 0 || !triangle.isClosed(window, window)
        ? OptionalDouble.empty()
        : OptionalDouble.of(series.atClose[figure][window]);
  }

  /** Repeats its estimates at past moments, from what was known at each. */
  public List<Backtest.Line> backtest() {
    return Backtest.of(models.values(), history.periods());
  }
}
