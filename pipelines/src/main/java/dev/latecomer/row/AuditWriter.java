package dev.latecomer.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes audit records as the same JSON that Jackson gives, several times as fast. Not thread-safe.
 */
public final class AuditWriter {
  private static final byte[] ID = JsonText.member("{", "id");
  private static final byte[] REASON = JsonText.member(",", "reason");
  private static final byte[] SOURCE = JsonText.member(",", "source");
  private static final byte[] LANE = JsonText.member(",", "lane");
  private static final byte[] POSITION = JsonText.member(",", "position");
  private static final byte[] KEY = JsonText.member(",", "key");
  private static final byte[] EVENT_TIME = JsonText.member(",", "eventTime");
  private static final byte[] WINDOW_START = JsonText.member(",", "windowStart");
  private static final byte[] WINDOW_END = JsonText.member(",", "windowEnd");
  private static final byte[] WATERMARK = JsonText.member(",", "watermark");
  private static final byte[] MISSED_BY_MS = JsonText.member(",", "missedByMs");
  private static final byte[] DETAIL = JsonText.member(",", "detail");
  private static final byte[] RECORD = JsonText.member(",", "record");
  private static final byte[] RECORD_BASE64 = JsonText.member(",", "recordBase64");
  private static final byte[] RECORD_CUT = JsonText.member(",", "recordCut");
  private static final byte[] EVENT_ID = JsonText.member(",", "eventId");
  private static final byte[] VALUES = JsonText.member(",", "values");
  private static final byte[] LANE_INDEX = JsonText.member(",", "laneIndex");
  private static final byte[] SEQUENCE = JsonText.member(",", "sequence");
  private static final byte[] ARRIVED_AT = JsonText.member(",", "arrivedAt");
  private static final byte[] VERSION = JsonText.member(",", "version");
  private static final byte[] WITHDRAWS = JsonText.member(",", "withdraws");
  private static final byte[] DEFERRED = JsonText.member(",", "deferred");
  private static final byte[] CONFLICT = JsonText.member(",", "conflict");
  private static final byte[] TRUE = "true".getBytes(UTF_8);

  private final JsonText json = new JsonText();

  public byte[] stored(AuditRecord record) {
    json.out.clear();
    json.put(ID).text(record.id()).put(REASON).text(record.reason().toString());
    json.put(SOURCE).text(record.source()).put(LANE).text(record.lane());
    json.put(POSITION).number(record.position());
    writeMap(KEY, record.key());
    writeTime(EVENT_TIME, record.eventTime());
    writeTime(WINDOW_START, record.windowStart());
    writeTime(WINDOW_END, record.windowEnd());
    writeTime(WATERMARK, record.watermark());
    if (record.missedByMs() != null) {
      json.put(MISSED_BY_MS).number(record.missedByMs());
    }
    writeText(DETAIL, record.detail());
    writeText(RECORD, record.record());
    writeText(RECORD_BASE64, record.recordBase64());
    writeFlag(RECORD_CUT, record.recordCut());
    writeText(EVENT_ID, record.eventId());
    writeMap(VALUES, record.values());
    json.put(LANE_INDEX).number(record.laneIndex()).put(SEQUENCE).number(record.sequence());
    writeTime(ARRIVED_AT, record.arrivedAt());
    if (record.version() != null) {
      json.put(VERSION).number(record.version());
    }
    writeFlag(WITHDRAWS, record.withdraws());
    writeFlag(DEFERRED, record.deferred());
    writeFlag(CONFLICT, record.conflict());
    return json.put('}').out.toByteArray();
  }

  private void writeFlag(byte[] name, @Nullable Boolean flag) {
    if (Boolean.TRUE.equals(flag)) {
      json.put(name).put(TRUE);
    }
  }

  private void writeText(byte[] name, @Nullable String text) {
    if (text != null) {
      json.put(name).text(text);
    }
  }

  private void writeTime(byte[] name, @Nullable Instant time) {
    if (time != null) {
      json.put(name).time(time.toEpochMilli());
    }
  }

  private void writeMap(byte[] name, @Nullable Map<String, ?> members) {
    if (members == null) {
      return;
    }
    json.put(name).put('{');
    boolean isFirst = true;
    for (Map.Entry<String, ?> member : members.entrySet()) {
      (isFirst ? json : json.put(',')).text(member.getKey()).put(':').value(member.getValue());
      isFirst = false;
    }
    json.put('}');
  }
}
