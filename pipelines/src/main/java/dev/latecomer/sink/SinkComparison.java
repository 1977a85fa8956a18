package dev.latecomer.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.type.TypeReference;
import com.google.common.base.Ascii;
import com.google.common.primitives.Bytes;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Json;
import dev.latecomer.sort.SortKey;
import dev.latecomer.sort.SpillSorter;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Visitor;
import dev.latecomer.store.files.Lines;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/** Holds what a sink's reader sees against the folder's rows, in bounded memory. */
@Internal
public final class SinkComparison {
  /** A sink may cut a record's text, so only this much is compared. */
  private static final int RECORD_CHARS = 1000;

  /**
   * An open window's {@code finalAt} follows the job's settings, and the rest say how a value is
   * kept.
   */
  private static final Set<String> UNCOMPARED =
      Set.of(
          Shape.KEY_ID,
          "finalAt",
          "recordBase64",
          "recordCut",
          Shape.WRITTEN_AT,
          Shape.WINDOW_DATE);

  private static final List<JobSink.Standing> STANDINGS = List.of(JobSink.Standing.values());
  private static final TypeReference<Map<String, String>> VALUES = new TypeReference<>() {};

  /**
   * A row that differs.
   *
   * @param lacking the folder's row, if the sink need only be sent it
   * @param mayHaveExpired whether it is missing from a sink that lets such a row expire
   * @param isForeign whether the folder has nothing for its key and window, or for its id
   */
  public record Difference(
      String words, Optional<byte[]> lacking, boolean mayHaveExpired, boolean isForeign) {}

  /** All that the two sides have for one key and window, or for one id. */
  private static final class Pair {
    byte[] key = {};
    byte @Nullable [] stored;
    JobSink.Standing standing = JobSink.Standing.WITHDRAWN;
    @Nullable Map<String, String> held;
  }

  private final Shape shape;
  private final Optional<Duration> expiry;
  private final Visitor<Difference> visitor;
  private final Lines.Visitor unstamped;

  private long current;

  private SinkComparison(
      Shape shape,
      Optional<Duration> expiry,
      Visitor<Difference> visitor,
      Lines.Visitor unstamped) {
    this.unstamped = unstamped;
    this.shape = shape;
    this.expiry = expiry;
    this.visitor = visitor;
  }

  /** Returns the number of the folder's current rows, or nothing if the sink cannot be read. */
  public static OptionalLong of(
      JobSink sink, JobFolder folder, PipelineOptions options, Visitor<Difference> visitor)
      throws IOException {
    return of(sink, folder, options, visitor, row -> {});
  }

  /**
   * It also gives the folder's row for each that the sink has with no commit, unless the sink has
   * values that retention has taken from the folder.
   */
  static OptionalLong of(
      JobSink sink,
      JobFolder folder,
      PipelineOptions options,
      Visitor<Difference> visitor,
      Lines.Visitor unstamped)
      throws IOException {
    Destination contents = sink.open(options);
    SinkComparison comparison =
        new SinkComparison(sink.shape(), contents.expiry(), visitor, unstamped);
    try (SpillSorter both = new SpillSorter()) {
      // A value's first byte is the place of a stored row's standing, or -1 for one of the sink's.
      Visitor<Map<String, String>> held =
          row -> {
            if (comparison.isOfItsKind(row)) {
              Map<String, String> values = comparison.plain(row);
              both.add(comparison.keyOf(values), Bytes.concat(new byte[] {-1}, Json.bytes(values)));
            }
          };
      if (!contents.read(held)) {
        return OptionalLong.empty();
      }
      // Whatever the sink has been sent was committed before it was read.
      sink.readRows(
          folder.latest(),
          0,
          (row, standing) ->
              both.add(
                  comparison.keyOf(comparison.valuesOf(row)),
                  Bytes.concat(new byte[] {(byte) STANDINGS.indexOf(standing)}, row)));
      comparison.walk(both);
    }
    return OptionalLong.of(comparison.current);
  }

  /** Audit records and late ones may share a table. */
  private boolean isOfItsKind(Map<String, String> row) {
    return !row.containsKey("reason")
        || row.get("reason").equals("late") == (shape.kind() == Shape.Kind.LATE);
  }

  private void walk(SpillSorter both) throws IOException {
    Pair pair = new Pair();
    for (SpillSorter.Item item = both.next(); item != null; item = both.next()) {
      if (!Arrays.equals(item.key, pair.key)) {
        judge(pair);
        pair = new Pair();
        pair.key = item.key;
      }
      byte[] row = Arrays.copyOfRange(item.value, 1, item.value.length);
      if (item.value[0] >= 0) {
        pair.stored = row;
        pair.standing = STANDINGS.get(item.value[0]);
        current += pair.standing == JobSink.Standing.CURRENT ? 1 : 0;
      } else {
        Map<String, String> held = Json.MAPPER.readValue(row, VALUES);
        boolean wins =
            pair.held == null
                || (held.containsKey(Shape.COMMIT)
                    ? !isNewer(pair.held, held)
                    : isNewer(held, pair.held));
        pair.held = wins ? held : pair.held;
      }
    }
    judge(pair);
  }

  private void judge(Pair pair) throws IOException {
    Map<String, String> held = pair.held;
    if (held != null && "0".equals(held.get("count"))) {
      held = null;
    }
    if (pair.stored == null) {
      if (held != null) {
        String words = words(held, "is in the sink, and not in the folder");
        visitor.visit(new Difference(words, Optional.empty(), false, true));
      }
      return;
    }
    if (pair.standing == JobSink.Standing.REMOVED
        || (held == null && pair.standing == JobSink.Standing.WITHDRAWN)) {
      return;
    }
    Map<String, String> stored = valuesOf(pair.stored);
    Optional<byte[]> lacking =
        Optional.of(pair.stored)
            .filter(row -> pair.held == null || isNewer(stored, withoutOffset(pair.held)));
    if (held == null) {
      visitor.visit(
          new Difference(words(stored, "is missing"), lacking, mayHaveExpired(stored), false));
    } else {
      List<String> differing = differing(withoutOffset(held), stored);
      if (!differing.isEmpty()) {
        String fault = "has " + String.join(", and ", differing);
        visitor.visit(new Difference(words(stored, fault), lacking, false, false));
      } else if (!held.containsKey(Shape.COMMIT)
          && shape.names().stream().filter(held::containsKey).allMatch(stored::containsKey)) {
        unstamped.visit(pair.stored);
      }
    }
  }

  private boolean mayHaveExpired(Map<String, String> row) {
    return expiry.isPresent()
        && (shape.isAudit()
            || millis(row, "windowEnd") + expiry.get().toMillis() <= System.currentTimeMillis());
  }

  /** Retention may have taken some of a record's fields from the folder alone. */
  private List<String> differing(Map<String, String> held, Map<String, String> stored) {
    return shape.names().stream()
        .filter(
            name -> !name.equals(Shape.COMMIT) && !(shape.isDerived() && name.equals("revision")))
        .filter(name -> !shape.isAudit() || stored.containsKey(name) || name.startsWith("resol"))
        .filter(name -> !Objects.equals(held.get(name), stored.get(name)))
        .map(name -> name + " " + shown(held.get(name)) + " for " + shown(stored.get(name)))
        .toList();
  }

  private static String shown(@Nullable String value) {
    return value == null ? "nothing" : value.matches("[\\w.:-]{1,40}") ? value : Words.quote(value);
  }

  private String words(Map<String, String> row, String fault) {
    String name =
        shape.isAudit()
            ? "the record " + shown(row.get("id"))
            : "the row "
                + keyValues(row).stream()
                    .filter(value -> !value.isEmpty())
                    .map(value -> "of " + Words.quote(value) + " ")
                    .collect(Collectors.joining())
                + "from "
                + row.get("windowStart")
                + " to "
                + row.get("windowEnd");
    return Words.harmless(name + " " + fault);
  }

  private static boolean isNewer(Map<String, String> one, Map<String, String> other) {
    return Comparator.comparingLong(SinkComparison::revision)
            .thenComparingLong(row -> millis(row, "resolution_at"))
            .compare(one, other)
        > 0;
  }

  private static long revision(Map<String, String> row) {
    return Long.parseLong(row.getOrDefault("revision", "0"));
  }

  private static long millis(Map<String, String> row, String column) {
    return row.containsKey(column) ? Instant.parse(row.get(column)).toEpochMilli() : Long.MIN_VALUE;
  }

  private Map<String, String> withoutOffset(Map<String, String> row) {
    Map<String, String> own = new HashMap<>(row);
    own.put("revision", Long.toString(shape.isAudit() ? 0 : revision(row) % Owner.OFFSET_STEP));
    return own;
  }

  private List<String> keyValues(Map<String, String> row) {
    return shape.columns().stream()
        .filter(column -> column.name().equals("source") || column.isKey())
        .map(column -> row.getOrDefault(column.name(), ""))
        .toList();
  }

  private byte[] keyOf(Map<String, String> row) {
    SortKey key = new SortKey();
    if (shape.isAudit()) {
      return key.add(row.getOrDefault("id", "")).bytes();
    }
    keyValues(row).forEach(key::add);
    return key.add(millis(row, "windowStart")).add(millis(row, "windowEnd")).bytes();
  }

  private Map<String, String> valuesOf(byte[] row) throws IOException {
    return plain(shape.valuesIn(Json.MAPPER.readTree(row)));
  }

  /** The values in one spelling, whatever a sink's types have made of them. */
  private Map<String, String> plain(Map<String, String> row) {
    Map<String, String> plain = new HashMap<>(row);
    plain.keySet().removeAll(UNCOMPARED);
    plain.values().removeIf(String::isEmpty);
    for (Shape.Column column : shape.columns()) {
      plain.computeIfPresent(column.name(), (name, value) -> plain(column.type(), value));
    }
    return plain;
  }

  private String plain(Shape.Type type, String value) {
    return switch (type) {
      case TIME -> Instant.parse(value).toString();
      case INTEGER, DECIMAL -> new BigDecimal(value).stripTrailingZeros().toPlainString();
      case BOOLEAN, DATE -> value;
      case TEXT -> {
        String compared = shape.isAudit() ? Ascii.truncate(value, RECORD_CHARS, "") : value;
        yield new String(compared.getBytes(UTF_8), UTF_8).replace('\0', (char) 0xFFFD);
      }
    };
  }
}
