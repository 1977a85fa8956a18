package dev.latecomer.story;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import com.google.common.collect.Sets;
import dev.latecomer.aggregate.Result;
import dev.latecomer.aggregate.Timing;
import dev.latecomer.measure.Totals;
import dev.latecomer.row.Cell;
import dev.latecomer.row.Difference;
import dev.latecomer.row.ResultRow;
import dev.latecomer.row.Span;
import dev.latecomer.store.result.Causes;
import dev.latecomer.store.result.Moves;
import dev.latecomer.store.result.RowChoice;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How a key's rows in some stretch of time came to their values, as they were put and taken back.
 * That is the row of one window, or all the sessions that have been merged or split into one
 * another.
 */
public final class Story {
  /**
   * A row's value after a step. With no step it is the value at the close, that of a session which
   * is taken back, or one that no stored record accounts for.
   */
  public record Line(
      @Nullable Step step,
      String name,
      String outcome,
      @Nullable Long at,
      Span window,
      Totals totals) {}

  /**
   * A row, beside an earlier value of it. A row that is new or was taken back has a count of 0 on
   * one side.
   *
   * @param hasExpired whether only a reconcile can still change it
   * @param pending what reconciling the too-late records would change
   * @param steps the records that bore on it after its close
   * @param causes those of the move from before to now
   */
  public record Change(
      Span window,
      boolean hasClosed,
      boolean hasExpired,
      Totals before,
      Totals now,
      Difference pending,
      List<Step> steps,
      Causes causes,
      Causes pendingCauses) {}

  private static final Comparator<Span> EARLIEST_FIRST =
      Comparator.comparingLong(Span::start).thenComparingLong(Span::end);

  private final Sources sources;
  private final Closings closings;
  private final Opening opening;

  Story(Sources sources, Closings closings) {
    this.sources = sources;
    this.closings = closings;
    this.opening = new Opening(sources);
  }

  public String scope() {
    return sources.scope;
  }

  public String key() {
    return sources.key;
  }

  public Span window() {
    return sources.window;
  }

  /** Whether the folder has the late records and the closing times of the rows that have closed. */
  public boolean isWhole() {
    if (sources.isSessions) {
      return !opening.lacksLateRecords
          && opening.stored.stream()
              .allMatch(row -> closings.reached(scope(), row.end()).isPresent());
    }
    return !hasClosed(window())
        || (closings.reached(scope(), window().end()).isPresent()
            && opening.isKnown
            && opening.stored.stream()
                .allMatch(
                    row ->
                        !row.isFinal()
                            || differing(
                                    totalsOf(after(takenBy(Long.MAX_VALUE))),
                                    Map.of(window(), row.totals()))
                                .isEmpty()));
  }

  /**
   * The sessions that a late event joined after a time, and of which it is not known what they were
   * before.
   *
   * @param onlyThoseBegun leaves out those that the watermark had not come to by then
   */
  public List<Span> unknownParts(long time, boolean onlyThoseBegun) {
    return opening.unknown.entrySet().stream()
        .filter(session -> session.getValue() > time)
        .map(Map.Entry::getKey)
        .filter(window -> !onlyThoseBegun || closings.hadReached(scope(), window.start(), time))
        .toList();
  }

  /** The rows that had closed by a time, as they stood then. One may have a count of 0. */
  List<ResultRow> at(long time) {
    return restated(replayed(time), time).stream()
        .filter(row -> row.restatement() != null || closings.hadReached(scope(), row.end(), time))
        .toList();
  }

  /** Each row beside its value at a time or, if it closed later, at the close. */
  List<Change> since(long time) {
    List<ResultRow> then = sources.isSessions ? restated(replayed(time), time) : at(time);
    return then.isEmpty() && !sources.isSessions
        ? sinceClose()
        : changes(byWindow(then), now(), time);
  }

  /**
   * The rows that had closed by a time beside what they were then, and those that have come in
   * their place.
   */
  List<Change> sinceReported(long time) {
    Map<Span, Totals> then = byWindow(at(time));
    return changes(then, now(), time).stream()
        .filter(
            row ->
                closings.hadReached(scope(), row.window.end(), time)
                    || !overlapping(row.window, then).isEmpty())
        .toList();
  }

  public Cell cellOf(Change row) {
    return new Cell(scope(), key(), row.window);
  }

  /** Each row beside what its on-time events made it. */
  public List<Change> sinceClose() {
    Map<Span, Totals> now = now();
    Map<Span, Totals> before = new HashMap<>();
    after(List.of())
        .rows()
        .forEach(part -> before.merge(homeOf(part.window, now), part.totals, Totals::merge));
    return changes(before, now, Long.MIN_VALUE);
  }

  /** A pending record is shown with the first row that it touches. */
  private List<Change> changes(Map<Span, Totals> before, Map<Span, Totals> now, long since) {
    Map<Span, Difference> pending = new HashMap<>();
    Map<Span, Causes> pendingCauses = new HashMap<>();
    for (Sources.Pending one : sources.pending()) {
      Span home = homeOf(one.window(), now);
      pending.merge(home, one.change(), Difference::plus);
      if (one.amendment() != null) {
        pendingCauses.computeIfAbsent(home, first -> new Causes()).add(one.amendment());
      }
    }
    Moves moves = new Moves(sources.job, RowChoice.ALL);
    for (Step step : opening.steps) {
      if (step.changesRow() && step.isAfter(since)) {
        moves.add(new Cell(scope(), key(), windowOf(step)), step.record());
      }
    }
    Map<Span, List<Step>> steps =
        opening.steps.stream().collect(Collectors.groupingBy(step -> homeOf(windowOf(step), now)));
    Set<Span> windows = new TreeSet<>(EARLIEST_FIRST);
    List.of(before, now, pending).forEach(rows -> windows.addAll(rows.keySet()));
    List<Change> changes = new ArrayList<>();
    for (Span window : windows) {
      // A part is not taken back until the session that it has joined closes.
      Span whole = Sources.around(window, homeOf(window, now));
      changes.add(
          new Change(
              window,
              hasClosed(whole),
              closings.hasReached(scope(), sources.job.finalAt(scope(), whole.end())),
              requireNonNullElseGet(before.get(window), sources::none),
              requireNonNullElseGet(now.get(window), sources::none),
              pending.getOrDefault(window, Difference.none(sources.job.columns())),
              steps.getOrDefault(window, List.of()),
              moves.of(new Cell(scope(), key(), window)),
              requireNonNullElseGet(pendingCauses.get(window), Causes::new)));
    }
    return changes;
  }

  /** The values at the close, and then after each step. */
  public List<Line> lines() {
    Map<Span, Totals> now = now();
    if (!sources.isSessions && !hasClosed(window())) {
      return List.of(firstLine(window(), requireNonNull(now.get(window()))));
    }
    List<Line> lines = new ArrayList<>();
    Replay replay = after(List.of());
    Map<Span, Totals> rows = totalsOf(replay);
    rows.forEach((window, totals) -> lines.add(firstLine(window, totals)));
    for (Step step : opening.steps) {
      if (opening.isKnown) {
        replay.take(step);
      }
      Map<Span, Totals> next = totalsOf(replay);
      takeBack(rows, next, step.at(), lines);
      List<Span> put = differing(rows, next);
      for (Span window : put.isEmpty() ? List.of(homeOf(windowOf(step), next)) : put) {
        lines.add(
            new Line(
                step,
                step.kind(),
                step.outcome(),
                step.at(),
                window,
                next.getOrDefault(window, sources.none())));
      }
      rows = next;
    }
    // The steps may not lead to the present values. Those have a time if a reconcile worked them
    // out.
    Long at =
        sources.restated.stream()
            .map(Story::restatedAt)
            .max(Long::compare)
            .filter(last -> isWhole())
            .orElse(null);
    String cause =
        at == null ? "records that are not stored one by one" : "worked out again from the source";
    takeBack(rows, now, at, lines);
    for (Span window : differing(rows, now)) {
      lines.add(
          new Line(
              null,
              at == null ? "unlisted" : "restated",
              cause,
              at,
              window,
              requireNonNull(now.get(window))));
    }
    return lines;
  }

  private Line firstLine(Span window, Totals totals) {
    if (!hasClosed(window)) {
      return new Line(null, "open", "its window has not closed", null, window, totals);
    }
    OptionalLong at = closings.reached(scope(), window.end());
    String outcome = opening.isKnown ? "" : "the earliest value that is stored";
    return new Line(null, "close", outcome, at.isPresent() ? at.getAsLong() : null, window, totals);
  }

  private void takeBack(
      Map<Span, Totals> rows, Map<Span, Totals> next, @Nullable Long at, List<Line> lines) {
    for (Span gone : Sets.difference(rows.keySet(), next.keySet())) {
      List<Span> heirs = overlapping(gone, next);
      String outcome =
          heirs.isEmpty()
              ? "emptied"
              : heirs.size() > 1
                  ? "split"
                  : overlapping(heirs.get(0), rows).size() > 1 ? "merged" : "resized";
      lines.add(new Line(null, "taken_back", outcome, at, gone, sources.none()));
    }
  }

  private static List<Span> differing(Map<Span, Totals> rows, Map<Span, Totals> next) {
    return next.entrySet().stream()
        .filter(
            row ->
                !rows.containsKey(row.getKey()) || !rows.get(row.getKey()).printsAs(row.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }

  /**
   * The stored rows, and those that have none. A window that has closed has outrun its early row.
   */
  private Map<Span, Totals> now() {
    List<ResultRow> stored = new ArrayList<>(opening.stored);
    stored.removeIf(
        row ->
            !sources.isSessions
                && !row.isFinal()
                && row.timing() == Timing.EARLY
                && hasClosed(window()));
    return byWindow(restated(over(stored, replayed(Long.MAX_VALUE)), Long.MAX_VALUE));
  }

  /** The job's own rows after the steps that it had taken by a time, closed or not. */
  private List<ResultRow> replayed(long time) {
    List<Step> taken = takenBy(time);
    return after(taken).rows().stream().map(row -> rowOf(row, taken.size(), time)).toList();
  }

  private ResultRow rowOf(Replay.Row row, int steps, long time) {
    long finalAt = sources.job.finalAt(scope(), row.window.end());
    for (ResultRow stored : opening.stored) {
      if (stored.isFinal()
          && stored.window().equals(row.window)
          && closings.hadReached(scope(), finalAt, time)) {
        return stored;
      }
    }
    // Every step is the window's own, even one that only takes a record out.
    Timing timing =
        (sources.isSessions ? row.lateCount : steps) == 0 ? Timing.ON_TIME : Timing.LATE;
    long weight =
        sources.isSessions ? row.totals.count() : opening.rows.get(0).totals.count() + steps;
    return new ResultRow(
        scope(),
        key(),
        row.window.start(),
        row.window.end(),
        row.totals,
        row.lateCount,
        timing,
        false,
        finalAt,
        Result.revisionOf(weight, timing, false),
        null,
        null);
  }

  private List<ResultRow> restated(List<ResultRow> rows, long time) {
    return over(
        Sources.newest(sources.restated.stream().filter(row -> restatedAt(row) <= time).toList()),
        rows);
  }

  /**
   * The upper rows, and the lower ones that none of them touches, less the sessions that are taken
   * back.
   */
  private List<ResultRow> over(Collection<ResultRow> upper, List<ResultRow> lower) {
    List<ResultRow> rows = new ArrayList<>(lower);
    rows.removeIf(row -> upper.stream().anyMatch(other -> other.window().overlaps(row.window())));
    rows.addAll(upper);
    rows.removeIf(row -> sources.isSessions && row.totals().count() == 0);
    rows.sort(Comparator.comparingLong(ResultRow::start));
    return rows;
  }

  private List<Step> takenBy(long time) {
    return opening.steps.stream().filter(step -> opening.isKnown && step.wasTakenBy(time)).toList();
  }

  private Replay after(List<Step> steps) {
    Replay replay = new Replay(sources, opening);
    steps.forEach(replay::take);
    return replay;
  }

  private boolean hasClosed(Span window) {
    return closings.hasReached(scope(), window.end());
  }

  /** Where a step's record is or, if that does not come in, the one that it takes out. */
  private Span windowOf(Step step) {
    return sources.windowOf(
        step.isCounted() || step.replaces().isEmpty() ? step.record() : step.replaces().get(0));
  }

  /** The first of the rows that a window touches, or else the window itself. */
  private static Span homeOf(Span window, Map<Span, Totals> rows) {
    return overlapping(window, rows).stream().findFirst().orElse(window);
  }

  private static List<Span> overlapping(Span window, Map<Span, Totals> rows) {
    return rows.keySet().stream().filter(row -> row.overlaps(window)).toList();
  }

  private static Map<Span, Totals> totalsOf(Replay replay) {
    Map<Span, Totals> totals = new LinkedHashMap<>();
    replay.rows().forEach(row -> totals.put(row.window, row.totals.copy()));
    return totals;
  }

  private static Map<Span, Totals> byWindow(List<ResultRow> rows) {
    Map<Span, Totals> totals = new LinkedHashMap<>();
    rows.forEach(row -> totals.put(row.window(), row.totals()));
    return totals;
  }

  private static long restatedAt(ResultRow row) {
    return requireNonNull(row.restatement()).at().toEpochMilli();
  }
}
