package dev.latecomer.row;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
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
    @Nullable Map<String, @Nullable BigDecimal> values,
    int laneIndex,
    long sequence) {

  public AuditRecord {
    requireNonNull(id, "id");
    requireNonNull(reason, "reason");
    requireNonNull(source, "source");
  }

  /** The record as it was read. */
  public byte[] originalBytes() {
    return record != null
        ? record.getBytes(UTF_8)
        : Base64.getDecoder().decode(Objects.requireNonNullElse(recordBase64, ""));
  }
}
