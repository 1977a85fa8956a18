package dev.latecomer.columnar;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/**
 * Texts in UTF-8, each a slice of some array that is never written again. A null reads as empty.
 */
public final class TextSlices {
  private static final byte[] NULL = {};

  private final byte[][] buffers;

  /** Each row's start and then its end, at {@code row * stride + offset}. */
  private final int[] bounds;

  private final int stride;
  private final int offset;
  private final boolean isEmptyNull;

  public TextSlices(int rows) {
    this(new byte[rows][], new int[2 * rows], 2, 0, false);
  }

  private TextSlices(byte[][] buffers, int[] bounds, int stride, int offset, boolean isEmptyNull) {
    this.buffers = buffers;
    this.bounds = bounds;
    this.stride = stride;
    this.offset = offset;
    this.isEmptyNull = isEmptyNull;
  }

  /**
   * A view of one field of some records, given the bounds of each record's fields in turn. Empty is
   * null.
   */
  public static TextSlices ofCells(byte[][] records, int[] bounds, int field) {
    return new TextSlices(records, bounds, bounds.length / records.length, 2 * field, true);
  }

  public byte[] buffer(int row) {
    return buffers[row];
  }

  public int start(int row) {
    return bounds[row * stride + offset];
  }

  public int end(int row) {
    return bounds[row * stride + offset + 1];
  }

  public int length(int row) {
    return end(row) - start(row);
  }

  public boolean isNull(int row) {
    return isEmptyNull ? length(row) == 0 : buffers[row] == NULL;
  }

  public String get(int row) {
    return new String(buffers[row], start(row), length(row), UTF_8);
  }

  public void set(int row, byte[] buffer, int start, int end) {
    buffers[row] = buffer;
    bounds[row * stride + offset] = start;
    bounds[row * stride + offset + 1] = end;
  }

  public void set(int row, String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    set(row, utf8, 0, utf8.length);
  }

  public void set(int row, TextSlices other) {
    if (other.isNull(row)) {
      setNull(row);
    } else {
      set(row, other.buffers[row], other.start(row), other.end(row));
    }
  }

  /** Sets so many rows from the first on to null, in texts that are no view of cells. */
  public void setNulls(int rows) {
    Arrays.fill(buffers, 0, rows, NULL);
    Arrays.fill(bounds, 0, rows * stride, 0);
  }

  public void setNull(int row) {
    set(row, NULL, 0, 0);
  }
}
