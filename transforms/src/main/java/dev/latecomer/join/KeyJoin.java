package dev.latecomer.join;

import dev.latecomer.join.Change.Kind;
import dev.latecomer.time.Stamped;
import dev.latecomer.time.TimeRules;
import dev.latecomer.timer.Timers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.jspecify.annotations.Nullable;

/**
 * Joins one key's events with its rows, a stamp at a time. What it gives out depends on the stamps
 * alone, and not on when it is told to forget.
 */
final class KeyJoin {
  /** The user's function and the outputs, over encoded values. */
  interface Outlet {
    /** Null if an event with no row is not counted. */
    @Nullable String join(String event, @Nullable String row);

    /** An event's new value, the removal of its old one, or both. */
    void amend(List<Change> changes, long stamp);

    void unmatched(Stamped<String> event, long stamp);

    void neverMatched(Stamped<String> event, IntervalWindow window);

    void tooLateRow(Stamped<String> row);
  }

  private final String key;
  private final TableRules table;
  private final Expiries expiries;
  private final KeyState state;
  private final OpenEvents events;
  private final Outlet out;

  KeyJoin(
      String key,
      TableRules table,
      Expiries expiries,
      KeyState state,
      OpenEvents events,
      Outlet out) {
    this.key = key;
    this.table = table;
    this.expiries = expiries;
    this.state = state;
    this.events = events;
    this.out = out;
  }

  /**
   * Takes all the changes with one stamp, in turn. The rows go first, and each event is amended at
   * most once, so the stamp can number its versions.
   */
  void take(long stamp, List<Change> changes) {
    SortedSet<Long> changedRows = new TreeSet<>();
    Map<String, OpenEvent> removed = new HashMap<>();
    for (Change change : changes) {
      if (change.kind() == Kind.REMOVAL) {
        OpenEvent old = events.remove(change.time(), change.id());
        if (old != null) {
          tellNeverMatched(old, stamp);
          removed.put(old.id(), old);
        }
      } else if (change.kind() != Kind.EVENT) {
        changeRow(change);
        changedRows.add(table.startOf(change));
      }
    }
    for (long start : changedRows) {
      for (OpenEvent event : events.between(start, table.endOf(start, state.rows))) {
        if (expiries.last(event.time()) > stamp) {
          join(event, stamp);
        }
      }
    }
    for (Change change : changes) {
      if (change.kind() == Kind.EVENT) {
        admit(change, removed.remove(change.id()));
      }
    }
    removed.values().forEach(old -> amend(old, null, stamp));
  }

  /**
   * Lets go of what nothing with this stamp or a later one can need. Returns the watermark at which
   * to do so again. Events stay up to {@code slack} longer, so that they are seldom read.
   */
  long forget(long watermark, long slack) {
    if (eventsDue(slack) <= watermark) {
      List<OpenEvent> all = events.between(Long.MIN_VALUE, Long.MAX_VALUE);
      state.latest = Long.MIN_VALUE;
      state.firstDone = KeyState.NEVER;
      for (OpenEvent event : all) {
        if (expiries.last(event.time()) <= watermark) {
          events.remove(event.time(), event.id());
          tellNeverMatched(event, watermark);
        } else {
          note(event.time());
        }
      }
    }
    while (rowsDue() <= watermark) {
      state.rows.pollFirstEntry();
    }
    return Math.min(eventsDue(slack), rowsDue());
  }

  private long eventsDue(long slack) {
    return state.firstDone == KeyState.NEVER
        ? KeyState.NEVER
        : TimeRules.plus(state.firstDone, slack);
  }

  private long rowsDue() {
    long reach =
        state.rows.isEmpty() ? KeyState.NEVER : table.reachOf(state.rows.firstKey(), state.rows);
    return reach > Timers.LATEST ? KeyState.NEVER : expiries.last(reach - 1);
  }

  /** The events of final windows are gone, so a row is too late if it could have touched one. */
  private void changeRow(Change row) {
    long start = table.startOf(row);
    String now = row.kind() == Kind.ROW ? row.element().value() : null;
    String before = now == null ? state.rows.remove(start) : state.rows.put(start, now);
    if (table.hasTimes()
        ? expiries.first(start) <= row.stamp()
        : state.firstFinal <= row.stamp() && !Objects.equals(before, now)) {
      out.tooLateRow(row.element());
    }
  }

  /**
   * The count of ids starts again once a key has no state. By then an event with an earlier one's
   * time is too late, so no id is used twice.
   */
  private void admit(Change event, @Nullable OpenEvent replaced) {
    String id = event.id().isEmpty() ? event.time() + " " + state.ids++ + " " + key : event.id();
    String output = replaced == null ? null : replaced.output();
    join(new OpenEvent(id, event.element(), output, KeyState.NEVER), event.stamp());
    note(event.time());
    if (!table.hasTimes()) {
      state.firstFinal = Math.min(state.firstFinal, expiries.first(event.time()));
    }
  }

  private void note(long time) {
    state.latest = Math.max(state.latest, time);
    state.firstDone = Math.min(state.firstDone, expiries.last(time));
  }

  private void join(OpenEvent event, long stamp) {
    String row = table.rowAt(event.time(), state.rows);
    if (row != null) {
      tellNeverMatched(event, stamp);
    } else if (event.unmatchedSince() == KeyState.NEVER) {
      out.unmatched(event.element(), stamp);
    }
    String output = out.join(event.element().value(), row);
    amend(event, output, stamp);
    long since = row == null ? Math.min(event.unmatchedSince(), stamp) : KeyState.NEVER;
    events.put(new OpenEvent(event.id(), event.element(), output, since));
  }

  private void amend(OpenEvent event, @Nullable String output, long stamp) {
    if (Objects.equals(event.output(), output)) {
      return;
    }
    Stamped<String> now = Change.restamped(event.element(), stamp);
    List<Change> changes = new ArrayList<>(2);
    if (event.output() != null) {
      changes.add(new Change(Kind.REMOVAL, event.id(), now.with(event.output())));
    }
    if (output != null) {
      changes.add(new Change(Kind.EVENT, event.id(), now.with(output)));
    }
    out.amend(changes, stamp);
  }

  /** Names the windows that expired, by this watermark, while it had no row. */
  private void tellNeverMatched(OpenEvent event, long watermark) {
    if (event.unmatchedSince() != KeyState.NEVER) {
      expiries
          .expiring(event.time(), event.unmatchedSince(), watermark)
          .forEach(window -> out.neverMatched(event.element(), window));
    }
  }
}
