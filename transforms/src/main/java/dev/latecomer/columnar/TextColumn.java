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
    if (size + 1 == offsets.length) {
      offsets = Arrays.copyOf(offsets, offsets.length * 2);
    }
    bytes.put(source, from, to);
    offsets[++size] = bytes.size();
  }

  public void add(TextColumn other, int row) {
    add(other.bytes(), other.start(row), other.end(row));
  }

  public void write(int row, ByteWriter out) {
    out.writeBytes(bytes(), start(row), end(row));
  }

  public void read(ByteReader in) {
    add(in.array(), in.skipBytes(), in.position());
  }
}
