package dev.latecomer.route.internal;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Turns a type into rows of a Beam schema, and back. Flink saves coders by Java serialization, so
 * implement it with a named class, whose name then stays.
 */
public interface RowMapping<T> extends Serializable {
  Schema schema();

  Row toRow(T value);

  T fromRow(Row row);

  /** Null stands for the start or the end of time, which no database's timestamps reach. */
  static @Nullable Instant nullIf(long millis, long endless) {
    return millis == endless ? null : Instant.ofEpochMilli(millis);
  }

  static Instant instant(Row row, String field) {
    return requireNonNull(row.getDateTime(field)).toInstant();
  }

  static long millisOr(Row row, String field, long ifNull) {
    return row.getDateTime(field) == null ? ifNull : instant(row, field).getMillis();
  }
}
