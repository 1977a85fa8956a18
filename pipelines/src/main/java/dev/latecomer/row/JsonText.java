package dev.latecomer.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.Bytes;
import dev.latecomer.columnar.DecimalColumn;
import dev.latecomer.columnar.TextColumn;
import java.math.BigDecimal;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * Writes JSON values straight into bytes. A job writes millions of rows, and a generator would take
 * as long as counting them.
 */
final class JsonText {
  private static final int LONG_DIGITS = 19;

  private static final long DAY_MILLIS = 86_400_000;

  // Rows share their dates, and java.time is slow to format.
  private final long[] days = {Long.MIN_VALUE, Long.MIN_VALUE, Long.MIN_VALUE, Long.MIN_VALUE};
  private final byte[][] dates = new byte[days.length][];
  private final byte[] clock = "00:00:00.000".getBytes(UTF_8);

  final ByteWriter out = new ByteWriter();

  /** The bytes of some punctuation and a member's name. */
  static byte[] member(String before, String name) {
    return (before + new String(Json.bytes(name), UTF_8) + ":").getBytes(UTF_8);
  }

  JsonText put(byte[] bytes) {
    out.put(bytes);
    return this;
  }

  JsonText put(char punctuation) {
    out.put(punctuation);
    return this;
  }

  JsonText text(String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    return Bytes.plainTextEnd(utf8, 0, utf8.length) < utf8.length
        ? put(Json.bytes(text))
        : put('"').put(utf8).put('"');
  }

  JsonText text(TextColumn column, int row) {
    return text(column.bytes(), column.start(row), column.end(row));
  }

  JsonText text(byte[] utf8, int from, int to) {
    if (Bytes.plainTextEnd(utf8, from, to) < to) {
      return put(Json.bytes(new String(utf8, from, to - from, UTF_8)));
    }
    int end = out.extend(to - from + 2);
    int start = end - (to - from + 2);
    byte[] bytes = out.array();
    bytes[start] = '"';
    System.arraycopy(utf8, from, bytes, start + 1, to - from);
    bytes[end - 1] = '"';
    return this;
  }

  /** A {@code BigDecimal}, a {@code String} or null. */
  JsonText value(@Nullable Object value) {
    return value instanceof String text ? text(text) : number((BigDecimal) value);
  }

  JsonText number(DecimalColumn column, int row) {
    return column.isCompact(row)
        ? scaled(column.unscaled(row), column.scale(row))
        : number(column.get(row));
  }

  JsonText number(long value) {
    return value >= 0 && value < 10 ? put((char) ('0' + value)) : scaled(value, 0);
  }

  JsonText number(@Nullable BigDecimal value) {
    return value != null
            && value.scale() >= 0
            && value.scale() <= DecimalColumn.LONG_DIGITS
            && value.precision() <= DecimalColumn.LONG_DIGITS
        ? scaled(value.scaleByPowerOfTen(value.scale()).longValue(), value.scale())
        : put((value == null ? "null" : value.toPlainString()).getBytes(UTF_8));
  }

  /** As {@link Instant#toString} does. */
  JsonText time(long millis) {
    long day = Math.floorDiv(millis, DAY_MILLIS);
    int slot = Math.floorMod(day, days.length);
    if (days[slot] != day) {
      days[slot] = day;
      dates[slot] = ("\"" + LocalDate.ofEpochDay(day) + "T").getBytes(UTF_8);
    }
    int inDay = (int) (millis - day * DAY_MILLIS);
    setPair(0, inDay / 3_600_000);
    setPair(3, inDay / 60_000 % 60);
    setPair(6, inDay / 1000 % 60);
    clock[9] = (byte) ('0' + inDay % 1000 / 100);
    setPair(10, inDay % 100);
    out.put(dates[slot]);
    out.put(clock, 0, inDay % 1000 == 0 ? "00:00:00".length() : clock.length);
    return put('Z').put('"');
  }

  private void setPair(int at, int value) {
    clock[at] = (byte) ('0' + value / 10);
    clock[at + 1] = (byte) ('0' + value % 10);
  }

  private JsonText scaled(long value, int scale) {
    // Negative numbers reach one further than positive ones.
    long rest = value < 0 ? value : -value;
    int count = 1;
    for (long bound = -10; count < LONG_DIGITS && rest <= bound; bound *= 10) {
      count++;
    }
    count = Math.max(count, scale + 1);
    int at = out.extend(count + (scale > 0 ? 1 : 0) + (value < 0 ? 1 : 0));
    byte[] bytes = out.array();
    for (int place = 0; place < count; place++) {
      if (place == scale && scale > 0) {
        bytes[--at] = '.';
      }
      long next = rest / 10;
      bytes[--at] = (byte) ('0' + next * 10 - rest);
      rest = next;
    }
    if (value < 0) {
      bytes[at - 1] = '-';
    }
    return this;
  }
}
