package dev.latecomer.lane;

import dev.latecomer.connector.SourceReader;
import dev.latecomer.time.TimeRules;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some lanes of one source, and what brings them their records. A job that cannot resume has no
 * cutter.
 */
record OpenLanes(
    List<Lane> lanes,
    SourceReader reader,
    @Nullable LaneCutter cutter,
    Succession succession,
    Peers peers,
    Alignment alignment,
    Pulse pulse) {
  boolean hasNoBacklog(Lane lane) {
    return lane.hasNoBacklog(reader);
  }

  boolean isCatchingUp() {
    return lanes.stream().anyMatch(lane -> !lane.hasEnded() && reader.isCatchingUp(lane.index()));
  }

  /** The lowest of the lanes' watermarks, until a cut lets go of them. */
  long promise() {
    return cutter != null && cutter.isReleased()
        ? TimeRules.END_OF_TIME
        : lanes.stream().mapToLong(Lane::heldWatermark).min().orElse(TimeRules.END_OF_TIME);
  }
}
