package dev.latecomer.table;

import com.google.common.math.IntMath;
import dev.latecomer.columnar.ByteWriter;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.RoundingMode;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesUtils;

/**
 * Parquet's encodings of whole numbers. The library's writers take one at a time, at several times
 * the cost.
 */
final class Packing {

  private static final int BLOCK = 128;

  /** So many values are packed at a time. */
  static final int GROUP = 32;

  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Packing() {}

  /** DELTA_BINARY_PACKED. */
  static void deltas(long[] values, int count, ByteWriter out) throws IOException {
    for (int number : new int[] {BLOCK, BLOCK / GROUP, count}) {
      BytesUtils.writeUnsignedVarInt(number, out);
    }
    out.writeLong(values[0]);
    long[] deltas = new long[BLOCK];
    for (int first = 1; first < count; first += BLOCK) {
      int size = Math.min(BLOCK, count - first);
      long least = Long.MAX_VALUE;
      for (int i = 0; i < size; i++) {
        deltas[i] = values[first + i] - values[first + i - 1];
        least = Math.min(least, deltas[i]);
      }
      Arrays.fill(deltas, size, BLOCK, least);
      out.writeLong(least);
      int widths = out.extend(BLOCK / GROUP) - BLOCK / GROUP;
      for (int from = 0; from < BLOCK; from += GROUP) {
        long bits = 0;
        for (int i = from; i < from + GROUP; i++) {
          deltas[i] -= least;
          bits |= deltas[i];
        }
        int width = Long.SIZE - Long.numberOfLeadingZeros(bits);
        out.array()[widths++] = (byte) width;
        pack(deltas, from, width, out);
      }
    }
  }

  /** Parquet heads a run with twice its length, which is how a {@link ByteWriter} writes it. */
  static void run(int length, int bit, ByteWriter out) {
    if (length > 0) {
      out.writeLong(length);
      out.put(bit);
    }
  }

  /** Codes in a dictionary of this size. The array is as for {@link #bits}. */
  static void codes(long[] codes, int count, int size, ByteWriter out) throws IOException {
    int width = Integer.SIZE - Integer.numberOfLeadingZeros((size - 1) | 1);
    out.put(width);
    if (size == 1) {
      run(count, 0, out);
    } else {
      int eights = IntMath.divide(count, GROUP, RoundingMode.CEILING) * GROUP / Byte.SIZE;
      BytesUtils.writeUnsignedVarInt(eights << 1 | 1, out);
      bits(codes, count, width, out);
    }
  }

  /** The array must have room for a group more, which is overwritten. */
  static void bits(long[] values, int count, int width, ByteWriter out) {
    if (count > 0) {
      Arrays.fill(values, count, count + GROUP, 0);
    }
    for (int from = 0; from < count; from += GROUP) {
      pack(values, from, width, out);
    }
  }

  /** Lowest bits first. A group always ends at a whole half of a word. */
  private static void pack(long[] deltas, int from, int width, ByteWriter out) {
    int size = GROUP * width / Byte.SIZE;
    int at = out.extend(size) - size;
    byte[] bytes = out.array();
    long word = 0;
    int used = 0;
    for (int i = from; width > 0 && i < from + GROUP; i++) {
      word |= deltas[i] << used;
      used += width;
      if (used >= Long.SIZE) {
        WORD.set(bytes, at, word);
        at += Long.BYTES;
        used -= Long.SIZE;
        word = used == 0 ? 0 : deltas[i] >>> (width - used);
      }
    }
    if (used > 0) {
      Chunk.LENGTH.set(bytes, at, (int) word);
    }
  }
}
