package dev.latecomer.row;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.latecomer.aggregate.Timing;
import dev.latecomer.columnar.Keys;
import dev.latecomer.config.Columns;
import dev.latecomer.measure.CountedIds;
import dev.latecomer.measure.Measure;
import dev.latecomer.measure.Totals;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads result rows, whose fields depend on the job's columns. Not thread-safe. */
public final class ResultReader {
  private static final int REMEMBERED_TIMES = 4096;

  private static final ObjectReader WAITING =
      Json.MAPPER
          .readerForListOf(WaitingEvent.class)
          .without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  private final Columns columns;
  private final List<String> names;

  // Many rows share each window, and java.time is slow to parse.
  private final Map<String, Long> parsed = new HashMap<>();

  public ResultReader(Columns columns) {
    this.columns = columns;
    this.names = columns.aggregates().stream().map(Measure::column).toList();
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
    } catch (IllegalArgumentException
        | IndexOutOfBoundsException
        | ArithmeticException
        | ClassCastException e) {
      throw new JsonParseException("it is not a result row of this job");
    }
  }

  /** Reads a line of a snapshot. */
  public OpenWindow readOpen(byte[] line) throws IOException {
    try (JsonParser json = Json.MAPPER.createParser(line)) {
      json.nextToken();
      String source = "";
      String key = null;
      Long start = null;
      Long end = null;
      Totals onTime = null;
      Totals late = null;
      CountedIds ids = new CountedIds();
      Totals now = null;
      long lateCount = 0;
      Timing timing = Timing.ON_TIME;
      long revision = 0;
      List<WaitingEvent> waiting = List.of();
      for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
        json.nextToken();
        switch (name) {
          case "source" -> source = json.getText();
          case "key" -> key = readKey(json);
          case "windowStart" -> start = parse(json);
          case "windowEnd" -> end = parse(json);
          case "onTime" -> onTime = readPart(json);
          case "late" -> late = readPart(json);
          case "ids" -> {
            while (json.nextToken() != JsonToken.END_ARRAY) {
              ids.add(json.getText(), CountedIds.UNKNOWN);
            }
          }
          case "digests" -> ids.restoreDigests(json.getText());
          case "now" -> now = readPart(json);
          case "lateCount" -> lateCount = json.getLongValue();
          case "timing" -> timing = Timing.valueOf(json.getText());
          case "revision" -> revision = json.getLongValue();
          case "waiting" -> waiting = WAITING.readValue(json);
          default -> json.skipChildren();
        }
      }
      if (key == null
          || start == null
          || end == null
          || onTime == null
          || late == null
          || !onTime.canBeMerged()
          || !late.canBeMerged()) {
        throw new JsonParseException(json, "it is not an open window");
      }
      return new OpenWindow(
          source,
          key,
          start,
          end,
          onTime,
          late,
          ids,
          waiting,
          now == null ? null : new OpenWindow.Amended(now, lateCount, timing, revision));
    } catch (IllegalArgumentException
        | IndexOutOfBoundsException
        | ArithmeticException
        | ClassCastException e) {
      throw new JsonParseException("it is not an open window of this job");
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
