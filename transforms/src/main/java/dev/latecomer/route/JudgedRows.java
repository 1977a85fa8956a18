package dev.latecomer.route;

import static java.util.Objects.requireNonNull;

import dev.latecomer.route.internal.RowMapping;
import dev.latecomer.route.internal.SchemaField;
import dev.latecomer.time.Stamped;
import dev.latecomer.time.TimeRules;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Instant;

/** The schema of {@link Judged}. */
record JudgedRows<T>(SchemaField<T> element, Schema schema) implements RowMapping<Judged<T>> {
  JudgedRows(SchemaField<T> element) {
    this(
        element,
        Schema.builder()
            .addField("element", element.type())
            .addDateTimeField("eventTime")
            .addNullableDateTimeField("watermark")
            .addInt64Field("lane")
            .addInt64Field("sequence")
            .addDateTimeField("windowStart")
            .addDateTimeField("windowEnd")
            .build());
  }

  @Override
  public Row toRow(Judged<T> judged) {
    Stamped<T> event = judged.event();
    Instant watermark = RowMapping.nullIf(event.watermarkMillis(), TimeRules.START_OF_TIME);
    return Row.withSchema(schema)
        .addValues(
            element.toField(event.value()),
            event.eventTime(),
            watermark,
            event.lane(),
            event.sequence(),
            judged.window().start(),
            judged.window().end())
        .build();
  }

  @Override
  public Judged<T> fromRow(Row row) {
    return new Judged<>(
        new Stamped<>(
            element.fromField(row.getValue("element")),
            RowMapping.instant(row, "eventTime").getMillis(),
            RowMapping.millisOr(row, "watermark", TimeRules.START_OF_TIME),
            requireNonNull(row.getInt64("lane")),
            requireNonNull(row.getInt64("sequence"))),
        new IntervalWindow(
            RowMapping.instant(row, "windowStart"), RowMapping.instant(row, "windowEnd")));
  }
}
