package dev.latecomer.format.parquet;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;

/**
 * Reads Parquet's hybrid of repeated and bit-packed runs, many numbers at a time. Bytes that end
 * early throw.
 */
final class Runs {
  private final ByteBuffer bytes;
  private final int width;
  private int leftInRun;
  private long repeated;

  /** Where the next packed number is, or -1 in a repeated run. */
  private long bit = -1;

  Runs(ByteBuffer bytes, int width) {
    this.bytes = bytes.slice().order(ByteOrder.LITTLE_ENDIAN);
    this.width = Objects.checkIndex(width, Integer.SIZE + 1);
  }

  /** Passes over this many numbers if they are one run of this value. */
  boolean skipAll(long value, int count) {
    if (leftInRun == 0) {
      nextRun();
    }
    boolean areAll = bit < 0 && repeated == value && leftInRun >= count;
    leftInRun -= areAll ? count : 0;
    return areAll;
  }

  void read(long[] into, int from, int count) {
    for (int at = from; at < from + count; ) {
      if (leftInRun == 0) {
        nextRun();
      }
      int end = at + Math.min(leftInRun, from + count - at);
      leftInRun -= end - at;
      if (bit < 0) {
        Arrays.fill(into, at, end, repeated);
      } else {
        unpack(into, at, end);
      }
      at = end;
    }
  }

  private void unpack(long[] into, int from, int to) {
    long mask = (1L << width) - 1;
    long next = bit;
    int lastWord = bytes.limit() - Long.BYTES;
    for (int at = from; at < to; at++, next += width) {
      int start = (int) (next >>> 3);
      into[at] =
          ((start <= lastWord
                      ? bytes.getLong(start)
                      : littleEndian(start, (int) ((next & 7) + width + 7) / 8))
                  >>> (next & 7))
              & mask;
    }
    bit = next;
  }

  private void nextRun() {
    int header = 0;
    for (int shift = 0, part = 0x80; part >= 0x80; shift += 7) {
      part = bytes.get() & 0xFF;
      header |= (part & 0x7F) << shift;
    }
    boolean isPacked = (header & 1) == 1;
    leftInRun = Math.multiplyExact(header >>> 1, isPacked ? 8 : 1);
    bit = isPacked ? 8L * bytes.position() : -1;
    long length = isPacked ? (long) (header >>> 1) * width : (width + 7) / 8;
    repeated = isPacked ? 0 : littleEndian(bytes.position(), (int) length);
    // A writer may leave out the padding of the last run.
    bytes.position((int) Math.min(bytes.limit(), bytes.position() + length));
  }

  private long littleEndian(int start, int length) {
    long value = 0;
    for (int i = 0; i < length; i++) {
      value |= (bytes.get(start + i) & 0xFFL) << (8 * i);
    }
    return value;
  }
}
