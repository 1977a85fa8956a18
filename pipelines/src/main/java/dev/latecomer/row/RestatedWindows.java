package dev.latecomer.row;

import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;

/**
 * The windows of rows that were changed after they could be read. It keeps the earliest, and counts
 * all.
 */
public final class RestatedWindows {
  private static final int MOST = 1000;

  /** Times are epoch milliseconds. */
  public record Window(long start, long end) {}

  private final TreeMap<Window, Long> rowsByWindow =
      new TreeMap<>(Comparator.comparingLong(Window::start).thenComparingLong(Window::end));
  private long rows;
  private long lastEnd = Long.MIN_VALUE;

  public void add(ResultRow row) {
    rows++;
    lastEnd = Math.max(lastEnd, row.end());
    rowsByWindow.merge(new Window(row.start(), row.end()), 1L, Long::sum);
    if (rowsByWindow.size() > MOST) {
      rowsByWindow.pollLastEntry();
    }
  }

  public long rows() {
    return rows;
  }

  public long lastEnd() {
    return lastEnd;
  }

  public Map<Window, Long> rowsByWindow() {
    return rowsByWindow;
  }
}
