package dev.latecomer.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.Bytes;
import dev.latecomer.columnar.Join;
import dev.latecomer.table.Column;
import dev.latecomer.table.Row;
import dev.latecomer.table.RowOut;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Prints stored audit records straight from their columns. It gives the same JSON as binding an
 * {@link AuditRecord} does, in a fraction of the time. Not thread-safe.
 */
public final class AuditWriter {
  private static final int DAY_MILLIS = 86_400_000;
  private static final byte[] KEY = ",\"key\":{".getBytes(UTF_8);
  private static final byte[] VALUES = ",\"values\":{".getBytes(UTF_8);
  private static final byte[] LOOKUP = ",\"lookup\":".getBytes(UTF_8);
  private static final byte[] TRUE = "true".getBytes(UTF_8);

  /** Prints one component, unless it is null. */
  private interface Member {
    void print(Row row) throws IOException;
  }

  private final AuditMapping mapping;
  private final RecordColumns own;
  private final List<Member> members;
  private final ByteWriter out = new ByteWriter();
  private final Fields fields = new Fields();
  private final byte[] digits = new byte[Long.toString(Long.MIN_VALUE).length()];

  /** By the columns' indexes. */
  private final byte[][] names;

  // java.time is slow to format, so each column's last day is kept, with a time in it to write
  // over.
  private final long[] days;
  private final byte[][] lastTimes;

  public AuditWriter(AuditMapping mapping) {
    this.mapping = mapping;
    own = mapping.columns();
    members = mapping.components().stream().map(this::memberOf).toList();
    names =
        own.schema.columns().stream()
            .map(column -> Json.bytes(column.path().get(column.path().size() - 1)))
            .toArray(byte[][]::new);
    days = new long[names.length];
    Arrays.fill(days, Long.MIN_VALUE);
    lastTimes = new byte[names.length][];
  }

  public byte[] printed(Row row) throws IOException {
    out.clear();
    out.put('{');
    for (Member member : members) {
      member.print(row);
    }
    out.put('}');
    return out.toByteArray();
  }

  private Member memberOf(String name) {
    return switch (name) {
      case "key" -> row -> putGroup(row, mapping.hasKey(row), KEY, own.event.key.fields());
      case "values" -> row -> putGroup(row, row.flag(own.hasValues), VALUES, own.event.values);
      case "lookup" -> row -> putJoin(own.event.join.read(row));
      case "detail" -> row -> putTextOrEmpty(row, own.detail);
      default -> {
        Column column = own.schema.find(name).orElseThrow();
        List<Column> alone = List.of(column);
        yield column.type() != Column.Type.DECIMAL
            ? row -> row.copy(alone, fields)
            : row ->
                Optional.ofNullable(row.number(column))
                    .ifPresent(number -> putValue(column, number));
      }
    };
  }

  private void putGroup(Row row, boolean isThere, byte[] start, List<Column> group)
      throws IOException {
    if (isThere) {
      out.put(start);
      for (Column field : group) {
        if (field.type() == Column.Type.DECIMAL) {
          putValue(field, row.value(field));
        } else {
          putTextOrEmpty(row, field);
        }
      }
      out.put('}');
    }
  }

  private void putJoin(@Nullable Join join) {
    if (join != null) {
      out.put(LOOKUP);
      out.put(Json.bytes(join));
    }
  }

  private void putName(Column column) {
    if (out.array()[out.size() - 1] != '{') {
      out.put(',');
    }
    out.put(names[column.index()]);
    out.put(':');
  }

  private void putTextOrEmpty(Row row, Column column) throws IOException {
    fields.bytes(column, row.has(column) ? row.bytes(column) : new byte[0]);
  }

  private void putValue(Column column, @Nullable Object value) {
    putName(column);
    out.put(
        value instanceof String
            ? Json.bytes(value)
            : (value instanceof BigDecimal number ? number.toPlainString() : "null")
                .getBytes(UTF_8));
  }

  private void putTime(int column, long millis) {
    long day = Math.floorDiv(millis, DAY_MILLIS);
    if (day != days[column]) {
      days[column] = day;
      lastTimes[column] = Json.bytes(Instant.EPOCH.plus(Duration.ofDays(day).plusMillis(1)));
    }
    byte[] time = lastTimes[column];
    int at = time.length - "00:00:00.000Z\"".length();
    int inDay = Math.floorMod(millis, DAY_MILLIS);
    int fraction = inDay % 1000;
    setPair(time, at, inDay / 3_600_000);
    setPair(time, at + 3, inDay / 60_000 % 60);
    setPair(time, at + 6, inDay / 1000 % 60);
    setPair(time, at + 9, fraction / 10);
    time[at + 11] = (byte) ('0' + fraction % 10);
    out.put(time, 0, fraction == 0 ? at + 8 : at + 12);
    out.put(time, at + 12, time.length);
  }

  private static void setPair(byte[] time, int at, int number) {
    time[at] = (byte) ('0' + number / 10);
    time[at + 1] = (byte) ('0' + number % 10);
  }

  /** Prints each column that it is given. */
  private final class Fields implements RowOut {
    @Override
    public void whole(Column column, long value) {
      if (column.type() == Column.Type.TIME) {
        putName(column);
        putTime(column.index(), value);
      } else if (column.type() == Column.Type.WHOLE) {
        putName(column);
        out.put(digits, 0, NumberOutput.outputLong(value, digits, 0));
      } else if (value != 0) {
        putName(column);
        out.put(TRUE);
      }
    }

    /** Jackson prints any text that is not ASCII, or has something to escape. */
    @Override
    public void bytes(Column column, byte[] text, int from, int to) {
      putName(column);
      if (Bytes.plainTextEnd(text, from, to) < to) {
        out.put(Json.bytes(new String(text, from, to - from, UTF_8)));
        return;
      }
      out.put('"');
      out.put(text, from, to);
      out.put('"');
    }
  }
}
