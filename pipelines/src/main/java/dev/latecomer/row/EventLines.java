package dev.latecomer.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.latecomer.columnar.Bytes;
import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.Original;
import dev.latecomer.columnar.OriginalColumn;
import dev.latecomer.columnar.StampedBlock;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Writes some events of one lane as a line, and reads them back. An event is an array: its
 * sequence, position, time, stamp and clock, each as its difference from the last event's, and then
 * its key, id, version and values. The original may follow, and then an object of whatever is
 * unusual about it. Not thread-safe.
 */
public final class EventLines {
  private static final int NUMBERS = 5;
  private static final byte[] EVENTS = JsonText.member(",", "events");
  private static final byte[] NULL = "null".getBytes(UTF_8);

  /**
   * What a line's events share.
   *
   * @param from with {@code to}, the places in the lane that the line answers for
   * @param windows those that counted them late; none for sessions and for versions
   */
  public record Header(long laneRank, long from, long to, List<Span> windows) {}

  /** Takes an event, and how many of its windows it was too late for. */
  public interface Visitor {
    void visit(KeptEvent event, int missed) throws IOException;
  }

  /** Chooses events before they are built. */
  public interface Choice {
    boolean takes(long sequence, long time, String key, String id);
  }

  private record Unusual(
      @Nullable String lane,
      @Nullable Long tiebreak,
      @Nullable Integer missed,
      @Nullable Boolean withdraws,
      @Nullable String recordBase64) {}

  private static final ObjectReader HEADERS =
      Json.MAPPER.readerFor(Header.class).without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  private static final ObjectReader UNUSUAL =
      Json.MAPPER.readerFor(Unusual.class).without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private final JsonText json = new JsonText();
  private final long[] last = new long[NUMBERS];

  /** The rows are in their lane's order. */
  public byte[] write(
      Header header, StampedBlock block, int[] rows, IntUnaryOperator missed, boolean withRecords) {
    EventBlock events = block.events();
    OriginalColumn originals = events.originals();
    json.out.clear();
    json.put(JsonText.member("{", "of")).put(Json.bytes(header)).put(EVENTS).put('[');
    Arrays.fill(last, 0);
    String lane = null;
    for (int row : rows) {
      (lane == null ? json : json.put(',')).put('[');
      putDifference(0, block.sequence(row));
      putDifference(1, originals.position(row));
      putDifference(2, events.time(row));
      putDifference(3, block.watermark(row));
      putDifference(4, block.clock(row));
      putFields(events, row);
      String recordBase64 = withRecords ? putRecord(originals.get(row)) : null;
      boolean isNewLane = !originals.lane(row).equals(lane);
      lane = originals.lane(row);
      int tooLate = missed.applyAsInt(row);
      if (isNewLane
          || originals.tiebreak(row) != 0
          || tooLate > 0
          || events.withdraws(row)
          || recordBase64 != null) {
        json.put(',')
            .put(
                Json.bytes(
                    new Unusual(
                        isNewLane ? lane : null,
                        originals.tiebreak(row) == 0 ? null : originals.tiebreak(row),
                        tooLate == 0 ? null : tooLate,
                        events.withdraws(row) ? true : null,
                        recordBase64)));
      }
      json.put(']');
    }
    return json.put(']').put('}').out.toByteArray();
  }

  private void putDifference(int index, long value) {
    json.number(value - last[index]).put(',');
    last[index] = value;
  }

  private void putFields(EventBlock events, int row) {
    json.text(events.keys().texts(), events.keyCode(row)).put(',');
    (events.hasId(row) ? json.text(events.ids(), row) : json.put('"').put('"')).put(',');
    if (events.hasVersions()) {
      json.number(events.versions(), row);
    } else {
      json.put(NULL);
    }
    for (int field = 0; field < events.valueFields(); field++) {
      if (events.hasText(field, row)) {
        json.put(',').text(events.texts(field), row);
      } else {
        json.put(',').number(events.values(field), row);
      }
    }
  }

  /** Returns one that is not text, in Base64. */
  private @Nullable String putRecord(Original record) {
    if (Bytes.isAscii(record.buffer(), record.from(), record.to())
        || Arrays.equals(new String(record.bytes(), UTF_8).getBytes(UTF_8), record.bytes())) {
      json.put(',').text(record.buffer(), record.from(), record.to());
      return null;
    }
    return Base64.getEncoder().encodeToString(record.bytes());
  }

  public static Header header(byte[] line) throws IOException {
    try (JsonParser parser = Json.MAPPER.createParser(line)) {
      return header(parser);
    }
  }

  private static Header header(JsonParser parser) throws IOException {
    if (parser.nextToken() != JsonToken.START_OBJECT
        || !"of".equals(parser.nextFieldName())
        || parser.nextToken() != JsonToken.START_OBJECT) {
      throw new JsonParseException(parser, "it is not a line of events");
    }
    return HEADERS.readValue(parser);
  }

  /** The job has this many aggregated fields. */
  public static void read(byte[] line, int valueFields, Choice choice, Visitor visitor)
      throws IOException {
    try (JsonParser parser = Json.MAPPER.createParser(line)) {
      long laneRank = header(parser).laneRank();
      parser.nextFieldName();
      parser.nextToken();
      long[] numbers = new long[NUMBERS];
      String lane = "";
      while (parser.nextToken() == JsonToken.START_ARRAY) {
        for (int i = 0; i < NUMBERS; i++) {
          parser.nextToken();
          numbers[i] += parser.getLongValue();
        }
        String key = nextText(parser);
        String id = nextText(parser);
        boolean isTaken = choice.takes(numbers[0], numbers[2], key, id);
        BigDecimal version =
            parser.nextToken() == JsonToken.VALUE_NULL || !isTaken
                ? null
                : parser.getDecimalValue();
        List<@Nullable Object> values = new ArrayList<>(valueFields);
        for (int field = 0; field < valueFields; field++) {
          JsonToken token = parser.nextToken();
          values.add(
              token == JsonToken.VALUE_NULL || !isTaken
                  ? null
                  : token == JsonToken.VALUE_STRING ? parser.getText() : parser.getDecimalValue());
        }
        String record = null;
        Unusual unusual = new Unusual(null, null, null, null, null);
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          if (parser.currentToken() == JsonToken.START_OBJECT) {
            unusual = UNUSUAL.readValue(parser);
          } else if (isTaken) {
            record = Base64.getEncoder().encodeToString(parser.getText().getBytes(UTF_8));
          }
        }
        lane = Objects.requireNonNullElse(unusual.lane, lane);
        if (isTaken) {
          visitor.visit(
              new KeptEvent(
                  laneRank,
                  numbers[0],
                  Objects.requireNonNullElse(unusual.tiebreak, 0L),
                  numbers[4],
                  new Resolution.Addition(
                      key,
                      id,
                      values,
                      numbers[3],
                      numbers[2],
                      lane,
                      numbers[1],
                      version,
                      unusual.withdraws != null),
                  record == null ? unusual.recordBase64 : record),
              Objects.requireNonNullElse(unusual.missed, 0));
        }
      }
    }
  }

  private static String nextText(JsonParser parser) throws IOException {
    if (parser.nextToken() != JsonToken.VALUE_STRING) {
      throw new JsonParseException(parser, "an event lacks its key or its id");
    }
    return parser.getText();
  }
}
