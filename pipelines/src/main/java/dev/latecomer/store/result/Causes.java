package dev.latecomer.store.result;

import com.google.common.base.CharMatcher;
import dev.latecomer.columnar.Join;
import dev.latecomer.row.Cause;
import dev.latecomer.row.Difference;
import dev.latecomer.row.KeptEvent;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What moved one row: how far each cause did, and the first few rows of lookup tables that did. */
public final class Causes {
  private static final int MOST_NAMED = 3;

  /** Line 9 comes before line 10. */
  private static final Comparator<String> BY_PLACE =
      Comparator.<String, String>comparing(CharMatcher.inRange('0', '9')::trimTrailingFrom)
          .thenComparingInt(String::length)
          .thenComparing(Comparator.naturalOrder());

  /** It has one more than is named, if there are more. */
  private final TreeSet<String> tableRows = new TreeSet<>(BY_PLACE);

  private final Map<Cause, Difference> amounts = new EnumMap<>(Cause.class);

  /** The table's row that made an amendment, or the key for which a record has none. */
  public static @Nullable String lookupOf(KeptEvent record) {
    Join join = record.event().join();
    return join == null ? null : join.missing() != null ? join.missing() : join.row();
  }

  /** Takes an amendment that came into the row, or that took a record out of it. */
  public void add(KeptEvent amendment) {
    add(lookupOf(amendment));
  }

  private void add(@Nullable String tableRow) {
    if (tableRow != null && tableRows.add(tableRow) && tableRows.size() > MOST_NAMED + 1) {
      tableRows.pollLast();
    }
  }

  void add(Cause cause, Difference amount) {
    amounts.merge(cause, amount, Difference::plus);
  }

  Map<Cause, Difference> amounts() {
    return amounts;
  }

  public void addAll(Causes other) {
    other.tableRows.forEach(this::add);
    other.amounts.forEach(this::add);
  }

  /** The tables' rows in words, or null if none moved it. */
  public @Nullable String lookups() {
    return tableRows.isEmpty()
        ? null
        : tableRows.stream().limit(MOST_NAMED).collect(Collectors.joining(", "))
            + (tableRows.size() > MOST_NAMED ? " and more" : "");
  }
}
