package dev.latecomer.lane;

import dev.latecomer.connector.SourceReader;
import dev.latecomer.store.progress.Standing;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Holds back a lane that is far ahead of one that is catching up, since each window between them
 * stays open. The lead is counted in records, which bounds the state whatever the windows are. A
 * lane is judged by its own records alone, so waiting changes no verdict.
 */
final class Alignment {
  /** How many records a reader's lanes may be ahead by, together. */
  static final long LEAD = 400_000;

  private static final long LEAST_LEAD = 16_384;
  private static final int MARKS_IN_A_LEAD = 16;

  private record Mark(long records, long watermark) {}

  private final List<Lane> lanes;
  private final SourceReader reader;
  private final Peers peers;

  /** Each lane's recent watermarks, oldest first. */
  private final Map<Lane, List<Mark>> trails = new HashMap<>();

  private long readAtLastLook = -LEAD;

  Alignment(List<Lane> lanes, SourceReader reader, Peers peers) {
    this.lanes = lanes;
    this.reader = reader;
    this.peers = peers;
  }

  void step(long now) throws IOException {
    if (lanes.size() < 2 && !peers.exist()) {
      return;
    }
    long read = lanes.stream().mapToLong(Lane::recordsRead).sum();
    if (read - readAtLastLook >= LEAD / MARKS_IN_A_LEAD
        || lanes.stream().anyMatch(Lane::isHeldBack)) {
      peers.look(now, Peers.LEAST_PAUSE_MILLIS);
      readAtLastLook = read;
    }
    List<Lane> reading = lanes.stream().filter(lane -> !lane.hasEnded()).toList();
    long slowest =
        Stream.concat(reading.stream().map(lane -> lane.standing(reader)), peers.living(now))
            .filter(lane -> lane.pace() == Standing.Pace.CATCHING_UP)
            .mapToLong(Standing::watermark)
            .min()
            .orElse(TimeRules.END_OF_TIME);
    long lead = Math.max(LEAST_LEAD, LEAD / Math.max(1, reading.size()));
    lanes.forEach(lane -> lane.holdBack(!lane.hasEnded() && watermarkBack(lane, lead) > slowest));
  }

  /** A stop must find every lane free to come to its place. */
  void release() {
    lanes.forEach(lane -> lane.holdBack(false));
  }

  /** The lane's watermark as it was at least this many records ago. */
  private long watermarkBack(Lane lane, long records) {
    List<Mark> trail = trails.computeIfAbsent(lane, any -> new ArrayList<>());
    long read = lane.recordsRead();
    if (trail.isEmpty()
        || read - trail.get(trail.size() - 1).records() >= records / MARKS_IN_A_LEAD) {
      trail.add(new Mark(read, lane.watermark()));
    }
    while (trail.size() > 1 && read - trail.get(1).records() >= records) {
      trail.remove(0);
    }
    return read - trail.get(0).records() >= records
        ? trail.get(0).watermark()
        : TimeRules.START_OF_TIME;
  }
}
