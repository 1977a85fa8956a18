package dev.latecomer.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.latecomer.config.Columns;
import dev.latecomer.config.JobSpec;
import dev.latecomer.measure.Measure;
import dev.latecomer.problem.UserError;
import java.io.Serializable;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a sink's table, and where in a row's JSON each value is.
 *
 * @param isDerived whether its rows are worked out from the folder's, as roll-ups and adjustments
 *     are. The revision of such a row is the commit that it was worked out from
 */
@Internal
public record Shape(Kind kind, List<Column> columns, boolean isDerived) implements Serializable {
  /** The identity of a result's source and key, whatever a database makes of their characters. */
  public static final String KEY_ID = "keyId";

  public static final String COMMIT = "commit";
  public static final String WRITTEN_AT = "writtenAt";
  static final String WINDOW_DATE = "windowDate";

  /** What a job adds to each row that it sends. The tables of earlier releases lack them. */
  static final List<Column> STAMPS =
      List.of(
          new Column(COMMIT, Type.INTEGER, List.of(COMMIT)),
          new Column(WRITTEN_AT, Type.TIME, List.of(WRITTEN_AT)),
          new Column(WINDOW_DATE, Type.DATE, List.of(WINDOW_DATE)));

  private static final Set<String> KEY_MEMBERS = Set.of("key", "cause", "after");
  private static final int LONGEST_NAME = 50;
  public static final Instant FIRST_TIME = Instant.parse("0001-01-01T00:00:00Z");
  public static final Instant LAST_TIME = Instant.parse("9999-12-31T23:59:59.999999Z");

  /** What a table's rows are. */
  public enum Kind {
    RESULTS,
    AUDIT,
    LATE,
    ADJUSTMENTS;

    /** The word for it in the names of tables and keys. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The types that tables need. */
  public enum Type {
    TEXT,
    TIME,
    DATE,
    INTEGER,
    DECIMAL,
    BOOLEAN
  }

  /** A column. */
  public record Column(String name, Type type, List<String> path) implements Serializable {
    /** Whether it tells a row from the others of its source and window. */
    public boolean isKey() {
      return KEY_MEMBERS.contains(path.get(0));
    }

    /** The value as text, or null. */
    public @Nullable String in(JsonNode row) {
      if (name.equals(KEY_ID)) {
        return keyIdOf(row);
      }
      JsonNode value = row;
      for (String step : path) {
        value = value.path(step);
      }
      return value.isNull() || value.isMissingNode()
          ? null
          : value.isNumber() ? value.decimalValue().toPlainString() : value.asText();
    }
  }

  static String keyIdOf(JsonNode row) {
    String adjustment = row.has("cause") ? row.path("cause").toString() + row.path("after") : "";
    return UUID.nameUUIDFromBytes(
            (row.path("source").asText() + row.path("key") + adjustment).getBytes(UTF_8))
        .toString();
  }

  public static Shape of(Kind kind, JobSpec job) {
    return of(kind, job.columns());
  }

  public static Shape of(Kind kind, Columns job) {
    return switch (kind) {
      case RESULTS -> ofResults(job);
      case AUDIT, LATE -> ofRecords(kind, job);
      case ADJUSTMENTS -> ofAdjustments(job);
    };
  }

  private static Shape ofAdjustments(Columns job) {
    List<Column> columns = new ArrayList<>();
    add(columns, Type.TEXT, KEY_ID, "source");
    addKeys(columns, job);
    add(columns, Type.TEXT, "cause", "after", "postedIn");
    add(columns, Type.TIME, "windowStart", "windowEnd");
    add(columns, Type.INTEGER, "count", "revision", "difference/count");
    job.sums().forEach(sum -> add(columns, Type.DECIMAL, List.of("difference", sum.column())));
    return new Shape(Kind.ADJUSTMENTS, columns, true);
  }

  /** The same, with the columns that a job adds. */
  public Shape stamped() {
    return new Shape(
        kind, Stream.concat(columns.stream(), STAMPS.stream()).distinct().toList(), isDerived);
  }

  /** Those of the columns that a job adds which a table lacks. */
  public List<Column> stampsMissingFrom(Collection<String> names) {
    return columns.stream()
        .filter(column -> STAMPS.contains(column) && !names.contains(column.name()))
        .toList();
  }

  /** The same, less those. */
  public Shape fittedTo(Collection<String> names) {
    List<Column> missing = stampsMissingFrom(names);
    return new Shape(
        kind, columns.stream().filter(column -> !missing.contains(column)).toList(), isDerived);
  }

  private static Shape ofResults(Columns job) {
    List<Column> columns = new ArrayList<>();
    add(columns, Type.TEXT, KEY_ID, "source");
    addKeys(columns, job);
    add(columns, Type.TIME, "windowStart", "windowEnd", "finalAt", "reconciledAt");
    add(columns, Type.INTEGER, "count", "lateCount", "revision", "onTime/count", "previous/count");
    add(columns, Type.TEXT, "timing");
    add(columns, Type.BOOLEAN, "final");
    for (Measure aggregate : job.aggregates()) {
      Stream.of(
              List.of(aggregate.column()),
              List.of("onTime", aggregate.column()),
              List.of("previous", aggregate.column()))
          .forEach(path -> add(columns, aggregate.printsText() ? Type.TEXT : Type.DECIMAL, path));
    }
    return new Shape(Kind.RESULTS, columns, false);
  }

  /** Whether its rows are shaped like audit records, as late records are too. */
  public boolean isAudit() {
    return kind == Kind.AUDIT || kind == Kind.LATE;
  }

  public List<String> names() {
    return columns.stream().map(Column::name).toList();
  }

  private static Shape ofRecords(Kind kind, Columns job) {
    List<Column> columns = new ArrayList<>();
    add(columns, Type.TEXT, "id", "reason", "source", "lane", "detail", "record", "recordBase64");
    add(columns, Type.TEXT, "resolution/outcome", "resolution/note");
    addKeys(columns, job);
    add(columns, Type.TIME, "eventTime", "windowStart", "windowEnd", "watermark", "resolution/at");
    add(columns, Type.INTEGER, "position", "missedByMs");
    add(columns, Type.BOOLEAN, "recordCut");
    return new Shape(kind, columns, false);
  }

  /** The row's values that are not null, by the names of their columns. */
  public Map<String, String> valuesIn(JsonNode row) {
    Map<String, String> values = new LinkedHashMap<>();
    columns.forEach(column -> values.compute(column.name(), (name, none) -> column.in(row)));
    return values;
  }

  /**
   * Refuses a table that lacks any column but those that a job adds, given its columns' types by
   * name and the type that each should have.
   */
  public void require(String table, Map<String, String> found, Function<Type, String> typeName) {
    String lacking =
        fittedTo(found.keySet()).columns.stream()
            .filter(column -> !typeName.apply(column.type()).equals(found.get(column.name())))
            .map(column -> column.name() + " " + typeName.apply(column.type()))
            .collect(Collectors.joining(", "));
    if (!lacking.isEmpty()) {
      throw new UserError(
          table + " needs these columns: " + lacking + "; add them, or name a new table");
    }
  }

  /** The value of a time column, for a sink that holds only the years of four digits. */
  public static Instant time(String column, String value) throws Unfit {
    return timeWithin(value, FIRST_TIME, LAST_TIME)
        .orElseThrow(() -> new Unfit(column + " is outside the years 1 to 9999"));
  }

  /** The value of a time column, unless it is no time or is outside these bounds. */
  public static Optional<Instant> timeWithin(String value, Instant first, Instant last) {
    try {
      return Optional.of(Instant.parse(value))
          .filter(time -> !time.isBefore(first) && !time.isAfter(last));
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }

  private static void addKeys(List<Column> columns, Columns job) {
    job.keyFields().forEach(field -> add(columns, Type.TEXT, List.of("key", field)));
  }

  private static void add(List<Column> columns, Type type, String... paths) {
    Stream.of(paths).forEach(path -> add(columns, type, List.of(path.split("/", -1))));
  }

  /**
   * A name from a user's data is cut down to letters, digits and _, and numbered if it is then
   * taken.
   */
  private static void add(List<Column> columns, Type type, List<String> path) {
    String plain = String.join("_", path).replaceAll("\\W", "_");
    String name = plain.substring(0, Math.min(plain.length(), LONGEST_NAME));
    columns.add(
        new Column(
            columns.stream().anyMatch(other -> other.name().equalsIgnoreCase(name))
                ? name + "_" + columns.size()
                : name,
            type,
            path));
  }
}
