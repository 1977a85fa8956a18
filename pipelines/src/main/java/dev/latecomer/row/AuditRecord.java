package dev.latecomer.row;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A record that was not counted, or not for one of its windows. Fields that do not apply are null.
 *
 * @param eventId with the values, what reconciling needs to count the event without its source
 * @param laneIndex with the sequence, which of the readers' receipts covers it
 */
public record AuditRecord(
    String id,
    Reason reason,
    String source,
    String lane,
    long position,
    @Nullable Map<String, String> key,
    @Nullable Instant eventTime,
    @Nullable Instant windowStart,
    @Nullable Instant windowEnd,
    @Nullable Instant watermark,
    @Nullable Long missedByMs,
    String detail,
    @Nullable String record,
    @Nullable String recordBase64,
    @Nullable Boolean recordCut,
    @Nullable String eventId,
    @Nullable Map<String, @Nullable Object> values,
    int laneIndex,
    long sequence) {

  public AuditRecord {
    requireNonNull(id, "id");
    requireNonNull(reason, "reason");
    requireNonNull(source, "source");
  }

  /** Whether retention has left only what the ledger counts. */
  @JsonIgnore
  public boolean isRemoved() {
    return record == null && recordBase64 == null;
  }

  public AuditRecord removed() {
    return new AuditRecord(
        id,
        reason,
        source,
        lane,
        position,
        null,
        null,
        windowStart,
        windowEnd,
        reason == Reason.DUPLICATE ? watermark : null,
        null,
        "",
        null,
        null,
        null,
        null,
        null,
        laneIndex,
        sequence);
  }
}
