package dev.latecomer.columnar;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Exact decimals, each a scaled {@code long} unless it needs a {@link BigDecimal}. A row starts as
 * null.
 */
public final class DecimalColumn {
  public static final int LONG_DIGITS = 18;

  private static final byte NULL = 0;
  private static final byte LARGE = -1;
  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> power * 10).limit(LONG_DIGITS + 1).toArray();

  private long[] unscaled;

  /** Each row's scale plus one, or else NULL or LARGE. */
  private byte[] forms;

  private @Nullable BigDecimal[] large = {};

  public DecimalColumn(int rows) {
    unscaled = new long[rows];
    forms = new byte[rows];
  }

  public static DecimalColumn of(@Nullable BigDecimal value) {
    DecimalColumn column = new DecimalColumn(1);
    column.set(0, value);
    return column;
  }

  public void resize(int rows) {
    unscaled = Arrays.copyOf(unscaled, rows);
    forms = Arrays.copyOf(forms, rows);
  }

  public boolean isNull(int row) {
    return forms[row] == NULL;
  }

  /** Whether {@link #unscaled} and {@link #scale} give the row's value. */
  public boolean isCompact(int row) {
    return forms[row] > 0;
  }

  public long unscaled(int row) {
    return unscaled[row];
  }

  public int scale(int row) {
    return forms[row] - 1;
  }

  public @Nullable BigDecimal get(int row) {
    return isNull(row) ? null : number(row);
  }

  /** The scale is from 0 to {@value #LONG_DIGITS}. */
  public void set(int row, long digits, int scale) {
    unscaled[row] = digits;
    forms[row] = (byte) (scale + 1);
  }

  public void set(int row, @Nullable BigDecimal value) {
    if (value == null) {
      forms[row] = NULL;
    } else if (value.scale() >= 0
        && value.scale() <= LONG_DIGITS
        && value.precision() <= LONG_DIGITS) {
      set(row, value.scaleByPowerOfTen(value.scale()).longValue(), value.scale());
    } else {
      large = row < large.length ? large : Arrays.copyOf(large, forms.length);
      large[row] = value;
      forms[row] = LARGE;
    }
  }

  public void set(int row, DecimalColumn other, int otherRow) {
    if (other.forms[otherRow] == LARGE) {
      set(row, other.large[otherRow]);
    } else {
      unscaled[row] = other.unscaled[otherRow];
      forms[row] = other.forms[otherRow];
    }
  }

  /** Adds as SQL's SUM does, passing over nulls. The sum has the larger of the two scales. */
  public void add(int row, DecimalColumn other, int otherRow) {
    byte form = other.forms[otherRow];
    long one = unscaled[row];
    long two = other.unscaled[otherRow];
    long sum = one + two;
    if (form == forms[row] && form > 0 && ((one ^ sum) & (two ^ sum)) >= 0) {
      unscaled[row] = sum;
    } else if (form != NULL) {
      addUnlike(row, other, otherRow);
    }
  }

  private void addUnlike(int row, DecimalColumn other, int otherRow) {
    if (isNull(row)) {
      set(row, other, otherRow);
      return;
    }
    int scale = Math.max(scale(row), other.scale(otherRow));
    if (fitsAt(row, scale) && other.fitsAt(otherRow, scale)) {
      set(row, at(row, scale) + other.at(otherRow, scale), scale);
    } else {
      set(row, number(row).add(other.number(otherRow)));
    }
  }

  /** Compares two values that are not null, as numbers. */
  public int compare(int row, DecimalColumn other, int otherRow) {
    int scale = Math.max(scale(row), other.scale(otherRow));
    return fitsAt(row, scale) && other.fitsAt(otherRow, scale)
        ? Long.compare(at(row, scale), other.at(otherRow, scale))
        : number(row).compareTo(other.number(otherRow));
  }

  /** The digits after the point of a value that is not null. */
  public int places(int row) {
    return isCompact(row) ? scale(row) : number(row).scale();
  }

  /** A hash of a row's value, whatever zeros it ends in. */
  long fingerprint(int row) {
    if (isNull(row)) {
      return 0;
    }
    if (!isCompact(row)) {
      BigDecimal least = number(row).stripTrailingZeros();
      return fingerprint(least.unscaledValue().longValue(), least.scale());
    }
    long digits = unscaled[row];
    int scale = scale(row);
    for (; digits != 0 && digits % 10 == 0; digits /= 10) {
      scale--;
    }
    return fingerprint(digits, scale);
  }

  private static long fingerprint(long digits, int scale) {
    return Bytes.mix(Bytes.mix(digits) + (digits == 0 ? 0 : scale) + Integer.MAX_VALUE);
  }

  public void write(int row, ByteWriter out) {
    out.put(forms[row]);
    if (isCompact(row)) {
      out.writeLong(unscaled[row]);
    } else if (!isNull(row)) {
      out.writeText(number(row).toString());
    }
  }

  public void read(int row, ByteReader in) {
    forms[row] = (byte) in.get();
    if (isCompact(row)) {
      unscaled[row] = in.readLong();
    } else if (!isNull(row)) {
      set(row, new BigDecimal(in.readText()));
    }
  }

  private boolean fitsAt(int row, int scale) {
    if (!isCompact(row)) {
      return false;
    }
    long limit = POWERS_OF_TEN[LONG_DIGITS - (scale - scale(row))];
    return unscaled[row] < limit && unscaled[row] > -limit;
  }

  private long at(int row, int scale) {
    return unscaled[row] * POWERS_OF_TEN[scale - scale(row)];
  }

  private BigDecimal number(int row) {
    return isCompact(row)
        ? BigDecimal.valueOf(unscaled[row], scale(row))
        : requireNonNull(large[row]);
  }
}
