package dev.latecomer.job.seal;

import dev.latecomer.measure.Measure;
import dev.latecomer.measure.Totals;
import dev.latecomer.row.RestatedWindows;
import dev.latecomer.row.ResultRow;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;

/** How a run changed the rows that could be read before it. */
public final class RowChanges {
  private static final int SHOWN = 10;

  /** A row, and the totals of the rows that it replaces. */
  public record Change(Totals before, ResultRow after) {
    public long events() {
      return after.totals().count() - before.count();
    }
  }

  private static final Comparator<Change> LARGEST_FIRST =
      Comparator.comparingLong((Change change) -> -Math.abs(change.events()))
          .thenComparingLong(change -> change.after().start())
          .thenComparing(change -> change.after().key());

  private final List<Measure> measures;
  private final PriorityQueue<Change> largest = new PriorityQueue<>(LARGEST_FIRST.reversed());
  private final Map<String, BigDecimal> sums = new LinkedHashMap<>();
  private final RestatedWindows windows = new RestatedWindows();
  private long events;

  RowChanges(List<Measure> measures) {
    this.measures = measures;
  }

  void add(Totals before, ResultRow after) {
    if (after.totals().printsAs(before)) {
      return;
    }
    Change change = new Change(before, after);
    windows.add(after);
    events += change.events();
    for (int i = 0; i < measures.size(); i++) {
      if (measures.get(i).isSum()) {
        sums.merge(
            measures.get(i).column(),
            amount(after.totals(), i).subtract(amount(before, i)),
            BigDecimal::add);
      }
    }
    largest.add(change);
    if (largest.size() > SHOWN) {
      largest.remove();
    }
  }

  public long rows() {
    return windows.rows();
  }

  public RestatedWindows windows() {
    return windows;
  }

  public long events() {
    return events;
  }

  /** How far each sum moved over all the rows, by its column. */
  public Map<String, BigDecimal> sums() {
    return sums;
  }

  /** The few that gained or lost the most events. */
  public List<Change> largest() {
    return largest.stream().sorted(LARGEST_FIRST).toList();
  }

  private static BigDecimal amount(Totals totals, int measure) {
    return totals.printed(measure) instanceof BigDecimal amount ? amount : BigDecimal.ZERO;
  }
}
