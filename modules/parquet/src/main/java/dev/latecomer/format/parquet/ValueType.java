package dev.latecomer.format.parquet;

import dev.latecomer.columnar.DecimalColumn;
import dev.latecomer.format.typed.RowJson;
import dev.latecomer.format.value.Limits;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** What a column's stored numbers or bytes stand for. */
final class ValueType {
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;

  private final PrimitiveType type;
  private final PrimitiveTypeName stored;
  private final @Nullable LogicalTypeAnnotation logical;
  private final boolean isUnsigned;

  ValueType(PrimitiveType type) {
    this.type = type;
    this.stored = type.getPrimitiveTypeName();
    this.logical = type.getLogicalTypeAnnotation();
    this.isUnsigned = logical instanceof IntLogicalTypeAnnotation integer && !integer.isSigned();
  }

  boolean isBinary() {
    return stored.javaType == Binary.class;
  }

  boolean isUnsigned() {
    return isUnsigned;
  }

  /** Whether its bytes are its text, where they are UTF-8. */
  boolean isText() {
    return isBinary()
        && !isNumber()
        && !isTime()
        && !LogicalTypeAnnotation.uuidType().equals(logical);
  }

  boolean isNumber() {
    return logical instanceof DecimalLogicalTypeAnnotation
        || LogicalTypeAnnotation.float16Type().equals(logical)
        || stored == PrimitiveTypeName.FLOAT
        || stored == PrimitiveTypeName.DOUBLE
        || isInteger();
  }

  boolean isTime() {
    return stored == PrimitiveTypeName.INT96
        || logical instanceof TimestampLogicalTypeAnnotation
        || LogicalTypeAnnotation.dateType().equals(logical);
  }

  /** The scale of a column whose stored numbers are a decimal's digits, or else -1. */
  int scale() {
    if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      return isBinary() || decimal.getScale() > DecimalColumn.LONG_DIGITS ? -1 : decimal.getScale();
    }
    return isInteger() && !(isUnsigned && stored == PrimitiveTypeName.INT64) ? 0 : -1;
  }

  /**
   * How many of its stored numbers make a millisecond, if they are times that need no zone but
   * this; or else 0.
   */
  long perMillisecond(ZoneId zone) {
    return logical instanceof TimestampLogicalTypeAnnotation time
            && (time.isAdjustedToUTC() || zone.normalized().equals(ZoneOffset.UTC))
        ? perSecond(time.getUnit()) / 1000
        : 0;
  }

  /** As {@link RowJson#value} takes it. */
  Object value(long number) {
    if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      return BigDecimal.valueOf(number, decimal.getScale());
    } else if (logical instanceof TimestampLogicalTypeAnnotation time) {
      return RowJson.timestamp(number, perSecond(time.getUnit()), time.isAdjustedToUTC());
    } else if (logical instanceof TimeLogicalTypeAnnotation time) {
      return RowJson.timeOfDay(number, perSecond(time.getUnit()));
    } else if (LogicalTypeAnnotation.dateType().equals(logical)) {
      return LocalDate.ofEpochDay(number);
    }
    return switch (stored) {
      case BOOLEAN -> number != 0;
      case FLOAT -> Float.intBitsToFloat((int) number);
      case DOUBLE -> Double.longBitsToDouble(number);
      default -> isUnsigned ? new BigDecimal(Long.toUnsignedString(number)) : (Object) number;
    };
  }

  Object value(byte[] bytes) {
    if (stored == PrimitiveTypeName.INT96) {
      ByteBuffer parts = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
      return Instant.ofEpochSecond(
          (parts.getInt(Long.BYTES) - JULIAN_DAY_OF_1970) * 86_400, parts.getLong(0));
    } else if (logical instanceof DecimalLogicalTypeAnnotation decimal
        && bytes.length > 0
        && bytes.length <= Limits.NUMBER_CHARS) {
      return new BigDecimal(new BigInteger(bytes), decimal.getScale());
    } else if (LogicalTypeAnnotation.float16Type().equals(logical)) {
      return Float.valueOf(type.stringifier().stringify(Binary.fromConstantByteArray(bytes)));
    }
    return LogicalTypeAnnotation.uuidType().equals(logical)
        ? RowJson.uuid(bytes)
        : RowJson.text(bytes);
  }

  private boolean isInteger() {
    return (stored == PrimitiveTypeName.INT32 || stored == PrimitiveTypeName.INT64)
        && (logical == null || logical instanceof IntLogicalTypeAnnotation);
  }

  private static long perSecond(LogicalTypeAnnotation.TimeUnit unit) {
    return switch (unit) {
      case MILLIS -> 1000;
      case MICROS -> 1_000_000;
      case NANOS -> 1_000_000_000;
    };
  }
}
