package dev.latecomer.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.Bytes;
import dev.latecomer.columnar.DecimalColumn;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * Writes JSON values straight into bytes. A job writes millions of rows, and a generator would take
 * as long as counting them.
 */
final class JsonText {
  private static final int LONGEST_LONG = 20;

  final ByteWriter out = new ByteWriter();
  private final byte[] digits = new byte[LONGEST_LONG + 2];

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

  /** A {@code BigDecimal}, a {@code String} or null. */
  JsonText value(@Nullable Object value) {
    return value instanceof String text ? text(text) : number((BigDecimal) value);
  }

  JsonText number(long value) {
    return scaled(value, 0);
  }

  JsonText number(@Nullable BigDecimal value) {
    return value != null
            && value.scale() >= 0
            && value.scale() <= DecimalColumn.LONG_DIGITS
            && value.precision() <= DecimalColumn.LONG_DIGITS
        ? scaled(value.scaleByPowerOfTen(value.scale()).longValue(), value.scale())
        : put((value == null ? "null" : value.toPlainString()).getBytes(UTF_8));
  }

  private JsonText scaled(long value, int scale) {
    int at = digits.length;
    long rest = value;
    for (int place = 0; place <= scale || rest != 0; place++) {
      if (place == scale && scale > 0) {
        digits[--at] = '.';
      }
      digits[--at] = (byte) ('0' + Math.abs(rest % 10));
      rest /= 10;
    }
    if (value < 0) {
      digits[--at] = '-';
    }
    out.put(digits, at, digits.length);
    return this;
  }
}
