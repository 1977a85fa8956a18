package dev.latecomer.lane;

import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.StampedBlock;
import dev.latecomer.row.Crossing;
import dev.latecomer.time.TimeRules;
import dev.latecomer.window.WindowPolicy;
import java.util.List;
import java.util.function.IntToLongFunction;

/**
 * Notes when a lane's watermark passes a window's end or its expiry, which is what lets a reader
 * ask how things stood at some time.
 */
final class LaneClock {
  private final String source;
  private final int index;
  private final WindowBoundaries boundaries;
  private long next;
  private long lastArrival = EventBlock.NO_ARRIVAL;

  LaneClock(String source, int index, WindowPolicy policy, long watermark) {
    this.source = source;
    this.index = index;
    this.boundaries = new WindowBoundaries(policy);
    this.next = boundaries.after(watermark);
  }

  /** Takes a block, with the watermark before it and that after each of its rows. */
  void pass(StampedBlock block, long before, IntToLongFunction after, List<Crossing> out) {
    EventBlock events = block.events();
    int last = events.size() - 1;
    lastArrival = Math.max(lastArrival, events.arrival(last));
    for (int row = 0; after.applyAsLong(last) >= next; row++) {
      for (int high = last; row < high; ) {
        int middle = (row + high) >>> 1;
        if (after.applyAsLong(middle) >= next) {
          high = middle;
        } else {
          row = middle + 1;
        }
      }
      note(
          row == 0 ? before : after.applyAsLong(row - 1),
          after.applyAsLong(row),
          block.clock(row),
          events.arrival(row) != EventBlock.NO_ARRIVAL,
          out);
    }
  }

  /** The watermark has moved with no record. */
  void raise(long from, long to, List<Crossing> out) {
    if (to >= next) {
      boolean byArrival = to == TimeRules.END_OF_TIME && lastArrival != EventBlock.NO_ARRIVAL;
      note(from, to, byArrival ? lastArrival : System.currentTimeMillis(), byArrival, out);
    }
  }

  /** Other lanes have noted the crossings up to here. */
  void skipTo(long watermark) {
    next = boundaries.after(watermark);
  }

  private void note(long from, long to, long clock, boolean byArrival, List<Crossing> out) {
    out.add(new Crossing(source, index, from, to, clock, byArrival));
    next = boundaries.after(to);
  }
}
