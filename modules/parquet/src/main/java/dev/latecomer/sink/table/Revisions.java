package dev.latecomer.sink.table;

import static java.util.Objects.requireNonNull;

import dev.latecomer.sink.Shape;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.Collections;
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
  static final class Row {
    final @Nullable Object[] values;
    final @Nullable Instant time;
    final boolean isWithdrawn;
    final long bytes;
    private final String key;
    private final long start;
    private final long end;
    private final long revision;

    private Row(
        @Nullable Object[] values,
        @Nullable Instant time,
        boolean isWithdrawn,
        String key,
        long start,
        long end,
        long revision) {
      this.values = values;
      this.time = time;
      this.isWithdrawn = isWithdrawn;
      this.key = key;
      this.start = start;
      this.end = end;
      this.revision = revision;
      long size = 0;
      for (Object value : values) {
        size += value instanceof String text ? 48 + text.length() : 24;
      }
      this.bytes = size;
    }

    @Nullable YearMonth month() {
      return time == null ? null : YearMonth.from(time.atOffset(ZoneOffset.UTC));
    }
  }

  static final Comparator<Row> BY_TIME =
      Comparator.comparing((Row row) -> row.time, Comparator.nullsFirst(Comparator.naturalOrder()))
          .thenComparing(row -> row.key);

  private static final Comparator<Row> WHOLES_FIRST =
      Comparator.comparing((Row row) -> row.key)
          .thenComparingLong(row -> row.start)
          .thenComparingLong(row -> -row.end)
          .thenComparingLong(row -> -row.revision);

  private final TableRows table;
  private final Map<String, Integer> places = new HashMap<>();

  Revisions(TableRows table) {
    this.table = table;
    table.names().forEach(name -> places.put(name, places.size()));
  }

  /** An audit record's revision is the time of its resolution. */
  Row of(@Nullable Object[] values) {
    Instant time = (Instant) get(values, table.timeColumn());
    if (table.shape().isAudit()) {
      long resolved =
          get(values, "resolution_at") instanceof Instant at
              ? at.toEpochMilli()
              : get(values, "resolution_outcome") == null ? -1 : 0;
      return new Row(values, time, false, String.valueOf(get(values, "id")), 0, 0, resolved);
    }
    return new Row(
        values,
        time,
        Objects.equals(get(values, "count"), 0L),
        String.valueOf(get(values, Shape.KEY_ID)),
        time == null ? 0 : time.toEpochMilli(),
        get(values, "windowEnd") instanceof Instant end ? end.toEpochMilli() : 0,
        get(values, "revision") instanceof Long revision ? revision : 0);
  }

  /**
   * Those that no other replaces, by a higher revision or as the session that they are part of. Of
   * equals, the first in the list stays.
   */
  Set<Row> current(List<Row> rows) {
    Set<Row> current = new HashSet<>();
    Row whole = null;
    for (Row row : rows.stream().sorted(WHOLES_FIRST).toList()) {
      boolean isInside =
          whole != null
              && whole.key.equals(row.key)
              && (table.shape().hasSessions()
                  ? row.end <= whole.end
                  : row.start == whole.start && row.end == whole.end);
      if (!isInside || row.revision > requireNonNull(whole).revision) {
        current.add(row);
        whole = isInside ? whole : row;
      }
    }
    return current;
  }

  /** Whether a file could hold a row that replaces this one, or that this one replaces. */
  boolean mayMeet(Row row, LakeTable.DataFile file) {
    if (row.time == null || file.month() == null) {
      return row.time == null && file.month() == null;
    }
    LakeTable.Bounds starts = file.bounds().get(table.timeColumn());
    LakeTable.Bounds ends = file.bounds().get(table.reachColumn());
    if (starts == null || ends == null) {
      return table.shape().hasSessions() || file.month().equals(row.month());
    }
    return !row.time.isAfter(ends.greatest())
        && (table.shape().hasSessions() ? row.end : row.time.toEpochMilli())
            >= starts.least().toEpochMilli();
  }

  Map<String, LakeTable.Bounds> boundsOf(List<Row> rows) {
    Map<String, LakeTable.Bounds> bounds = new HashMap<>();
    for (String column : table.boundedColumns()) {
      List<Instant> times =
          rows.stream()
              .map(row -> (Instant) get(row.values, column))
              .filter(Objects::nonNull)
              .toList();
      if (!times.isEmpty()) {
        bounds.put(column, new LakeTable.Bounds(Collections.min(times), Collections.max(times)));
      }
    }
    return bounds;
  }

  private @Nullable Object get(@Nullable Object[] values, String column) {
    return values[requireNonNull(places.get(column))];
  }
}
