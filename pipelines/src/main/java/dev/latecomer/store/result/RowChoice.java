package dev.latecomer.store.result;

import dev.latecomer.columnar.Keys;
import dev.latecomer.row.Cell;
import dev.latecomer.store.audit.BriefAuditRecord;
import dev.latecomer.store.files.DataFile;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The rows or audit records that a command was asked for.
 *
 * @param from with {@code to}, bounds on a window's start
 * @param keys for some of the key's fields by their places, the values that are wanted
 */
public record RowChoice(long from, long to, Map<Integer, Set<String>> keys, int keyFields) {
  public static final RowChoice ALL = new RowChoice(Long.MIN_VALUE, Long.MAX_VALUE, Map.of(), 0);

  public boolean takesAll() {
    return keys.isEmpty() && from == ALL.from && to == ALL.to;
  }

  public boolean takesStart(long start) {
    return start >= from && start < to;
  }

  public boolean takesKey(String key) {
    if (keys.isEmpty()) {
      return true;
    }
    List<String> parts = Keys.split(key, keyFields);
    return keys.entrySet().stream()
        .allMatch(wanted -> wanted.getValue().contains(parts.get(wanted.getKey())));
  }

  public boolean takes(Cell row) {
    return takesStart(row.start()) && takesKey(row.key());
  }

  /** Whether a file may have a chosen line. */
  public boolean mayBeIn(DataFile file) {
    return file.windows().overlaps(from, to);
  }

  /**
   * A future record has no window, so its own time stands in. An unreadable one has no time and no
   * key.
   */
  public boolean takes(BriefAuditRecord record) {
    Instant time = record.windowStart() != null ? record.windowStart() : record.eventTime();
    return time == null ? takesAll() : takesStart(time.toEpochMilli()) && takesKey(record.key());
  }

  public RowChoice between(long start, long end) {
    return new RowChoice(start, end, keys, keyFields);
  }
}
