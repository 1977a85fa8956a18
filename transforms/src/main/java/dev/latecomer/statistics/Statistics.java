package dev.latecomer.statistics;

import java.math.BigDecimal;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.Combine.CombineFn;
import org.apache.beam.sdk.values.TimestampedValue;

/**
 * The job's distinct counts, percentiles and first and last values, as {@link CombineFn}s. No
 * answer depends on the order of the input or on how it is split, so a late event can be added to
 * an accumulator at any time. All pass over nulls.
 */
public final class Statistics {
  private Statistics() {}

  /**
   * The exact number of different texts. It fails past 1,000,000 of them, or 32 MiB, in one result.
   */
  public static CombineFn<String, ?, Long> distinct() {
    return new SketchFn.Distinct();
  }

  /** The number of different texts within 2%, in at most 64 KiB. */
  public static CombineFn<String, ?, Long> approxDistinct() {
    return new SketchFn.ApproxDistinct();
  }

  /**
   * The nearest-rank percentile, from 0 to 100, rounded to three significant digits. It is null for
   * no values.
   */
  public static CombineFn<BigDecimal, ?, BigDecimal> percentile(double percent) {
    if (!(percent >= 0 && percent <= 100)) {
      throw new IllegalArgumentException(
          "a percentile is from 0 to 100, such as 99.9, and not " + percent);
    }
    return new SketchFn.Percentile(BigDecimal.valueOf(percent));
  }

  /**
   * The value with the earliest timestamp. Of several, it is the one with the lowest encoding, so
   * the coder must be deterministic.
   */
  public static <T> CombineFn<TimestampedValue<T>, ?, T> first(Coder<T> coder) {
    return new FirstOrLastFn<>(coder, false);
  }

  /** The value with the latest timestamp, and of several the one with the highest encoding. */
  public static <T> CombineFn<TimestampedValue<T>, ?, T> last(Coder<T> coder) {
    return new FirstOrLastFn<>(coder, true);
  }
}
