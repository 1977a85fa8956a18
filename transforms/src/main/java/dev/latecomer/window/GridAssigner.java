package dev.latecomer.window;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.joda.time.Duration;
import org.joda.time.Instant;

/**
 * Fixed and sliding windows. Time falls into slices within which all events share their windows.
 */
final class GridAssigner implements WindowAssigner {
  private static final int REMEMBERED = 256;

  private record Slice(long from, long to, List<IntervalWindow> windows) {
    boolean holds(long time) {
      return time >= from && time < to;
    }
  }

  private final long size;
  private final long slide;
  private final long offset;
  private final Slice[] recent = new Slice[REMEMBERED];
  private Slice last = new Slice(0, 0, List.of());

  GridAssigner(Duration size, Duration slide, Duration offset) {
    this.size = size.getMillis();
    this.slide = slide.getMillis();
    this.offset = offset.getMillis();
    Arrays.fill(recent, last);
  }

  @Override
  public List<IntervalWindow> windowsOf(Object element, long eventMillis) {
    if (!last.holds(eventMillis)) {
      long newest = Math.floorDiv(eventMillis - offset, slide);
      long oldest = Math.floorDiv(eventMillis - offset - size, slide) + 1;
      int slot = Math.floorMod(newest + oldest, REMEMBERED);
      if (!recent[slot].holds(eventMillis)) {
        recent[slot] = slice(oldest, newest);
      }
      last = recent[slot];
    }
    return last.windows();
  }

  private Slice slice(long oldest, long newest) {
    List<IntervalWindow> windows = new ArrayList<>();
    for (long index = oldest; index <= newest; index++) {
      windows.add(
          new IntervalWindow(
              Instant.ofEpochMilli(start(index)), Instant.ofEpochMilli(start(index) + size)));
    }
    return new Slice(
        Math.max(start(newest), start(oldest - 1) + size),
        Math.min(start(newest + 1), start(oldest) + size),
        List.copyOf(windows));
  }

  private long start(long index) {
    return index * slide + offset;
  }
}
