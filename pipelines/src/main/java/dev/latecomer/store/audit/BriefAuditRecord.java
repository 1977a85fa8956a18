package dev.latecomer.store.audit;

import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.config.Columns;
import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Reason;
import java.time.Instant;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The part of an {@link AuditRecord} that counting and matching need.
 *
 * @param key in the form that result rows have it; empty if the record has none
 * @param eventTime only for a record that has no window
 */
public record BriefAuditRecord(
    String id,
    Reason reason,
    String source,
    String lane,
    long position,
    String key,
    @Nullable Instant eventTime,
    @Nullable Instant windowStart,
    @Nullable Instant windowEnd,
    int laneIndex,
    long sequence) {
  private static final long NONE = Long.MIN_VALUE;

  public static BriefAuditRecord of(AuditRecord record, Columns columns) {
    return new BriefAuditRecord(
        record.id(),
        record.reason(),
        record.source(),
        record.lane(),
        record.position(),
        record.key() == null ? "" : Audit.keyIn(columns, record),
        record.windowStart() == null ? record.eventTime() : null,
        record.windowStart(),
        record.windowEnd(),
        record.laneIndex(),
        record.sequence());
  }

  byte[] encode() {
    ByteWriter out = new ByteWriter();
    List.of(id, reason.name(), source, lane).forEach(out::writeText);
    out.writeLong(position);
    out.writeText(key);
    LongStream.of(millis(eventTime), millis(windowStart), millis(windowEnd), laneIndex, sequence)
        .forEach(out::writeLong);
    return out.toByteArray();
  }

  static BriefAuditRecord decode(byte[] bytes) {
    ByteReader in = new ByteReader(bytes);
    return new BriefAuditRecord(
        in.readText(),
        Reason.valueOf(in.readText()),
        in.readText(),
        in.readText(),
        in.readLong(),
        in.readText(),
        time(in.readLong()),
        time(in.readLong()),
        time(in.readLong()),
        in.readInt(),
        in.readLong());
  }

  private static long millis(@Nullable Instant time) {
    return time == null ? NONE : time.toEpochMilli();
  }

  private static @Nullable Instant time(long millis) {
    return millis == NONE ? null : Instant.ofEpochMilli(millis);
  }
}
