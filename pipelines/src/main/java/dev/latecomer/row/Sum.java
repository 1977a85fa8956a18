package dev.latecomer.row;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import dev.latecomer.columnar.DecimalColumn;
import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.JudgedBlock;
import dev.latecomer.columnar.TextColumn;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.stream.LongStream;
import net.jpountz.xxhash.XXHash64;
import net.jpountz.xxhash.XXHashFactory;
import org.jspecify.annotations.Nullable;

/**
 * The sum of some amounts, and a second sum in which each is weighed by a hash of its key. If one
 * key's amount is changed, the two differences tell which key it was. Receipts store both.
 *
 * @param byKey in units of the 18th decimal place, modulo 2<sup>64</sup>; null if an amount is
 *     finer than that
 */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
@JsonPropertyOrder({"total", "byKey"})
public record Sum(BigDecimal total, @Nullable Long byKey) implements Serializable {
  public static final Sum ZERO = new Sum(BigDecimal.ZERO, 0L);

  private static final XXHash64 HASH = XXHashFactory.fastestJavaInstance().hash64();
  private static final long[] UNITS =
      LongStream.iterate(1, power -> power * 10).limit(DecimalColumn.LONG_DIGITS + 1).toArray();

  public static Sum of(@Nullable BigDecimal amount, String key) {
    if (amount == null) {
      return ZERO;
    }
    byte[] utf8 = key.getBytes(UTF_8);
    Long units = unitsOf(amount);
    return new Sum(amount, units == null ? null : units * weightOf(utf8, 0, utf8.length));
  }

  /** A number as JSON was read into any class. */
  public static @Nullable BigDecimal amountOf(@Nullable Object value) {
    return value == null || value instanceof BigDecimal
        ? (BigDecimal) value
        : new BigDecimal(value.toString());
  }

  /** The sums of a field over a range of a block's rows, one for each of the block's verdicts. */
  public static Sum[] byVerdicts(JudgedBlock block, int field, int firstRow, int endRow) {
    EventBlock events = block.events();
    TextColumn keys = events.keys().texts();
    long[] weights = new long[keys.size()];
    Arrays.setAll(weights, code -> weightOf(keys.bytes(), keys.start(code), keys.end(code)));
    int[] codes = block.codes();
    DecimalColumn amounts = events.values(field);
    DecimalColumn totals = new DecimalColumn(block.verdicts().size());
    DecimalColumn stretch = new DecimalColumn(1);
    long[] byKey = new long[block.verdicts().size()];
    BitSet tooFine = new BitSet();
    for (int row = firstRow; row < endRow; ) {
      int code = codes[row];
      int key = events.keyCode(row);
      if (amounts.isNull(row) || key < 0 || key >= weights.length) {
        row++;
      } else if (!amounts.isCompact(row)) {
        Long units = unitsOf(requireNonNull(amounts.get(row)));
        tooFine.set(code, units == null || tooFine.get(code));
        byKey[code] += units == null ? 0 : units * weights[key];
        totals.add(code, amounts, row++);
      } else {
        // Neighbours mostly share their verdicts and their scale.
        int scale = amounts.scale(row);
        long total = 0;
        long weighed = 0;
        do {
          total += amounts.unscaled(row);
          weighed += amounts.unscaled(row) * weights[events.keyCode(row)];
          row++;
        } while (row < endRow
            && codes[row] == code
            && amounts.scale(row) == scale
            && events.keyCode(row) >= 0
            && events.keyCode(row) < weights.length
            && isSmall(total)
            && isSmall(amounts.unscaled(row)));
        stretch.set(0, total, scale);
        totals.add(code, stretch, 0);
        byKey[code] += weighed * UNITS[DecimalColumn.LONG_DIGITS - scale];
      }
    }
    Sum[] sums = new Sum[byKey.length];
    Arrays.setAll(
        sums,
        code ->
            new Sum(
                Objects.requireNonNullElse(totals.get(code), BigDecimal.ZERO),
                tooFine.get(code) ? null : byKey[code]));
    return sums;
  }

  public Sum plus(Sum other) {
    return new Sum(
        total.add(other.total), byKey == null || other.byKey == null ? null : byKey + other.byKey);
  }

  public Sum minus(Sum other) {
    return new Sum(
        total.subtract(other.total),
        byKey == null || other.byKey == null ? null : byKey - other.byKey);
  }

  /** Whether it is the difference of two sums of the same amounts of the same keys. */
  @JsonIgnore
  public boolean isZero() {
    return total.signum() == 0 && (byKey == null || byKey == 0);
  }

  /** Whether it is a difference in this key's amount alone. */
  public boolean isAllOf(String key) {
    return byKey != null && byKey != 0 && byKey.equals(of(total, key).byKey);
  }

  /** Whether two such can be added in a long. */
  private static boolean isSmall(long number) {
    return number >> (Long.SIZE - 4) == number >> (Long.SIZE - 1);
  }

  private static long weightOf(byte[] key, int from, int to) {
    return HASH.hash(key, from, to - from, 0) | 1;
  }

  private static @Nullable Long unitsOf(BigDecimal amount) {
    BigDecimal least =
        amount.scale() > DecimalColumn.LONG_DIGITS ? amount.stripTrailingZeros() : amount;
    if (least.scale() > DecimalColumn.LONG_DIGITS) {
      return null;
    }
    return least.scale() < 0
        ? least.scaleByPowerOfTen(DecimalColumn.LONG_DIGITS).toBigInteger().longValue()
        : least.unscaledValue().longValue() * UNITS[DecimalColumn.LONG_DIGITS - least.scale()];
  }
}
