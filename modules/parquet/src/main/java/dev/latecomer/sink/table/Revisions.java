package dev.latecomer.sink.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.latecomer.row.Json;
import dev.latecomer.sink.Shape;
import dev.latecomer.sink.Unfit;
import dev.latecomer.store.Visitor;
import java.io.IOException;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says which of a table's rows are current. */
final class Revisions {
  /** A row's values, with what it is known by. It is equal only to itself. */
  final class Row {
    final @Nullable Object[] values;
    final @Nullable Instant time;

    /** Its JSON, if it has a count of 0. */
    final byte @Nullable [] withdrawal;

    final long bytes;
    final Identity identity;

    /** An audit record's is the time of its resolution. */
    final long revision;

    private Row(@Nullable Object[] values, byte @Nullable [] withdrawal) {
      this.values = values;
      this.withdrawal = withdrawal;
      time = (Instant) get(table.timeColumn());
      if (table.shape().isAudit()) {
        identity = new Identity(String.valueOf(get("id")), 0, 0);
        revision = millis("resolution_at", get("resolution_outcome") == null ? -1 : 0);
      } else {
        identity =
            new Identity(
                String.valueOf(get(Shape.KEY_ID)),
                millis("windowStart", 0),
                millis("windowEnd", 0));
        revision = get("revision") instanceof Long number ? number : 0;
      }
      long size = 0;
      for (Object value : values) {
        size += value instanceof String text ? 48 + text.length() : 24;
      }
      bytes = size;
    }

    /** A row that an earlier release sent gives way to the same revision with a commit. */
    boolean replaces(Row old) {
      return revision > old.revision
          || (revision == old.revision
              && old.get(Shape.COMMIT) == null
              && get(Shape.COMMIT) != null);
    }

    @Nullable YearMonth month() {
      return time == null ? null : YearMonth.from(time.atOffset(ZoneOffset.UTC));
    }

    /** Whether a file could hold another revision of it. */
    boolean mayBeIn(LakeTable.DataFile file) {
      LakeTable.Bounds times = file.bounds();
      return (time == null || file.month() == null || times == null)
          ? Objects.equals(file.month(), month())
          : !time.isBefore(times.least()) && !time.isAfter(times.greatest());
    }

    private long millis(String column, long otherwise) {
      return get(column) instanceof Instant at ? at.toEpochMilli() : otherwise;
    }

    private @Nullable Object get(String column) {
      return values[requireNonNull(places.get(column))];
    }
  }

  static final Comparator<Row> BY_TIME =
      Comparator.comparing((Row row) -> row.time, Comparator.nullsFirst(Comparator.naturalOrder()))
          .thenComparing(row -> row.identity.key());

  record Identity(String key, long start, long end) {}

  private final TableRows table;
  private final Map<String, Integer> places = new HashMap<>();

  Revisions(TableRows table) {
    this.table = table;
    table.shape().names().forEach(name -> places.put(name, places.size()));
  }

  Row of(JsonNode json) throws Unfit {
    boolean isWithdrawn = !table.shape().isAudit() && json.path("count").asLong(-1) == 0;
    return new Row(table.valuesOf(json), isWithdrawn ? Json.bytes(json) : null);
  }

  void read(String path, long size, Visitor<Row> rows) throws IOException {
    table.read(path, size, table.shape().names(), values -> rows.visit(new Row(values, null)));
  }

  /** The same, with no more of each row than its identity, its revision and its commit. */
  void skim(LakeTable.DataFile file, Visitor<Row> rows) throws IOException {
    List<String> columns =
        table.shape().isAudit()
            ? List.of("id", "resolution_at", "resolution_outcome", Shape.COMMIT)
            : List.of(Shape.KEY_ID, "windowStart", "windowEnd", "revision", Shape.COMMIT);
    table.read(file.path(), file.size(), columns, values -> rows.visit(new Row(values, null)));
  }

  /** Those that no higher revision replaces. Of equals, the first stays. */
  Set<Row> current(Iterable<Row> rows) {
    Map<Identity, Row> newest = new HashMap<>();
    for (Row row : rows) {
      newest.merge(row.identity, row, (first, next) -> next.replaces(first) ? next : first);
    }
    return new HashSet<>(newest.values());
  }
}
