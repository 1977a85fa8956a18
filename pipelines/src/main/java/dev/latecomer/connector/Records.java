package dev.latecomer.connector;

import dev.latecomer.columnar.EventBlock;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.row.Cursor;

/** A block of one lane's records, with the place at which reading would go on after each. */
public final class Records {
  /** The most that a job reads at a time. */
  public static final int MOST = 16_384;

  private final EventBlock events;
  private final int[] files;
  private final long[] offsets;
  private final long[] lines;

  public Records(SourceSpec source, int capacity) {
    events = new EventBlock(capacity, source.fields().values().size());
    files = new int[capacity];
    offsets = new long[capacity];
    lines = new long[capacity];
  }

  public EventBlock events() {
    return events;
  }

  /** Notes the cursor after the row that was last added. */
  public void mark(int file, long offset, long line) {
    int row = events.size() - 1;
    files[row] = file;
    offsets[row] = offset;
    lines[row] = line;
  }

  public Cursor cursorAfter(int row) {
    return new Cursor(files[row], offsets[row], lines[row]);
  }
}
