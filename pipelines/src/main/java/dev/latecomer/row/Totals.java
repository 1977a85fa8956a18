package dev.latecomer.row;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The accumulator of a key and window: enough to print its aggregates, and to add to them later.
 */
public final class Totals {
  private static final int AVERAGE_PLACES = 10;

  long count;

  /** For each aggregate its value so far, which for an average is the sum. */
  final @Nullable BigDecimal[] values;

  /** For each average, the number of values in it. */
  final long[] divisors;

  /** The ids that were counted, so that reconciling does not count a retry. */
  final List<String> ids = new ArrayList<>();

  Totals(@Nullable BigDecimal[] values) {
    this.values = values;
    this.divisors = new long[values.length];
  }

  public long count() {
    return count;
  }

  public List<String> ids() {
    return Collections.unmodifiableList(ids);
  }

  /** The aggregate at this place as it is printed, or null if no event had a value for it. */
  public @Nullable BigDecimal printed(int index) {
    BigDecimal value = values[index];
    if (value == null || divisors[index] == 0) {
      return value;
    }
    BigDecimal average =
        value
            .divide(BigDecimal.valueOf(divisors[index]), AVERAGE_PLACES, RoundingMode.HALF_EVEN)
            .stripTrailingZeros();
    return average.scale() < 0 ? average.setScale(0, RoundingMode.UNNECESSARY) : average;
  }

  /** Whether a reader could tell no difference between the two. */
  @SuppressWarnings("BigDecimalEquals") // 1.0 and 1.00 do print differently.
  public boolean printsAs(Totals other) {
    return count == other.count
        && IntStream.range(0, values.length)
            .allMatch(i -> Objects.equals(printed(i), other.printed(i)));
  }
}
