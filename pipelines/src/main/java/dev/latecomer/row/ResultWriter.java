package dev.latecomer.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.columnar.Keys;
import dev.latecomer.config.Columns;
import dev.latecomer.measure.CountedIds;
import dev.latecomer.measure.Totals;
import dev.latecomer.time.TimeRules;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Writes result rows as JSON, whose fields depend on the job's columns. Not thread-safe. */
public final class ResultWriter {

  private static final byte[] SOURCE = JsonText.member("", "source");
  private static final byte[] KEY = JsonText.member("", "key");
  private static final byte[] WINDOW_START = JsonText.member("},", "windowStart");
  private static final byte[] WINDOW_END = JsonText.member(",", "windowEnd");
  private static final byte[] COUNT = JsonText.member("", "count");
  private static final byte[] LATE_COUNT = JsonText.member(",", "lateCount");
  private static final byte[] TIMING = JsonText.member(",", "timing");
  private static final byte[] FINAL = ",\"final\":true,\"finalAt\":".getBytes(UTF_8);
  private static final byte[] NOT_FINAL = ",\"final\":false,\"finalAt\":".getBytes(UTF_8);
  private static final byte[] REVISION = JsonText.member(",", "revision");
  private static final byte[] ON_TIME = JsonText.member(",", "onTime");
  private static final byte[] PREVIOUS = JsonText.member(",", "previous");
  private static final byte[] RECONCILED_AT = JsonText.member(",", "reconciledAt");
  private static final byte[] ACCUMULATOR = JsonText.member(",", "accumulator");
  private static final byte[] IDS = JsonText.member("", "ids");
  private static final byte[] PENDING_COUNT = JsonText.member(",", "pendingCount");

  private static final byte[] LATE = JsonText.member(",", "late");
  private static final byte[] OPEN_IDS = JsonText.member(",", "ids");
  private static final byte[] DIGESTS = JsonText.member(",", "digests");
  private static final byte[] NOW = JsonText.member(",", "now");
  private static final byte[] WAITING = JsonText.member(",", "waiting");
  private final byte[][] keyNames;
  private final byte[][] measureNames;
  private final JsonText json = new JsonText();

  private final @Nullable ZoneId zone;

  public ResultWriter(Columns columns) {
    this(columns, null);
  }

  /** With a zone, times are local to it and have their offsets. */
  public ResultWriter(Columns columns, @Nullable ZoneId zone) {
    this.zone = zone;
    keyNames =
        columns.keyFields().stream().map(name -> JsonText.member("", name)).toArray(byte[][]::new);
    measureNames =
        columns.aggregates().stream()
            .map(measure -> JsonText.member("", measure.column()))
            .toArray(byte[][]::new);
  }

  /** The row as it is stored: with its accumulators, if it is final. */
  public byte[] stored(ResultRow row) {
    return stored(row, row.isFinal());
  }

  public byte[] stored(ResultRow row, boolean withAccumulators) {
    writeFields(row, withAccumulators);
    return json.put('}').out.toByteArray();
  }

  /** The row as the commands print it, and as sinks get it. */
  public byte[] printed(ResultRow row, OptionalLong pendingCount) {
    writeFields(row, false);
    pendingCount.ifPresent(count -> json.put(PENDING_COUNT).number(count));
    return json.put('}').out.toByteArray();
  }

  /** An open window as a snapshot stores it. */
  public byte[] stored(OpenWindow window) {
    writeCell(window.source(), window.key(), window.start(), window.end());
    writePart(ON_TIME, window.onTime(), true);
    writePart(LATE, window.late(), true);
    if (window.ids().size() > 0) {
      json.put(OPEN_IDS)
          .put(Json.bytes(window.ids().names()))
          .put(DIGESTS)
          .text(window.ids().encodedDigests());
    }
    OpenWindow.Amended amended = window.amended();
    if (amended != null) {
      writePart(NOW, amended.now(), true);
      json.put(LATE_COUNT)
          .number(amended.lateCount())
          .put(TIMING)
          .text(amended.timing().name())
          .put(REVISION)
          .number(amended.revision());
    }
    if (!window.waiting().isEmpty()) {
      json.put(WAITING).put(Json.bytes(window.waiting()));
    }
    return json.put('}').out.toByteArray();
  }

  private void writeCell(String source, String key, long start, long end) {
    json.out.clear();
    json.put('{');
    if (!source.isEmpty()) {
      json.put(SOURCE).text(source).put(',');
    }
    json.put(KEY).put('{');
    List<String> parts = Keys.split(key, keyNames.length);
    for (int i = 0; i < parts.size(); i++) {
      (i == 0 ? json : json.put(',')).put(keyNames[i]).text(parts.get(i));
    }
    json.put(WINDOW_START);
    writeTime(start);
    json.put(WINDOW_END);
    writeTime(end);
  }

  private void writeFields(ResultRow row, boolean withAccumulators) {
    writeCell(row.source(), row.key(), row.start(), row.end());
    json.put(',').put(COUNT).number(row.totals().count()).put(LATE_COUNT).number(row.lateCount());
    writeMeasures(row.totals());
    json.put(TIMING).text(row.timing().name()).put(row.isFinal() ? FINAL : NOT_FINAL);
    if (row.finalAt() == TimeRules.END_OF_TIME) {
      json.number(null);
    } else {
      writeTime(row.finalAt());
    }
    json.put(REVISION).number(row.revision());
    if (row.onTime() != null) {
      writePart(ON_TIME, row.onTime(), withAccumulators);
    }
    if (row.restatement() != null) {
      writePart(PREVIOUS, row.restatement().previous(), withAccumulators);
      json.put(RECONCILED_AT).text(text(row.restatement().at()));
    }
    if (withAccumulators) {
      writeAccumulator(row.totals(), row.totals().ids());
    }
  }

  private void writePart(byte[] name, Totals part, boolean withAccumulators) {
    json.put(name).put('{').put(COUNT).number(part.count());
    writeMeasures(part);
    if (withAccumulators) {
      writeAccumulator(part, new CountedIds());
    }
    json.put('}');
  }

  private void writeMeasures(Totals totals) {
    for (int i = 0; i < measureNames.length; i++) {
      json.put(',').put(measureNames[i]).value(totals.printed(i));
    }
  }

  /**
   * What the printed values do not already say, such as an average's sum and divisor, and the ids.
   */
  private void writeAccumulator(Totals totals, CountedIds ids) {
    boolean isOpen = false;
    for (int i = 0; i < measureNames.length; i++) {
      isOpen = writeList(isOpen, measureNames[i], totals.state(i), JsonText::value);
    }
    isOpen = writeList(isOpen, IDS, ids.names(), JsonText::text);
    if (ids.size() > 0) {
      json.put(DIGESTS).text(ids.encodedDigests());
    }
    if (isOpen) {
      json.put('}');
    }
  }

  /** Returns whether the accumulator's object has been opened. */
  private <T> boolean writeList(
      boolean isOpen, byte[] name, List<T> items, BiConsumer<JsonText, T> write) {
    if (items.isEmpty()) {
      return isOpen;
    }
    (isOpen ? json.put(',') : json.put(ACCUMULATOR).put('{')).put(name);
    for (int i = 0; i < items.size(); i++) {
      write.accept(json.put(i == 0 ? '[' : ','), items.get(i));
    }
    json.put(']');
    return true;
  }

  /** In UTC, unless there is a zone. */
  private void writeTime(long millis) {
    if (zone == null) {
      json.time(millis);
    } else {
      json.text(text(Instant.ofEpochMilli(millis)));
    }
  }

  private String text(Instant time) {
    return zone == null
        ? time.toString()
        : DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time.atZone(zone));
  }
}
