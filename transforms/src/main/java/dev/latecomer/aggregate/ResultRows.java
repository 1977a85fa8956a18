package dev.latecomer.aggregate;

import static java.util.Objects.requireNonNull;

import dev.latecomer.route.internal.RowMapping;
import dev.latecomer.route.internal.SchemaField;
import dev.latecomer.time.TimeRules;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Instant;

/** The schema of {@link Result}. */
record ResultRows<K, V>(SchemaField<K> key, SchemaField<V> value, Schema schema)
    implements RowMapping<Result<K, V>> {
  ResultRows(SchemaField<K> key, SchemaField<V> value) {
    this(
        key,
        value,
        Schema.builder()
            .addField("key", key.type())
            .addDateTimeField("windowStart")
            .addDateTimeField("windowEnd")
            .addField("value", value.type())
            .addNullableField("onTimeValue", value.type())
            .addInt64Field("count")
            .addInt64Field("lateCount")
            .addStringField("timing")
            .addBooleanField("isFinal")
            .addNullableDateTimeField("finalAt")
            .addInt64Field("revision")
            .build());
  }

  @Override
  public Row toRow(Result<K, V> result) {
    return Row.withSchema(schema)
        .addValues(
            key.toField(result.key()),
            result.window().start(),
            result.window().end(),
            value.toField(result.value()),
            value.toField(result.onTimeValue()),
            result.count(),
            result.lateCount(),
            result.timing().name(),
            result.isFinal(),
            RowMapping.nullIf(result.finalAt().getMillis(), TimeRules.END_OF_TIME),
            result.revision())
        .build();
  }

  @Override
  public Result<K, V> fromRow(Row row) {
    return new Result<>(
        key.fromField(row.getValue("key")),
        new IntervalWindow(
            RowMapping.instant(row, "windowStart"), RowMapping.instant(row, "windowEnd")),
        value.fromField(row.getValue("value")),
        value.fromField(row.getValue("onTimeValue")),
        requireNonNull(row.getInt64("count")),
        requireNonNull(row.getInt64("lateCount")),
        Timing.valueOf(requireNonNull(row.getString("timing"))),
        requireNonNull(row.getBoolean("isFinal")),
        Instant.ofEpochMilli(RowMapping.millisOr(row, "finalAt", TimeRules.END_OF_TIME)),
        requireNonNull(row.getInt64("revision")));
  }
}
