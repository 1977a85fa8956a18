package dev.latecomer.store.snapshot;

import dev.latecomer.row.LaneStatus;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The lanes that a scope starts with.
 *
 * @param counts how many each source has
 * @param growing the sources in which others may follow them
 */
public record Roster(Map<String, Integer> counts, Set<String> growing) implements Serializable {
  public boolean isOneLane() {
    return growing.isEmpty() && size() == 1;
  }

  public boolean areAllIn(List<LaneStatus> lanes) {
    return lanes.stream()
            .filter(lane -> lane.index() < counts.getOrDefault(lane.source(), 0))
            .count()
        >= size();
  }

  private int size() {
    return counts.values().stream().mapToInt(count -> count).sum();
  }
}
