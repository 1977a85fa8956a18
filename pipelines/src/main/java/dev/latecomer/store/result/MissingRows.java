package dev.latecomer.store.result;

import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import dev.latecomer.config.JobSpec;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Cell;
import dev.latecomer.row.Span;
import dev.latecomer.store.Visitor;
import dev.latecomer.time.TimeRules;
import dev.latecomer.window.WindowAssigner;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Passes on rows that come in order of window and key, and puts empty ones among them. */
public final class MissingRows implements Visitor<Results.Answer> {

  private static final long MOST_ROWS = 20_000_000;

  public static final Comparator<Cell> IN_ORDER =
      Comparator.comparing(cell -> Results.orderOf(cell, false).bytes(), Arrays::compareUnsigned);

  private final PeekingIterator<Cell> wanted;
  private final Visitor<Results.Answer> rows;
  private final Visitor<Cell> missing;

  /** The cells are {@link #IN_ORDER}. */
  public MissingRows(Iterator<Cell> wanted, Visitor<Results.Answer> rows, Visitor<Cell> missing) {
    this.wanted = Iterators.peekingIterator(wanted);
    this.rows = rows;
    this.missing = missing;
  }

  /**
   * The chosen cells of every key that has a row, from the job's first window with one to the last
   * that has closed.
   *
   * @param closedThrough by scope. For the end of time, it is the last window with a row
   */
  public static Iterator<Cell> everyCell(
      JobSpec job,
      RollUp.RowSource source,
      @Nullable RollUp rollUp,
      RowChoice choice,
      ToLongFunction<String> closedThrough)
      throws IOException {
    if (job.policy().isSessions()) {
      throw new UserError(
          "--fill needs windows that all keys share, and sessions have none; leave it out");
    }
    SortedSet<Cell> keys = new TreeSet<>(IN_ORDER);
    Set<Cell> seen = new HashSet<>();
    LongSummaryStatistics ends = new LongSummaryStatistics();
    source.read(
        choice.between(RowChoice.ALL.from(), RowChoice.ALL.to()),
        row -> {
          seen.add(
              new Cell(row.source(), rollUp == null ? row.key() : rollUp.keyOf(row.key()), 0, 0));
          ends.accept(row.end());
        });
    keys.addAll(seen);
    ToLongFunction<String> last =
        scope ->
            closedThrough.applyAsLong(scope) == TimeRules.END_OF_TIME
                ? ends.getMax()
                : closedThrough.applyAsLong(scope);
    long lastOfAll = job.scopes().stream().mapToLong(last).max().orElseThrow();
    WindowAssigner assigner = job.policy().newAssigner();
    // By the end of the first of the job's own windows in each.
    Map<Span, Long> windows = new LinkedHashMap<>();
    for (long time = Math.max(ends.getMin() - 1, choice.from());
        !keys.isEmpty() && time < lastOfAll; ) {
      Span own = Span.of(assigner.windowsOf("", time).get(0));
      Span window = rollUp == null ? own : rollUp.windowOf(own);
      if (window.start() >= choice.to()) {
        break;
      } else if (choice.takesStart(window.start())) {
        windows.put(window, own.end());
      }
      if ((long) windows.size() * keys.size() > MOST_ROWS || windows.size() > MOST_ROWS / 10) {
        throw new UserError(
            "--fill would print over "
                + Words.number(MOST_ROWS)
                + " rows or a tenth as many windows; choose fewer with --from, --to or --key");
      }
      time = window.end();
    }
    return Iterators.concat(
        Iterators.transform(
            windows.entrySet().iterator(),
            window ->
                keys.stream()
                    .filter(key -> window.getValue() <= last.applyAsLong(key.source()))
                    .map(key -> new Cell(key.source(), key.key(), window.getKey()))
                    .iterator()));
  }

  @Override
  public void visit(Results.Answer answer) throws IOException {
    Cell own = answer.row().cell();
    while (wanted.hasNext()
        && (wanted.peek().equals(own) || IN_ORDER.compare(wanted.peek(), own) < 0)) {
      Cell next = take();
      if (!next.equals(own)) {
        missing.visit(next);
      }
    }
    rows.visit(answer);
  }

  /** Visits those that come after the last row. */
  public void finish() throws IOException {
    while (wanted.hasNext()) {
      missing.visit(take());
    }
  }

  private Cell take() {
    Cell next = wanted.next();
    while (wanted.hasNext() && wanted.peek().equals(next)) {
      wanted.next();
    }
    return next;
  }
}
