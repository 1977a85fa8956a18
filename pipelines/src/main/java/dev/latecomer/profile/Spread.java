package dev.latecomer.profile;

import dev.latecomer.columnar.EventBlock;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramIterationValue;
import org.jspecify.annotations.Nullable;

/**
 * How far out of order some events were, and how long they took to arrive, to three significant
 * digits.
 */
public final class Spread {
  private static final int DIGITS = 3;

  private final Histogram behind = new Histogram(DIGITS);
  private final Histogram arrivalLag = new Histogram(DIGITS);
  private long inOrder;
  private long maxBehind;
  private long maxLag;
  private long maxAhead;

  /** Percentiles in milliseconds. The largest is exact. */
  public record Percentiles(long p50, long p95, long p99, long max) {}

  /** The figures, for printing. */
  public record Summary(
      String name,
      long events,
      long outOfOrder,
      Percentiles behindMs,
      @Nullable Percentiles arrivalLagMs) {}

  void add(long time, long arrival, long behindBy) {
    if (behindBy > 0) {
      behind.recordValue(behindBy);
      maxBehind = Math.max(maxBehind, behindBy);
    } else {
      inOrder++;
    }
    if (arrival != EventBlock.NO_ARRIVAL) {
      long lag = arrival - time;
      arrivalLag.recordValue(Math.max(0, lag));
      maxLag = Math.max(maxLag, lag);
      maxAhead = Math.max(maxAhead, -lag);
    }
  }

  void add(Spread other) {
    behind.add(other.behind);
    arrivalLag.add(other.arrivalLag);
    inOrder += other.inOrder;
    maxBehind = Math.max(maxBehind, other.maxBehind);
    maxLag = Math.max(maxLag, other.maxLag);
    maxAhead = Math.max(maxAhead, other.maxAhead);
  }

  /** The most that an event's time was after its own arrival. */
  long maxAhead() {
    return maxAhead;
  }

  Summary summary(String name) {
    Histogram all = behind.copy();
    all.recordValueWithCount(0, inOrder);
    return new Summary(
        name,
        all.getTotalCount(),
        behind.getTotalCount(),
        percentiles(all, maxBehind),
        arrivalLag.getTotalCount() == 0 ? null : percentiles(arrivalLag, maxLag));
  }

  /**
   * The out-of-order events up to each step of the ladder and above the one before, as far as any
   * go.
   */
  NavigableMap<Long, Long> distribution() {
    NavigableMap<Long, Long> counts = new TreeMap<>();
    for (HistogramIterationValue value : behind.recordedValues()) {
      long lowest = behind.lowestEquivalentValue(value.getValueIteratedTo());
      counts.merge(
          Setting.LADDER.stream().filter(step -> step >= lowest).findFirst().orElse(maxBehind),
          value.getCountAtValueIteratedTo(),
          Long::sum);
    }
    long last = counts.isEmpty() ? 0 : counts.lastKey();
    Setting.LADDER.stream()
        .filter(step -> step > 0 && step < last)
        .forEach(step -> counts.putIfAbsent(step, 0L));
    return counts;
  }

  private static Percentiles percentiles(Histogram histogram, long max) {
    return new Percentiles(
        Math.min(max, histogram.getValueAtPercentile(50)),
        Math.min(max, histogram.getValueAtPercentile(95)),
        Math.min(max, histogram.getValueAtPercentile(99)),
        max);
  }
}
