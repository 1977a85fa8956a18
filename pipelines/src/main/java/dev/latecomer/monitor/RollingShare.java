package dev.latecomer.monitor;

import dev.latecomer.row.LaneStatus;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Each source's audited share over the last five minutes. */
final class RollingShare {
  /** Fewer records than this say too little to stop a job over. */
  static final long ENOUGH_RECORDS = 100;

  private static final long SPAN_MILLIS = 300_000;

  /** Records read and not filtered, and how many of them were audited. */
  record Counts(long read, long audited) {
    double share() {
      return read <= 0 ? 0 : (double) audited / read;
    }
  }

  private final Map<String, TreeMap<Long, Counts>> samples = new TreeMap<>();

  synchronized void observe(String source, List<LaneStatus> lanes, long now) {
    List<LaneStatus> own = lanes.stream().filter(lane -> lane.source().equals(source)).toList();
    TreeMap<Long, Counts> history = samples.computeIfAbsent(source, added -> new TreeMap<>());
    history.put(
        now,
        new Counts(
            own.stream().mapToLong(lane -> lane.read() - lane.filtered()).sum(),
            own.stream().mapToLong(LaneStatus::audited).sum()));
    history.headMap(now - SPAN_MILLIS).clear();
  }

  synchronized Map<String, Counts> recent() {
    Map<String, Counts> recent = new TreeMap<>();
    samples.forEach(
        (source, history) -> {
          Counts first = history.firstEntry().getValue();
          Counts last = history.lastEntry().getValue();
          recent.put(
              source,
              new Counts(
                  last.read() - first.read(), Math.max(0, last.audited() - first.audited())));
        });
    return recent;
  }
}
