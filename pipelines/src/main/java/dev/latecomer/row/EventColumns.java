package dev.latecomer.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.columnar.Bytes;
import dev.latecomer.columnar.DecimalColumn;
import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.Original;
import dev.latecomer.columnar.OriginalColumn;
import dev.latecomer.columnar.StampedBlock;
import dev.latecomer.columnar.TextColumn;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.measure.Measure;
import dev.latecomer.table.Column;
import dev.latecomer.table.Row;
import dev.latecomer.table.RowOut;
import dev.latecomer.table.RowsOut;
import dev.latecomer.table.Schema;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An event in a table: where it was read, what was read from it, and its original. */
public final class EventColumns {
  public final Column source;
  public final Column lane;
  public final Column position;
  public final Column laneIndex;
  public final Column sequence;
  public final Column time;
  public final Column id;
  final KeyColumns key;
  final List<Column> values;
  final Column version;
  final Column withdraws;
  final Column record;
  final Column recordBase64;

  final JoinColumns join;

  /** The unscaled values of the versions that a job keeps, which cost far less than decimals. */
  private final List<Column> digits;

  private final List<Column> places;

  private final Column tiebreak;
  private final Column stamp;
  private final Column clock;
  private final byte[][] sources;

  EventColumns(Schema schema, List<String> groups, JobSpec job) {
    sources =
        job.sources().stream()
            .map(SourceSpec::name)
            .map(name -> name.getBytes(UTF_8))
            .toArray(byte[][]::new);
    source = schema.add(Column.Type.TEXT, groups, "source");
    lane = schema.add(Column.Type.TEXT, groups, "lane");
    position = schema.add(Column.Type.WHOLE, groups, "position");
    tiebreak = schema.add(Column.Type.WHOLE, groups, "tiebreak");
    laneIndex = schema.add(Column.Type.WHOLE, groups, "laneIndex");
    sequence = schema.add(Column.Type.WHOLE, groups, "sequence");
    key = new KeyColumns(schema, groups, job.columns());
    time = schema.add(Column.Type.TIME, groups, "eventTime");
    id = schema.add(Column.Type.TEXT, groups, "eventId");
    values =
        schema.addGroup(
            Column.Type.DECIMAL, groups, "values", Measure.fieldsOf(job.columns().aggregates()));
    List<String> ofVersions =
        job.counting().amends() && groups.isEmpty()
            ? Measure.fieldsOf(job.columns().aggregates())
            : List.of();
    digits = schema.addGroup(Column.Type.WHOLE, groups, "digits", ofVersions);
    places = schema.addGroup(Column.Type.WHOLE, groups, "places", ofVersions);
    version = schema.add(Column.Type.DECIMAL, groups, "version");
    withdraws = schema.add(Column.Type.FLAG, groups, "withdraws");
    join = new JoinColumns(schema, groups, job);
    stamp = schema.add(Column.Type.WHOLE, groups, "stamp");
    clock = schema.add(Column.Type.WHOLE, groups, "clock");
    record = schema.add(Column.Type.TEXT, groups, "record");
    recordBase64 = schema.add(Column.Type.TEXT, groups, "recordBase64");
  }

  public void write(KeptEvent kept, RowOut out) {
    writePlace(kept.laneRank(), kept.sequence(), out);
    writeOrder(kept.tiebreak(), kept.clock(), out);
    write(kept.event(), out);
    if (kept.recordBase64() != null) {
      byte[] original = Base64.getDecoder().decode(kept.recordBase64());
      writeOriginal(original, 0, original.length, out);
    }
  }

  /** The same for some rows of a block, since a job may keep every event that it reads. */
  public void write(StampedBlock block, int[] rows, boolean withOriginals, RowsOut out) {
    writePlaces(block, rows, out);
    EventBlock events = block.events();
    for (int field = 0; field < values.size(); field++) {
      writeValues(field, events, rows, !withOriginals && !digits.isEmpty(), out);
    }
    for (int i = 0; i < rows.length; i++) {
      writeTexts(events, rows[i], out.row(i));
    }
    for (int i = 0; withOriginals && i < rows.length; i++) {
      Original original = events.originals().get(rows[i]);
      writeOriginal(original.buffer(), original.from(), original.to(), out.row(i));
    }
  }

  private void writePlaces(StampedBlock block, int[] rows, RowsOut out) {
    OriginalColumn originals = block.events().originals();
    LaneId of = LaneId.ofRank(block.lane());
    out.repeat(source, sources[of.source()], 0, rows.length);
    for (int from = 0, to = 1; to <= rows.length; to++) {
      if (to == rows.length || !originals.lane(rows[to]).equals(originals.lane(rows[from]))) {
        out.repeat(lane, originals.lane(rows[from]).getBytes(UTF_8), from, to);
        from = to;
      }
    }
    long[] wholes = new long[rows.length];
    Arrays.fill(wholes, of.index());
    out.wholes(laneIndex, wholes);
    for (int i = 0; i < rows.length; i++) {
      wholes[i] = block.sequence(rows[i]);
    }
    out.wholes(sequence, wholes);
    for (int i = 0; i < rows.length; i++) {
      wholes[i] = block.events().time(rows[i]);
    }
    out.wholes(time, wholes);
    for (int i = 0; i < rows.length; i++) {
      wholes[i] = block.watermark(rows[i]);
    }
    out.wholes(stamp, wholes);
    for (int i = 0; i < rows.length; i++) {
      wholes[i] = block.clock(rows[i]);
    }
    out.wholes(clock, wholes);
    for (int i = 0; i < rows.length; i++) {
      wholes[i] = originals.position(rows[i]);
      if (originals.tiebreak(rows[i]) != 0) {
        out.row(i).whole(tiebreak, originals.tiebreak(rows[i]));
      }
    }
    out.wholes(position, wholes);
  }

  private void writeValues(
      int field, EventBlock events, int[] rows, boolean asDigits, RowsOut out) {
    Column column = values.get(field);
    DecimalColumn numbers = events.values(field);
    for (int i = 0; i < rows.length; i++) {
      if (events.hasText(field, rows[i])) {
        out.row(i).value(column, events.texts(field).get(rows[i]));
      } else if (asDigits && numbers.isCompact(rows[i])) {
        RowOut own = out.row(i);
        own.whole(digits.get(field), numbers.unscaled(rows[i]));
        own.whole(places.get(field), numbers.scale(rows[i]));
      } else {
        out.row(i).value(column, numbers, rows[i]);
      }
    }
  }

  private void writeTexts(EventBlock events, int row, RowOut out) {
    if (key.fields().size() == 1) {
      writeText(key.fields().get(0), events.keys().texts(), events.keyCode(row), out);
    } else {
      key.write(events.key(row), out);
    }
    if (events.hasId(row)) {
      writeText(id, events.ids(), row, out);
    }
    if (events.hasVersions()) {
      out.value(version, events.versions(), row);
    }
    out.flag(withdraws, events.withdraws(row));
    join.write(events, row, out);
  }

  public void writePlace(long laneRank, long place, RowOut out) {
    LaneId of = LaneId.ofRank(laneRank);
    out.bytes(source, sources[of.source()]);
    out.whole(laneIndex, of.index());
    out.whole(sequence, place);
  }

  void write(Resolution.Addition event, RowOut out) {
    out.text(lane, event.lane());
    out.whole(position, event.position());
    key.write(event.key(), out);
    out.whole(time, event.time());
    out.text(id, event.id().isEmpty() ? null : event.id());
    for (int field = 0; field < values.size(); field++) {
      out.value(values.get(field), event.values().get(field));
    }
    out.value(version, event.version());
    out.flag(withdraws, event.withdraws());
    join.write(event.join(), out);
    out.whole(stamp, event.watermark());
  }

  public KeptEvent read(Row row) throws IOException {
    return new KeptEvent(
        laneRank(row),
        row.whole(sequence),
        row.whole(tiebreak, 0),
        row.whole(clock),
        addition(row),
        row.has(record)
            ? Base64.getEncoder().encodeToString(row.bytes(record))
            : row.textOrNull(recordBase64));
  }

  public long laneRank(Row row) throws IOException {
    byte[] name = row.bytes(source);
    for (int i = 0; i < sources.length; i++) {
      if (Arrays.equals(sources[i], name)) {
        return new LaneId(i, (int) row.whole(laneIndex)).rank();
      }
    }
    throw row.damaged(source);
  }

  /** In the form that result rows have it; empty if the row has none. */
  public String key(Row row) throws IOException {
    return key.read(row);
  }

  public boolean hasOriginal(Row row) throws IOException {
    return row.has(record) || row.has(recordBase64);
  }

  Resolution.Addition addition(Row row) throws IOException {
    List<@Nullable Object> own = new ArrayList<>(values.size());
    for (int field = 0; field < values.size(); field++) {
      Column value = values.get(field);
      own.add(
          digits.isEmpty() || !row.has(digits.get(field))
              ? row.value(value)
              : BigDecimal.valueOf(
                  row.whole(digits.get(field)), (int) row.whole(places.get(field))));
    }
    return new Resolution.Addition(
        key(row),
        row.textOrEmpty(id),
        own,
        row.whole(stamp),
        row.whole(time),
        row.textOrNull(lane),
        row.whole(position),
        row.number(version),
        row.flag(withdraws),
        join.read(row));
  }

  private void writeOrder(long within, long when, RowOut out) {
    if (within != 0) {
      out.whole(tiebreak, within);
    }
    out.whole(clock, when);
  }

  private void writeOriginal(byte[] buffer, int from, int to, RowOut out) {
    if (Bytes.isAscii(buffer, from, to)) {
      out.bytes(record, buffer, from, to);
      return;
    }
    byte[] bytes = Arrays.copyOfRange(buffer, from, to);
    if (Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes)) {
      out.bytes(record, bytes);
    } else {
      out.bytes(recordBase64, Base64.getEncoder().encode(bytes));
    }
  }

  private static void writeText(Column column, TextColumn texts, int index, RowOut out) {
    out.text(column, texts.bytes(), texts.start(index), texts.end(index));
  }
}
