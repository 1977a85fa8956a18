package dev.latecomer.lane;

import dev.latecomer.connector.SourceReader;
import java.util.List;

/** Some lanes of one source, and what brings them their records. */
record OpenLanes(List<Lane> lanes, SourceReader reader) {
  boolean hasNoBacklog(Lane lane) {
    return reader.hasNoBacklog(lane.index());
  }
}
