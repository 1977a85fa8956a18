package dev.latecomer.row;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonParseException;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.Bytes;
import dev.latecomer.columnar.Dictionary;
import dev.latecomer.format.value.TimeFormat;
import dev.latecomer.format.value.TimeParser;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds some members of a stored line without a parser, which is ten times as fast. A line that is
 * not as compact as the job writes it goes through Jackson first, which alone says what is wrong
 * with one. Not thread-safe.
 */
public final class JsonMembers {
  private static final int DECLINED = -1;

  private final List<String> names;
  private final Dictionary codes = new Dictionary();
  private final int[] starts;
  private final int[] ends;

  private final TimeParser times = new TimeFormat("iso", false, false).parser(ZoneOffset.UTC);
  private byte[] bytes = {};

  /** A member is known by the place of its name here. */
  public JsonMembers(List<String> names) {
    this.names = names;
    this.starts = new int[names.size()];
    this.ends = new int[names.size()];
    names.stream().map(Json::bytes).forEach(quoted -> codes.codeOf(quoted, 0, quoted.length));
  }

  public void scan(byte[] line) throws IOException {
    scanThrough(line, Integer.MAX_VALUE);
  }

  /** Stops after this member, if the line ends as an object does. */
  public void scanThrough(byte[] line, int last) throws IOException {
    if (!scan(line, 0, line.length, last)) {
      byte[] compact = Json.bytes(Json.MAPPER.readTree(line));
      if (!scan(compact, 0, compact.length, last)) {
        throw new JsonParseException("it is not a JSON object");
      }
    }
  }

  /** Scans an object that is a member of another. */
  public void scanInside(JsonMembers outer, int member) throws IOException {
    if (!scan(outer.bytes, outer.start(member), outer.ends[member], Integer.MAX_VALUE)) {
      throw outer.wrong(member);
    }
  }

  /** Whether it is there, and not null. */
  public boolean has(int member) {
    return ends[member] > 0 && bytes[starts[member]] != 'n';
  }

  public long number(int member) throws IOException {
    int start = start(member);
    long value = ends[member] - start <= 16 ? Bytes.digits(bytes, start, ends[member]) : -1;
    return value >= 0
        ? value
        : Json.MAPPER.readValue(bytes, start, ends[member] - start, long.class);
  }

  /** Null if it is missing or null. */
  public @Nullable BigDecimal decimal(int member) throws IOException {
    try {
      return has(member)
          ? new BigDecimal(
              new String(bytes, starts[member], ends[member] - starts[member], ISO_8859_1))
          : null;
    } catch (NumberFormatException e) {
      throw wrong(member);
    }
  }

  public String text(int member) throws IOException {
    int start = start(member);
    int end = ends[member];
    return bytes[start] == '"' && Bytes.plainTextEnd(bytes, start + 1, end) == end - 1
        ? new String(bytes, start + 1, end - start - 2, ISO_8859_1)
        : Json.MAPPER.readValue(bytes, start, end - start, String.class);
  }

  /** In epoch milliseconds. */
  public long time(int member) throws IOException {
    int start = start(member);
    long usual = times.parseUsual(bytes, start + 1, Math.max(start + 1, ends[member] - 1));
    return usual != TimeParser.UNUSUAL
        ? usual
        : Json.MAPPER.readValue(bytes, start, ends[member] - start, Instant.class).toEpochMilli();
  }

  /** Adds the member's JSON, if it is there. */
  public void copy(int member, ByteWriter out) {
    out.put(bytes, starts[member], Math.max(starts[member], ends[member]));
  }

  public JsonParseException wrong(int member) {
    return new JsonParseException(names.get(member) + " is missing or of the wrong kind");
  }

  private int start(int member) throws IOException {
    if (!has(member)) {
      throw wrong(member);
    }
    return starts[member];
  }

  private boolean scan(byte[] line, int from, int to, int last) {
    bytes = line;
    Arrays.fill(starts, 0);
    Arrays.fill(ends, 0);
    if (to - from < 2 || line[from] != '{' || line[to - 1] != '}') {
      return false;
    }
    for (int at = from + 1; at < to - 1; ) {
      int colon = line[at] == '"' ? afterString(at, to) : DECLINED;
      int end =
          colon == DECLINED || colon == to || line[colon] != ':'
              ? DECLINED
              : afterValue(colon + 1, to - 1);
      if (end == DECLINED || (end < to - 1 && line[end] != ',')) {
        return false;
      }
      int member = codes.find(line, at, colon);
      if (member >= 0) {
        starts[member] = colon + 1;
        ends[member] = end;
      }
      if (member == last) {
        break;
      }
      at = end + 1;
    }
    return true;
  }

  private int afterString(int quote, int limit) {
    int at = Bytes.plainTextEnd(bytes, quote + 1, limit);
    while (at < limit && bytes[at] != '"') {
      if (bytes[at] >= 0 && bytes[at] < ' ') {
        return DECLINED;
      }
      at = Bytes.plainTextEnd(bytes, at + (bytes[at] == '\\' ? 2 : 1), limit);
    }
    return at < limit ? at + 1 : DECLINED;
  }

  private int afterValue(int from, int limit) {
    int depth = 0;
    int at = from;
    while (at < limit && (depth > 0 || bytes[at] != ',')) {
      byte next = bytes[at];
      depth += next == '{' || next == '[' ? 1 : next == '}' || next == ']' ? -1 : 0;
      at = next == '"' ? afterString(at, limit) : next <= ' ' || depth < 0 ? DECLINED : at + 1;
      if (at == DECLINED) {
        return DECLINED;
      }
    }
    return depth == 0 && at > from ? at : DECLINED;
  }
}
