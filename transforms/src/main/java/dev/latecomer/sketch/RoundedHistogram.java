package dev.latecomer.sketch;

import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.DecimalColumn;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Counts numbers rounded to three significant digits, so that any percentile is within 0.5% of the
 * true one. It works in decimals, so a price such as 19.9 comes back as it went in.
 *
 * <p>Folders store it, so neither the rounding nor the bytes may change.
 */
public final class RoundedHistogram implements Sketch<RoundedHistogram> {
  private static final MathContext THREE_DIGITS = new MathContext(3, RoundingMode.HALF_UP);
  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> power * 10).limit(DecimalColumn.LONG_DIGITS + 1).toArray();

  /**
   * A bucket is its exponent plus this, times a thousand, plus its three digits; with the number's
   * sign.
   */
  private static final long EXPONENT_BIAS = 1L << 32;

  /** An open-addressed table, in which a count of 0 is a free place. */
  private long[] buckets = new long[4];

  private long[] counts = new long[4];
  private int size;

  public void add(BigDecimal value) {
    BigDecimal rounded = value.round(THREE_DIGITS);
    add(rounded.scaleByPowerOfTen(rounded.scale()).longValue(), rounded.scale());
  }

  /** Adds a number that is given as its digits and the places after its point. */
  public void add(long unscaled, int scale) {
    if (unscaled >= POWERS_OF_TEN[DecimalColumn.LONG_DIGITS]
        || unscaled <= -POWERS_OF_TEN[DecimalColumn.LONG_DIGITS]) {
      add(BigDecimal.valueOf(unscaled, scale));
      return;
    }
    long magnitude = Math.abs(unscaled);
    int length = 1;
    while (magnitude >= POWERS_OF_TEN[length]) {
      length++;
    }
    long digits =
        length <= 3
            ? magnitude * POWERS_OF_TEN[3 - length]
            : (magnitude + POWERS_OF_TEN[length - 3] / 2) / POWERS_OF_TEN[length - 3];
    long bucket = (EXPONENT_BIAS + length - 3 - scale) * 1000 + (digits == 1000 ? 1100 : digits);
    count(Long.signum(unscaled) * bucket, 1);
  }

  private void count(long bucket, long more) {
    int slot = slotOf(bucket);
    size += counts[slot] == 0 ? 1 : 0;
    buckets[slot] = bucket;
    counts[slot] += more;
    if (2 * size > counts.length) {
      long[] oldBuckets = buckets;
      long[] oldCounts = counts;
      buckets = new long[2 * oldCounts.length];
      counts = new long[2 * oldCounts.length];
      size = 0;
      countAll(oldBuckets, oldCounts);
    }
  }

  private void countAll(long[] otherBuckets, long[] otherCounts) {
    for (int slot = 0; slot < otherCounts.length; slot++) {
      if (otherCounts[slot] > 0) {
        count(otherBuckets[slot], otherCounts[slot]);
      }
    }
  }

  private int slotOf(long bucket) {
    int slot = (int) ((bucket * 0x9E3779B97F4A7C15L) >>> Integer.SIZE) & (counts.length - 1);
    while (counts[slot] > 0 && buckets[slot] != bucket) {
      slot = (slot + 1) & (counts.length - 1);
    }
    return slot;
  }

  /**
   * The lowest value that at least this percent of all are at or below, or null if there is none.
   */
  public @Nullable BigDecimal percentile(BigDecimal percent) {
    long rank =
        percent
            .multiply(BigDecimal.valueOf(LongStream.of(counts).sum()))
            .movePointLeft(2)
            .setScale(0, RoundingMode.CEILING)
            .longValue();
    for (long bucket : inOrder()) {
      rank -= counts[slotOf(bucket)];
      if (rank <= 0) {
        BigDecimal value =
            bucket == 0
                ? BigDecimal.ZERO
                : BigDecimal.valueOf(bucket % 1000, (int) (EXPONENT_BIAS - Math.abs(bucket) / 1000))
                    .stripTrailingZeros();
        return value.scale() < 0 ? value.setScale(0, RoundingMode.UNNECESSARY) : value;
      }
    }
    return null;
  }

  private long[] inOrder() {
    long[] used = new long[size];
    int count = 0;
    for (int slot = 0; slot < counts.length; slot++) {
      if (counts[slot] > 0) {
        used[count++] = buckets[slot];
      }
    }
    Arrays.sort(used);
    return used;
  }

  @Override
  public void merge(RoundedHistogram other) {
    countAll(other.buckets, other.counts);
  }

  @Override
  public void write(ByteWriter out) {
    out.writeLong(size);
    long previous = 0;
    for (long bucket : inOrder()) {
      out.writeLong(bucket - previous);
      out.writeLong(counts[slotOf(bucket)]);
      previous = bucket;
    }
  }

  @Override
  public void read(ByteReader in) {
    long bucket = 0;
    for (int left = in.readInt(); left > 0; left--) {
      bucket += in.readLong();
      count(bucket, in.readLong());
    }
  }
}
