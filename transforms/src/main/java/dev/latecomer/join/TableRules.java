package dev.latecomer.join;

import dev.latecomer.time.TimeRules;
import java.io.Serializable;
import java.util.Map;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/** When the rows of a key hold, given in a map by their times. */
record TableRules(@Nullable Long validFor, boolean hasTimes, boolean hasDeletions)
    implements Serializable {

  long startOf(Change row) {
    return hasTimes ? row.time() : TimeRules.START_OF_TIME;
  }

  @Nullable String rowAt(long time, NavigableMap<Long, String> rows) {
    Map.Entry<Long, String> row = rows.floorEntry(time);
    return row != null && time < validUntil(row.getKey()) ? row.getValue() : null;
  }

  /** Where a row with this start stops holding, as the rows stand. */
  long endOf(long start, NavigableMap<Long, String> rows) {
    Long next = rows.higherKey(start);
    return next == null ? validUntil(start) : Math.min(next, validUntil(start));
  }

  /** The furthest that it can ever hold: it holds again if the next row is deleted. */
  long reachOf(long start, NavigableMap<Long, String> rows) {
    return hasDeletions ? validUntil(start) : endOf(start, rows);
  }

  private long validUntil(long start) {
    return validFor == null ? Long.MAX_VALUE : TimeRules.plus(start, validFor);
  }
}
