package dev.latecomer.row;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.latecomer.aggregate.Timing;
import dev.latecomer.columnar.Keys;
import dev.latecomer.config.Columns;
import dev.latecomer.measure.Measure;
import dev.latecomer.measure.Totals;
import dev.latecomer.time.TimeRules;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** Writes and reads result rows, whose fields depend on the job's columns. Not thread-safe. */
public final class ResultJson {
  private static final int REMEMBERED_TIMES = 4096;

  // Names are encoded once, because a job writes millions of rows.
  private static final SerializedString KEY = new SerializedString("key");
  private static final SerializedString WINDOW_START = new SerializedString("windowStart");
  private static final SerializedString WINDOW_END = new SerializedString("windowEnd");
  private static final SerializedString COUNT = new SerializedString("count");
  private static final SerializedString LATE_COUNT = new SerializedString("lateCount");
  private static final SerializedString TIMING = new SerializedString("timing");
  private static final SerializedString FINAL = new SerializedString("final");
  private static final SerializedString FINAL_AT = new SerializedString("finalAt");
  private static final SerializedString REVISION = new SerializedString("revision");
  private static final SerializedString ON_TIME = new SerializedString("onTime");
  private static final SerializedString PREVIOUS = new SerializedString("previous");

  private final List<SerializedString> keyNames;
  private final List<SerializedString> aggregateNames;

  private final Columns columns;
  private final List<String> names;

  // Many rows share each window, and java.time is slow to format and to parse.
  private final Map<Long, SerializedString> formatted = new HashMap<>();
  private final Map<String, Long> parsed = new HashMap<>();

  public ResultJson(Columns columns) {
    this.columns = columns;
    this.names = columns.aggregates().stream().map(Measure::column).toList();
    this.keyNames = columns.keyFields().stream().map(SerializedString::new).toList();
    this.aggregateNames = names.stream().map(SerializedString::new).toList();
  }

  /** The row as it is stored: with its accumulators, if it is final. */
  public void writeStored(ResultRow row, JsonGenerator json) throws IOException {
    json.writeStartObject();
    writeFields(row, row.isFinal(), json);
    json.writeEndObject();
  }

  /** The row as the commands print it, and as sinks get it. */
  public byte[] printed(ResultRow row, OptionalLong pendingCount) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(400);
    try (JsonGenerator json = Json.generator(bytes)) {
      json.writeStartObject();
      writeFields(row, false, json);
      if (pendingCount.isPresent()) {
        json.writeNumberField("pendingCount", pendingCount.getAsLong());
      }
      json.writeEndObject();
    }
    return bytes.toByteArray();
  }

  public byte[] stored(ResultRow row) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = Json.generator(bytes)) {
      writeStored(row, json);
    }
    return bytes.toByteArray();
  }

  private void writeFields(ResultRow row, boolean withAccumulators, JsonGenerator json)
      throws IOException {
    if (!row.source().isEmpty()) {
      json.writeStringField("source", row.source());
    }
    name(KEY, json).writeStartObject();
    List<String> parts = Keys.split(row.key(), keyNames.size());
    for (int i = 0; i < parts.size(); i++) {
      name(keyNames.get(i), json).writeString(parts.get(i));
    }
    json.writeEndObject();
    name(WINDOW_START, json).writeString(format(row.start()));
    name(WINDOW_END, json).writeString(format(row.end()));
    name(COUNT, json).writeNumber(row.totals().count());
    name(LATE_COUNT, json).writeNumber(row.lateCount());
    writeAggregates(row.totals(), json);
    name(TIMING, json).writeString(row.timing().name());
    name(FINAL, json).writeBoolean(row.isFinal());
    if (row.finalAt() == TimeRules.END_OF_TIME) {
      name(FINAL_AT, json).writeNull();
    } else {
      name(FINAL_AT, json).writeString(format(row.finalAt()));
    }
    name(REVISION, json).writeNumber(row.revision());
    if (row.onTime() != null) {
      writePart(ON_TIME, row.onTime(), withAccumulators, json);
    }
    if (row.restatement() != null) {
      writePart(PREVIOUS, row.restatement().previous(), withAccumulators, json);
      json.writeStringField("reconciledAt", row.restatement().at().toString());
    }
    if (withAccumulators) {
      writeAccumulator(row.totals(), row.totals().ids(), json);
    }
  }

  private static JsonGenerator name(SerializedString name, JsonGenerator json) throws IOException {
    json.writeFieldName(name);
    return json;
  }

  private void writePart(
      SerializedString name, Totals part, boolean withAccumulators, JsonGenerator json)
      throws IOException {
    name(name, json).writeStartObject();
    name(COUNT, json).writeNumber(part.count());
    writeAggregates(part, json);
    if (withAccumulators) {
      writeAccumulator(part, List.of(), json);
    }
    json.writeEndObject();
  }

  private void writeAggregates(Totals totals, JsonGenerator json) throws IOException {
    for (int i = 0; i < names.size(); i++) {
      name(aggregateNames.get(i), json).writeNumber(totals.printed(i));
    }
  }

  /** What the printed values do not already say: each average's sum and divisor, and the ids. */
  private void writeAccumulator(Totals totals, List<String> ids, JsonGenerator json)
      throws IOException {
    boolean hasState = !ids.isEmpty();
    for (int i = 0; i < names.size() && !hasState; i++) {
      hasState = !totals.state(i).isEmpty();
    }
    if (!hasState) {
      return;
    }
    json.writeObjectFieldStart("accumulator");
    for (int i = 0; i < names.size(); i++) {
      List<BigDecimal> state = totals.state(i);
      if (!state.isEmpty()) {
        json.writeObjectField(names.get(i), state);
      }
    }
    if (!ids.isEmpty()) {
      json.writeObjectField("ids", ids);
    }
    json.writeEndObject();
  }

  /** Reads only the key, the window and the counts, which come first in a stored row. */
  public ResultRow readCounts(byte[] line) throws IOException {
    return read(line, true);
  }

  public ResultRow read(byte[] line) throws IOException {
    return read(line, false);
  }

  private ResultRow read(byte[] line, boolean countsOnly) throws IOException {
    try (JsonParser json = Json.MAPPER.createParser(line)) {
      json.nextToken();
      String source = "";
      String key = null;
      Long start = null;
      Long end = null;
      StoredTotals totals = new StoredTotals(columns.aggregates(), names);
      long lateCount = 0;
      Timing timing = null;
      boolean isFinal = false;
      long finalAt = TimeRules.END_OF_TIME;
      long revision = 0;
      Totals onTime = null;
      Totals previous = null;
      Instant reconciledAt = null;
      for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
        JsonToken token = json.nextToken();
        switch (name) {
          case "source" -> source = json.getText();
          case "key" -> key = readKey(json);
          case "windowStart" -> start = parse(json);
          case "windowEnd" -> end = parse(json);
          case "lateCount" -> lateCount = json.getLongValue();
          case "timing" -> timing = Timing.valueOf(json.getText());
          case "final" -> isFinal = json.getBooleanValue();
          case "finalAt" -> finalAt = token == JsonToken.VALUE_NULL ? finalAt : parse(json);
          case "revision" -> revision = json.getLongValue();
          case "onTime" -> onTime = readPart(json);
          case "previous" -> previous = readPart(json);
          case "reconciledAt" -> reconciledAt = Json.time(json);
          default -> totals.read(name, json);
        }
        if (countsOnly
            && name.equals("lateCount")
            && totals.hasCount()
            && key != null
            && start != null
            && end != null
            && line[line.length - 1] == '}') {
          timing = Timing.ON_TIME;
          break;
        }
      }
      if (key == null || start == null || end == null || timing == null) {
        throw new JsonParseException(json, "it is not a result row");
      }
      return new ResultRow(
          source,
          key,
          start,
          end,
          totals.restored(),
          lateCount,
          timing,
          isFinal,
          finalAt,
          revision,
          onTime,
          previous == null || reconciledAt == null
              ? null
              : new ResultRow.Restatement(previous, reconciledAt));
    } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException e) {
      throw new JsonParseException("it is not a result row of this job");
    }
  }

  private String readKey(JsonParser json) throws IOException {
    String[] parts = new String[columns.keyFields().size()];
    Arrays.fill(parts, "");
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      json.nextToken();
      parts[columns.keyFields().indexOf(name)] = json.getText();
    }
    return Keys.join(Arrays.asList(parts));
  }

  private Totals readPart(JsonParser json) throws IOException {
    StoredTotals part = new StoredTotals(columns.aggregates(), names);
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      json.nextToken();
      part.read(name, json);
    }
    return part.restored();
  }

  private SerializedString format(long millis) {
    if (formatted.size() > REMEMBERED_TIMES) {
      formatted.clear();
    }
    return formatted.computeIfAbsent(
        millis, time -> new SerializedString(Instant.ofEpochMilli(time).toString()));
  }

  private long parse(JsonParser json) throws IOException {
    if (parsed.size() > REMEMBERED_TIMES) {
      parsed.clear();
    }
    Long millis = parsed.get(json.getText());
    if (millis == null) {
      millis = Json.time(json).toEpochMilli();
      parsed.put(json.getText(), millis);
    }
    return millis;
  }
}
