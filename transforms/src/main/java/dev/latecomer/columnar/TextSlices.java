package dev.latecomer.columnar;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Texts in UTF-8, each a slice of some array that is never written again. A null reads as empty.
 */
public final class TextSlices {
  private static final byte[] NULL = {};

  private final byte[][] buffers;
  private final int[] starts;
  private final int[] ends;
  private final boolean isEmptyNull;

  public TextSlices(int rows) {
    this(new byte[rows][], false);
  }

  private TextSlices(byte[][] buffers, boolean isEmptyNull) {
    this.buffers = buffers;
    this.starts = new int[buffers.length];
    this.ends = new int[buffers.length];
    this.isEmptyNull = isEmptyNull;
  }

  /** One field of some records, whose arrays it shares with their other fields. Empty is null. */
  public static TextSlices ofCells(byte[][] records) {
    return new TextSlices(records, true);
  }

  public byte[] buffer(int row) {
    return buffers[row];
  }

  public int start(int row) {
    return starts[row];
  }

  public int end(int row) {
    return ends[row];
  }

  public int length(int row) {
    return ends[row] - starts[row];
  }

  public boolean isNull(int row) {
    return isEmptyNull ? starts[row] == ends[row] : buffers[row] == NULL;
  }

  public String get(int row) {
    return new String(buffers[row], starts[row], length(row), UTF_8);
  }

  public void setBounds(int row, int start, int end) {
    starts[row] = start;
    ends[row] = end;
  }

  public void set(int row, byte[] buffer, int start, int end) {
    buffers[row] = buffer;
    setBounds(row, start, end);
  }

  public void set(int row, String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    set(row, utf8, 0, utf8.length);
  }

  public void set(int row, TextSlices other) {
    set(row, other.isNull(row) ? NULL : other.buffers[row], other.starts[row], other.ends[row]);
  }

  public void setNull(int row) {
    set(row, NULL, 0, 0);
  }
}
