package dev.latecomer.row;

import dev.latecomer.columnar.Join;
import dev.latecomer.config.JobSpec;
import dev.latecomer.measure.Measure;
import dev.latecomer.table.Column;
import dev.latecomer.table.Row;
import dev.latecomer.table.RowOut;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Audit records in the table of records. */
public final class AuditMapping extends RecordMapping<AuditRecord> {
  private final RecordColumns columns;
  private final EventColumns event;
  private final List<String> keyFields;
  private final List<String> valueFields;
  private final List<Column> summed;
  private final List<Column> brief;

  public AuditMapping(JobSpec job) {
    this(job, new RecordColumns(job));
  }

  private AuditMapping(JobSpec job, RecordColumns columns) {
    super(AuditRecord.class, columns.schema, out -> columns.write(RecordColumns.Fate.AUDITED, out));
    this.columns = columns;
    event = columns.event;
    keyFields = job.columns().keyFields();
    valueFields = Measure.fieldsOf(job.columns().aggregates());
    summed = job.columns().sums().stream().map(Measure::valueIndex).map(event.values::get).toList();
    List<Column> bulky = List.of(event.record, event.recordBase64, columns.detail);
    brief = schema().columns().stream().filter(column -> !bulky.contains(column)).toList();
    with("key", this::writeKey, this::key);
    with("values", this::writeValues, this::values);
    this.<Join>with("lookup", event.join::write, event.join::read);
    this.<String>with(
        "detail",
        (text, out) -> out.text(columns.detail, text),
        row -> row.textOrEmpty(columns.detail));
  }

  /** All but the columns of the original and the detail, which take most of the room. */
  public List<Column> briefColumns() {
    return brief;
  }

  public RecordColumns columns() {
    return columns;
  }

  /** What the record would add to each sum; nothing if its values are not known. */
  public List<Sum> sums(Row row, String key) throws IOException {
    return row.flag(columns.hasValues) ? ResultMapping.sumsOf(row, summed, key) : List.of();
  }

  /** In a job without key fields, any event has a key, which is empty. */
  boolean hasKey(Row row) throws IOException {
    return event.key.isIn(row) || row.has(event.time) || row.flag(columns.hasValues);
  }

  private @Nullable Map<String, String> key(Row row) throws IOException {
    if (!hasKey(row)) {
      return null;
    }
    Map<String, String> key = new LinkedHashMap<>();
    for (int i = 0; i < keyFields.size(); i++) {
      key.put(keyFields.get(i), row.textOrEmpty(event.key.fields().get(i)));
    }
    return key;
  }

  private @Nullable Map<String, @Nullable Object> values(Row row) throws IOException {
    if (!row.flag(columns.hasValues)) {
      return null;
    }
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (int i = 0; i < valueFields.size(); i++) {
      values.put(valueFields.get(i), row.value(event.values.get(i)));
    }
    return values;
  }

  private void writeKey(Map<String, String> key, RowOut out) {
    for (int i = 0; i < keyFields.size(); i++) {
      out.text(event.key.fields().get(i), key.getOrDefault(keyFields.get(i), ""));
    }
  }

  private void writeValues(Map<String, @Nullable Object> values, RowOut out) {
    out.flag(columns.hasValues, true);
    for (int i = 0; i < valueFields.size(); i++) {
      out.value(event.values.get(i), values.get(valueFields.get(i)));
    }
  }
}
