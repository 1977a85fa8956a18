package dev.latecomer.version;

import java.util.List;
import java.util.function.Consumer;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.jspecify.annotations.Nullable;

/** A held record, and what becomes of it if no other takes effect before it. */
final class Entry<V extends Version> {
  final V record;
  final long stamp;
  final List<IntervalWindow> windows;
  final int missed;
  final Held.@Nullable Summary summary;

  /** Null while it is the only record of its id in its key and window. */
  @Nullable History<V> history;

  boolean isSettled;

  // A replay of its history sets the rest.
  int index;
  Fate fate = Fate.COUNTED;
  boolean isOutranked;
  @Nullable Entry<V> rival;
  @Nullable Entry<V> replacedBy;
  List<Entry<V>> replaces = List.of();

  Entry(Held<V> held) {
    this.record = held.record();
    this.stamp = record.stamp();
    this.windows = held.windows();
    this.missed = held.missed();
    this.summary = held.summary();
    this.isSettled = held.isSettled();
  }

  Held<V> held(int untold) {
    return new Held<>(record, windows, missed, isSettled, summary, untold);
  }

  List<IntervalWindow> admitted() {
    return missed == 0 ? windows : windows.subList(missed, windows.size());
  }

  /** Whether it counts, going by the records that are stamped before a watermark. */
  boolean countsBefore(long watermark) {
    return fate == Fate.COUNTED
        && stamp < watermark
        && (replacedBy == null || replacedBy.stamp >= watermark);
  }

  /**
   * A number that rises with each record before the watermark that could change whether it counts.
   */
  long weightBefore(long watermark) {
    if (stamp >= watermark) {
      return 0;
    }
    return history == null ? 1 : history.countBefore(watermark) - index + (isOutranked ? 1 : 0);
  }

  /** Tells what became of it, and of the records that it replaces. */
  void settle(Consumer<Outcome<V>> out) {
    isSettled = true;
    if (history == null && fate == Fate.COUNTED && stamp < windows.get(0).end().getMillis()) {
      return;
    }
    for (IntervalWindow window : admitted()) {
      if (fate != Fate.COUNTED || stamp >= window.end().getMillis()) {
        out.accept(new Outcome<>(fate, record, window, rival == null ? null : rival.record));
      }
    }
    for (Entry<V> old : replaces) {
      old.windows.forEach(
          window -> out.accept(new Outcome<>(Fate.REPLACED, old.record, window, record)));
    }
  }
}
