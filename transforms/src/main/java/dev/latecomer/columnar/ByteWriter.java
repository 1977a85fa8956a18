package dev.latecomer.columnar;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.Consumer;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;

/** A growing array of bytes. The JDK's stream would cost a lock for each of them. */
public final class ByteWriter extends OutputStream {
  /** Up to this many bytes, as in most keys and ids, are copied without a call. */
  private static final int SHORT = 2 * Long.BYTES;

  private byte[] bytes;
  private int size;

  public ByteWriter() {
    this(64);
  }

  public ByteWriter(int capacity) {
    bytes = new byte[capacity];
  }

  public byte[] array() {
    return bytes;
  }

  public int size() {
    return size;
  }

  public void clear() {
    size = 0;
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(bytes, size);
  }

  public void put(int value) {
    makeRoom(1);
    bytes[size++] = (byte) value;
  }

  public void put(byte[] source) {
    put(source, 0, source.length);
  }

  public void put(byte[] source, int from, int to) {
    if (to - from <= SHORT && from + SHORT <= source.length && size + SHORT <= bytes.length) {
      Bytes.copyWord(source, from, bytes, size);
      Bytes.copyWord(source, from + Long.BYTES, bytes, size + Long.BYTES);
    } else {
      makeRoom(to - from);
      System.arraycopy(source, from, bytes, size, to - from);
    }
    size += to - from;
  }

  @Override
  public void write(int value) {
    put(value);
  }

  @Override
  public void write(byte[] source, int from, int count) {
    put(source, from, from + count);
  }

  /** Adds this many bytes, for the caller to set in the {@link #array}, and returns their end. */
  public int extend(int count) {
    makeRoom(count);
    size += count;
    return size;
  }

  /** Seven bits to a byte, so that numbers near zero are short, whatever their sign. */
  public void writeLong(long value) {
    makeRoom(10);
    long rest = (value << 1) ^ (value >> (Long.SIZE - 1));
    int at = size;
    while ((rest & ~0x7FL) != 0) {
      bytes[at++] = (byte) (rest | 0x80);
      rest >>>= 7;
    }
    bytes[at] = (byte) rest;
    size = at + 1;
  }

  /** The first of some numbers, in four bytes each. */
  public void writeInts(int[] values, int count) {
    int at = extend(count * Integer.BYTES) - count * Integer.BYTES;
    ByteBuffer.wrap(bytes, at, size - at).asIntBuffer().put(values, 0, count);
  }

  public void writeBytes(byte[] source, int from, int to) {
    writeLong(to - from);
    put(source, from, to);
  }

  public void writeText(String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    writeBytes(utf8, 0, utf8.length);
  }

  public void writeWindow(IntervalWindow window) {
    writeLong(window.start().getMillis());
    writeLong(window.end().getMillis());
  }

  public void writeFlag(boolean isSet) {
    put(isSet ? 1 : 0);
  }

  /** Writes how many items there are, and then has each of them written. */
  public <T> void writeAll(Collection<T> items, Consumer<T> write) {
    writeLong(items.size());
    items.forEach(write);
  }

  void makeRoom(int more) {
    if (more > bytes.length - size) {
      grow(more);
    }
  }

  private void grow(int more) {
    bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), bytes.length * 2));
  }
}
