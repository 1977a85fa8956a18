package dev.latecomer.store.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Reason;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The part of an {@link AuditRecord} that counting and matching need, which is twice as fast to
 * sort.
 *
 * @param key empty if the record has none
 */
public record BriefAuditRecord(
    String id,
    Reason reason,
    String source,
    String lane,
    long position,
    Map<String, String> key,
    @Nullable Instant windowStart,
    @Nullable Instant windowEnd,
    int laneIndex,
    long sequence) {
  private static final Reason[] REASONS = Reason.values();
  private static final long NONE = Long.MIN_VALUE;

  public static BriefAuditRecord of(AuditRecord record) {
    return new BriefAuditRecord(
        record.id(),
        record.reason(),
        record.source(),
        record.lane(),
        record.position(),
        Objects.requireNonNullElse(record.key(), Map.of()),
        record.windowStart(),
        record.windowEnd(),
        record.laneIndex(),
        record.sequence());
  }

  @SuppressWarnings("EnumOrdinal") // The bytes never outlive one sort.
  byte[] encode() {
    List<String> texts = new ArrayList<>(List.of(id, source, String.valueOf(lane)));
    key.forEach((name, value) -> Collections.addAll(texts, name, String.valueOf(value)));
    byte[][] encoded = new byte[texts.size()][];
    int size = 1 + Integer.BYTES + 4 * Long.BYTES;
    for (int i = 0; i < encoded.length; i++) {
      encoded[i] = texts.get(i).getBytes(UTF_8);
      size += Integer.BYTES + encoded[i].length;
    }
    ByteBuffer out =
        ByteBuffer.allocate(size)
            .put((byte) reason.ordinal())
            .putInt(laneIndex)
            .putLong(position)
            .putLong(sequence)
            .putLong(windowStart == null ? NONE : windowStart.toEpochMilli())
            .putLong(windowEnd == null ? NONE : windowEnd.toEpochMilli());
    for (byte[] text : encoded) {
      out.putInt(text.length).put(text);
    }
    return out.array();
  }

  static BriefAuditRecord decode(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    Reason reason = REASONS[in.get()];
    int laneIndex = in.getInt();
    long position = in.getLong();
    long sequence = in.getLong();
    Instant start = time(in);
    Instant end = time(in);
    String id = text(in);
    String source = text(in);
    String lane = text(in);
    Map<String, String> key = new HashMap<>();
    while (in.hasRemaining()) {
      key.put(text(in), text(in));
    }
    return new BriefAuditRecord(
        id, reason, source, lane, position, key, start, end, laneIndex, sequence);
  }

  private static @Nullable Instant time(ByteBuffer in) {
    long millis = in.getLong();
    return millis == NONE ? null : Instant.ofEpochMilli(millis);
  }

  private static String text(ByteBuffer in) {
    byte[] text = new byte[in.getInt()];
    in.get(text);
    return new String(text, UTF_8);
  }
}
