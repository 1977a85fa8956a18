package dev.latecomer.profile;

import dev.latecomer.columnar.EventBlock;
import dev.latecomer.window.WindowAssigner;
import dev.latecomer.window.WindowPolicy;
import java.util.Arrays;
import java.util.OptionalLong;
import org.HdrHistogram.Histogram;

/**
 * For one lane, how long after each window's end, in arrival time, its event time passed the end by
 * each margin.
 */
final class Waits {
  private final long[] margins;
  private final long[] nextEnds;
  private final Histogram[] waits;
  private final WindowAssigner assigner;
  private long nextCrossing = Long.MIN_VALUE;

  /** The margins are sorted. */
  Waits(long[] margins, WindowPolicy policy) {
    this.margins = margins;
    this.nextEnds = new long[margins.length];
    this.waits = new Histogram[margins.length];
    this.assigner = policy.newAssigner();
  }

  /** Takes an event that has the largest time so far. */
  void advance(long time, long arrival) {
    if (time < nextCrossing || arrival == EventBlock.NO_ARRIVAL) {
      return;
    }
    boolean isFirst = nextCrossing == Long.MIN_VALUE;
    nextCrossing = Long.MAX_VALUE;
    for (int i = 0; i < margins.length; i++) {
      long passed = time - margins[i];
      if (isFirst || passed >= nextEnds[i]) {
        if (!isFirst) {
          waits[i] = waits[i] == null ? new Histogram(2) : waits[i];
          waits[i].recordValue(Math.max(0, arrival - nextEnds[i]));
        }
        nextEnds[i] = assigner.windowsOf("", isFirst ? time : passed).get(0).end().getMillis();
      }
      nextCrossing = Math.min(nextCrossing, nextEnds[i] + margins[i]);
    }
  }

  OptionalLong median(long margin) {
    Histogram histogram = waits[Arrays.binarySearch(margins, margin)];
    return histogram == null
        ? OptionalLong.empty()
        : OptionalLong.of(histogram.getValueAtPercentile(50));
  }
}
