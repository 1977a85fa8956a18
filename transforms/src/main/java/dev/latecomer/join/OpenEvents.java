package dev.latecomer.join;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.beam.sdk.state.BagState;
import org.jspecify.annotations.Nullable;

/**
 * A key's open events, while a timer fires. The saved ones are read only if one of them may be
 * wanted, so an event that finds its row costs one append however many its key has.
 */
final class OpenEvents {
  private final BagState<OpenEvent> saved;
  private final long latestSaved;
  private final NavigableMap<Long, Map<String, OpenEvent>> byTime = new TreeMap<>();
  private boolean hasRead;

  OpenEvents(BagState<OpenEvent> saved, long latestSaved) {
    this.saved = saved;
    this.latestSaved = latestSaved;
  }

  /** Adds a new one, or replaces one that was got from here. */
  void put(OpenEvent event) {
    byTime.computeIfAbsent(event.time(), first -> new HashMap<>()).put(event.id(), event);
  }

  @Nullable OpenEvent remove(long time, String id) {
    readFrom(time);
    Map<String, OpenEvent> byId = byTime.get(time);
    return byId == null ? null : byId.remove(id);
  }

  /** Those from one time until before another. */
  List<OpenEvent> between(long start, long end) {
    readFrom(start);
    return byTime.subMap(start, end).values().stream()
        .flatMap(byId -> byId.values().stream())
        .toList();
  }

  void save() {
    if (hasRead) {
      saved.clear();
    }
    byTime.values().forEach(byId -> byId.values().forEach(saved::add));
  }

  private void readFrom(long time) {
    if (!hasRead && time <= latestSaved) {
      hasRead = true;
      saved.read().forEach(this::put);
    }
  }
}
