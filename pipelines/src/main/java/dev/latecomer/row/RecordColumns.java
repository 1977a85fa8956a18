package dev.latecomer.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.columnar.StampedBlock;
import dev.latecomer.config.JobSpec;
import dev.latecomer.table.Column;
import dev.latecomer.table.Row;
import dev.latecomer.table.RowOut;
import dev.latecomer.table.Schema;
import dev.latecomer.table.TableWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.ObjIntConsumer;

/** The table of records. Each fate fills some of its columns, mostly those that its type names. */
public final class RecordColumns {
  /** Why the table has a row. */
  public enum Fate {
    /** It was not counted. */
    AUDITED,
    /** It was counted after its window had closed. */
    LATE,
    /** It is kept because a later version may replace it. */
    VERSION,
    /** No record, but a stretch of a lane. Its versions are the rows that follow. */
    STRETCH,
    SUPERSEDED,
    /** It was audited, and a reconcile or a person has decided about it. */
    RESOLVED;

    private final String text = name().toLowerCase(Locale.ROOT);

    @Override
    public String toString() {
      return text;
    }
  }

  private static final List<Reason> REASONS = List.of(Reason.values());

  private static final int AT_ONCE = 1024;

  public final Schema schema = new Schema();
  public final EventColumns event;
  public final Column id;
  public final Column windowStart;
  public final Column windowEnd;
  public final Column watermark;
  public final Column missed;
  public final Column sequenceStart;
  public final Column sequenceEnd;
  public final Column conflict;
  public final Column deferred;
  final Column reason;

  final Column detail;

  final Column hasValues;

  final Column reconciledAt;

  final EventColumns by;
  private final Column fate;

  public RecordColumns(JobSpec job) {
    fate = schema.add(Column.Type.TEXT, "fate");
    id = schema.add(Column.Type.TEXT, "id");
    reason = schema.add(Column.Type.TEXT, "reason");
    event = new EventColumns(schema, List.of(), job);
    windowStart = schema.add(Column.Type.TIME, "windowStart");
    windowEnd = schema.add(Column.Type.TIME, "windowEnd");
    watermark = schema.add(Column.Type.TIME, "watermark");
    schema.add(Column.Type.WHOLE, "missedByMs");
    detail = schema.add(Column.Type.TEXT, "detail");
    schema.add(Column.Type.FLAG, "recordCut");
    hasValues = schema.add(Column.Type.FLAG, "hasValues");
    schema.add(Column.Type.TIME, "arrivedAt");
    deferred = schema.add(Column.Type.FLAG, "deferred");
    conflict = schema.add(Column.Type.FLAG, "conflict");
    missed = schema.add(Column.Type.WHOLE, "missed");
    sequenceStart = schema.add(Column.Type.WHOLE, "sequenceStart");
    sequenceEnd = schema.add(Column.Type.WHOLE, "sequenceEnd");
    schema.add(Column.Type.TEXT, "outcome");
    reconciledAt = schema.add(Column.Type.TIME, "reconciledAt");
    schema.add(Column.Type.TEXT, "note");
    schema.add(Column.Type.FLAG, "accepted");
    schema.add(Column.Type.TIME, "acceptedAt");
    schema.add(Column.Type.TEXT, "recordDigest");
    by = new EventColumns(schema, List.of("replacedBy"), job);
  }

  <T extends Record> RecordMapping<T> mapping(Class<T> type, Fate what) {
    return new RecordMapping<>(type, schema, out -> write(what, out));
  }

  /** For a type that has a {@link KeptEvent} as its {@code record}, and a {@code window}. */
  public <T extends Record> RecordMapping<T> inWindow(Class<T> type, Fate what) {
    return mapping(type, what)
        .<KeptEvent>with("record", event::write, event::read)
        .<Span>with("window", this::write, this::window);
  }

  public void write(Fate what, RowOut out) {
    out.text(fate, what.text);
  }

  public void write(Span window, RowOut out) {
    out.whole(windowStart, window.start());
    out.whole(windowEnd, window.end());
  }

  /**
   * The places in a lane, up to but not including {@code to}, that the next versions are all of.
   */
  public void writeStretch(long laneRank, long from, long to, RowOut out) {
    write(Fate.STRETCH, out);
    event.writePlace(laneRank, from, out);
    // Its own column, because that of all the versions is slow to read.
    out.whole(sequenceStart, from);
    out.whole(sequenceEnd, to);
  }

  /**
   * Adds some rows of a block. The caller sets whatever else each has, given its row in the block.
   */
  public void add(
      Fate what, StampedBlock block, int[] rows, TableWriter table, ObjIntConsumer<RowOut> rest)
      throws IOException {
    // In parts, so that a row group stays near its size.
    for (int from = 0; from < rows.length; from += AT_ONCE) {
      int[] some = Arrays.copyOfRange(rows, from, Math.min(rows.length, from + AT_ONCE));
      table.addRows(
          some.length,
          out -> {
            out.repeat(fate, what.text.getBytes(UTF_8), 0, some.length);
            event.write(block, some, what == Fate.LATE, out);
            for (int i = 0; i < some.length; i++) {
              rest.accept(out.row(i), some[i]);
            }
          });
    }
  }

  /** Marks a row as a version that was too late for this many of its windows. */
  public void writeVersion(int tooLate, RowOut out) {
    write(Fate.VERSION, out);
    if (tooLate > 0) {
      out.whole(missed, tooLate);
    }
  }

  public Span window(Row row) throws IOException {
    return new Span(row.whole(windowStart), row.whole(windowEnd));
  }

  public Reason reason(Row row) throws IOException {
    return row.oneOf(reason, REASONS);
  }
}
