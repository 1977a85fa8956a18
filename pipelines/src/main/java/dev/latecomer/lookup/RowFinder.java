package dev.latecomer.lookup;

import static java.util.Objects.requireNonNull;

import dev.latecomer.columnar.Bytes;
import dev.latecomer.columnar.TextSlices;
import org.jspecify.annotations.Nullable;

/**
 * One thread's search of a table. It remembers the row that it last found for each of some keys.
 */
public final class RowFinder {

  private static final int SLICES = 16;
  private static final int REMEMBERED = 1 << 15;

  private final LookupTable table;
  private final Slice[] slices = new Slice[SLICES];
  private final long[] numbers = new long[SLICES];
  private final @Nullable Found[] remembered = new Found[REMEMBERED];
  private @Nullable Found first;

  /** A packed row, and times at which it is known to hold. */
  private static final class Found {
    final Slice slice;
    final long fingerprint;
    final byte[] row;

    /** Where each value starts and ends. */
    final int[] bounds;

    final long from;
    final long to;

    Found(Slice slice, long fingerprint, byte[] row, long from, long to) {
      this.fingerprint = fingerprint;
      this.bounds = RowPacker.boundsOfValues(row);
      this.slice = slice;
      this.row = row;
      this.from = from;
      this.to = to;
    }
  }

  public RowFinder(LookupTable table) {
    this.table = table;
  }

  /**
   * Looks for the latest row of a key in UTF-8 at or before the time, unless that no longer holds.
   * If there is one, each field's texts get its value at {@code row}.
   */
  public boolean find(byte[] key, int from, int to, long time, TextSlices[] values, int row) {
    long fingerprint = Bytes.fingerprint(key, from, to);
    int slot = (int) Slice.hashOf(fingerprint) & (REMEMBERED - 1);
    Found found = remembered[slot];
    // A short key is its own fingerprint.
    if (found == null
        || found.fingerprint != fingerprint
        || time < found.from
        || time >= found.to
        || (fingerprint < 0 && !RowPacker.hasKey(found.row, key, from, to))) {
      found = search(fingerprint, key, from, to, time);
      if (found == null) {
        return false;
      }
      remembered[slot] = found;
    }
    if (row == 0) {
      first = found;
    }
    for (int i = 0; i < values.length; i++) {
      values[i].set(row, found.row, found.bounds[2 * i], found.bounds[2 * i + 1]);
    }
    return true;
  }

  /** The one that was last found for row 0. */
  public LookupRow firstRow() {
    return requireNonNull(first).slice.unpack(first.row);
  }

  private @Nullable Found search(long fingerprint, byte[] key, int from, int to, long time) {
    long hash = Slice.hashOf(fingerprint);
    long newest = table.numberOf(time);
    for (long number = newest; number >= table.oldestFor(time); number--) {
      Slice slice = slice(number);
      long after = slice.firstAfter(hash, time);
      for (long entry = after - 1; slice.isOf(entry, hash); entry--) {
        byte[] row = slice.packed(entry);
        if (RowPacker.hasKey(row, key, from, to)) {
          long end = table.validity.expiry(slice.timeOf(entry));
          if (number != newest || table.numberOf(end) != newest) {
            // Another slice may have the next row.
            end = Math.min(end, time + 1);
          } else if (slice.isOf(after, hash)) {
            end = Math.min(end, slice.timeOf(after));
          }
          return time < end ? new Found(slice, fingerprint, row, slice.timeOf(entry), end) : null;
        }
      }
    }
    return null;
  }

  private Slice slice(long number) {
    int slot = (int) number & (SLICES - 1);
    if (slices[slot] == null || numbers[slot] != number) {
      slices[slot] = table.slice(number);
      numbers[slot] = number;
    }
    return slices[slot];
  }
}
