package dev.latecomer.columnar;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Texts in UTF-8, one after another in one array. */
public final class TextColumn {
  private final ByteWriter bytes = new ByteWriter();
  private int[] offsets = new int[4];
  private int size;

  public int size() {
    return size;
  }

  public byte[] bytes() {
    return bytes.array();
  }

  public int byteCount() {
    return bytes.size();
  }

  public int start(int row) {
    return offsets[row];
  }

  public int end(int row) {
    return offsets[row + 1];
  }

  public boolean isEmpty(int row) {
    return offsets[row] == offsets[row + 1];
  }

  public String get(int row) {
    return new String(bytes(), start(row), end(row) - start(row), UTF_8);
  }

  public void add(byte[] source, int from, int to) {
    reserve(size + 1);
    bytes.put(source, from, to);
    offsets[++size] = bytes.size();
  }

  public void add(TextColumn other, int row) {
    add(other.bytes(), other.start(row), other.end(row));
  }

  /** Adds a range of the other's rows. */
  public void addAll(TextColumn other, int from, int to) {
    reserve(size + to - from);
    int shift = bytes.size() - other.start(from);
    bytes.put(other.bytes(), other.start(from), other.start(to));
    for (int row = from; row < to; row++) {
      offsets[++size] = other.end(row) + shift;
    }
  }

  /** Makes room for this many rows. */
  public void reserve(int rows) {
    if (rows >= offsets.length) {
      offsets = Arrays.copyOf(offsets, Math.max(rows + 1, offsets.length * 2));
    }
  }

  /** Makes room for this many rows, and for so many more bytes. */
  void reserve(int rows, int byteCount) {
    reserve(rows);
    bytes.makeRoom(byteCount);
  }

  public void clear() {
    bytes.clear();
    size = 0;
  }

  public void writeAll(ByteWriter out) {
    out.writeLong(size);
    out.writeInts(offsets, size + 1);
    out.writeBytes(bytes(), 0, byteCount());
  }

  /** Fills an empty column. */
  public void readAll(ByteReader in) {
    size = in.readInt();
    offsets = in.readInts(size + 1);
    bytes.put(in.array(), in.skipBytes(), in.position());
  }

  public void write(int row, ByteWriter out) {
    out.writeBytes(bytes(), start(row), end(row));
  }

  public void read(ByteReader in) {
    add(in.array(), in.skipBytes(), in.position());
  }
}
