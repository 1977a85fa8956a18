package dev.latecomer.columnar;

/**
 * Consecutive lines of a file that lie in one buffer, and are a record each. Its reader uses it
 * again for the next run.
 */
public final class LineRun {
  /** Where each line starts, and then where the next one would. */
  public final int[] starts;

  /** Where each ends, before its line end. */
  public final int[] ends;

  public String lane = "";
  public byte[] buffer = {};

  /** The buffer's place in the file. */
  public long bufferOffset;

  public long firstLine;
  public int size;

  public LineRun(int capacity) {
    starts = new int[capacity + 1];
    ends = new int[capacity];
  }
}
