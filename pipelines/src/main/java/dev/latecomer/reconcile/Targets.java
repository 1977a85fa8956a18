package dev.latecomer.reconcile;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The windows to restate. For sessions they are stretches of time, and each key has its own. */
final class Targets implements Serializable {
  private static final long serialVersionUID = 1;

  private final boolean sessions;
  private final boolean isByKey;

  /** By scope and, for sessions, key: each window's end by its start. */
  private final Map<List<String>, TreeMap<Long, Long>> windows = new HashMap<>();

  Targets(boolean sessions) {
    this(sessions, sessions);
  }

  /** With {@code isByKey}, a window is one only for the keys that it was added for. */
  Targets(boolean sessions, boolean isByKey) {
    this.sessions = sessions;
    this.isByKey = isByKey;
  }

  void add(String scope, String key, long start, long end) {
    TreeMap<Long, Long> own = windows.computeIfAbsent(owner(scope, key), added -> new TreeMap<>());
    long from = start;
    long to = end;
    for (Map.Entry<Long, Long> other = own.lowerEntry(to);
        sessions && other != null && other.getValue() > from;
        other = own.lowerEntry(to)) {
      from = Math.min(from, other.getKey());
      to = Math.max(to, other.getValue());
      own.remove(other.getKey());
    }
    own.put(from, to);
  }

  /** Whether it is one of the windows or, for sessions, overlaps one of the key's stretches. */
  boolean touches(String scope, String key, long start, long end) {
    TreeMap<Long, Long> own = windows.get(owner(scope, key));
    if (own == null || !sessions) {
      return own != null && own.containsKey(start);
    }
    Map.Entry<Long, Long> before = own.lowerEntry(end);
    return before != null && before.getValue() > start;
  }

  /** For sessions, the same stretches without regard to keys, to be asked about with the key "". */
  Targets ofAnyKey() {
    Targets merged = new Targets(sessions);
    windows.forEach(
        (owner, own) -> own.forEach((start, end) -> merged.add(owner.get(0), "", start, end)));
    return merged;
  }

  boolean isEmpty() {
    return windows.isEmpty();
  }

  private List<String> owner(String scope, String key) {
    return List.of(scope, isByKey ? key : "");
  }
}
