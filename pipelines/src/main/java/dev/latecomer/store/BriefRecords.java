package dev.latecomer.store;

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
import org.jspecify.annotations.Nullable;

/** A short binary form of audit records, with only what counting and matching them needs. */
final class BriefRecords {
  private static final Reason[] REASONS = Reason.values();
  private static final long NONE = Long.MIN_VALUE;

  private BriefRecords() {}

  @SuppressWarnings("EnumOrdinal") // The bytes never outlive one sort.
  static byte[] encode(AuditRecord record) {
    List<String> texts =
        new ArrayList<>(List.of(record.id(), record.source(), String.valueOf(record.lane())));
    if (record.key() != null) {
      record.key().forEach((name, value) -> Collections.addAll(texts, name, String.valueOf(value)));
    }
    byte[][] encoded = new byte[texts.size()][];
    int size = 1 + Integer.BYTES + 4 * Long.BYTES;
    for (int i = 0; i < encoded.length; i++) {
      encoded[i] = texts.get(i).getBytes(UTF_8);
      size += Integer.BYTES + encoded[i].length;
    }
    ByteBuffer out =
        ByteBuffer.allocate(size)
            .put((byte) record.reason().ordinal())
            .putInt(record.laneIndex())
            .putLong(record.position())
            .putLong(record.sequence())
            .putLong(record.windowStart() == null ? NONE : record.windowStart().toEpochMilli())
            .putLong(record.windowEnd() == null ? NONE : record.windowEnd().toEpochMilli());
    for (byte[] text : encoded) {
      out.putInt(text.length).put(text);
    }
    return out.array();
  }

  static AuditRecord decode(byte[] bytes) {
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
    return new AuditRecord(
        id, reason, source, lane, position, key, null, start, end, null, null, "", null, null, null,
        null, null, laneIndex, sequence);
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
