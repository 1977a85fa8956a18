package dev.latecomer.lane;

import dev.latecomer.connector.SourceReader;
import dev.latecomer.connector.Successor;
import dev.latecomer.row.Decision;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Starts each successor once its parents are exhausted, at the lowest of their watermarks. A parent
 * holds its watermark until then, so nothing is made late and no window reopens.
 */
final class Succession {
  private final SourceContext context;
  private final List<Lane> lanes;
  private final SourceReader reader;
  private final @Nullable LaneCutter cutter;
  private final List<Decision> journal;
  private final Map<Integer, Lane> byIndex = new HashMap<>();
  private final Set<Integer> started = new HashSet<>();

  /** It adds to the list of lanes. */
  Succession(
      SourceContext context,
      List<Lane> lanes,
      SourceReader reader,
      @Nullable LaneCutter cutter,
      List<Decision> journal) {
    this.context = context;
    this.lanes = lanes;
    this.reader = reader;
    this.cutter = cutter;
    this.journal = journal;
    lanes.forEach(lane -> byIndex.put(lane.index(), lane));
  }

  /** Also starts what follows lanes that had ended before this reader began. */
  void begin(long now) {
    startSuccessors(now);
    step(now);
  }

  void step(long now) {
    List<Lane> exhausted =
        lanes.stream().filter(lane -> !lane.hasEnded() && lane.cursor().isExhausted()).toList();
    if (exhausted.isEmpty()) {
      return;
    }
    startSuccessors(now);
    // In an input that ends, a merge may wait for a lane that has come to the stop.
    boolean isOver =
        context.source().isBounded()
            && lanes.stream().allMatch(lane -> lane.hasEnded() || lane.cursor().isExhausted());
    for (Lane lane : exhausted) {
      if (reader.successors().stream()
          .allMatch(
              next -> started.contains(next.index()) || !next.parents().contains(lane.index()))) {
        lane.retire();
      } else if (isOver) {
        lane.end();
      }
    }
  }

  private void startSuccessors(long now) {
    Set<Integer> known = new HashSet<>(byIndex.keySet());
    reader.successors().forEach(next -> known.add(next.index()));
    for (Successor next : reader.successors()) {
      // Retention may have removed a parent before it was ever read.
      List<Integer> parents = next.parents().stream().filter(known::contains).toList();
      if (!started.contains(next.index())
          && parents.stream()
              .map(byIndex::get)
              .allMatch(lane -> lane != null && lane.canHandOver())) {
        start(
            next,
            (parents.isEmpty()
                    ? lanes.stream().filter(lane -> !lane.hasEnded())
                    : parents.stream().map(byIndex::get))
                .mapToLong(Lane::watermark)
                .min()
                .orElseGet(() -> lanes.stream().mapToLong(Lane::watermark).max().orElseThrow()),
            now);
      }
    }
  }

  /** A stream that was rewound may have the lane already. */
  private void start(Successor next, long watermark, long now) {
    started.add(next.index());
    Lane lane = byIndex.get(next.index());
    if (lane == null) {
      lane =
          new Lane(
              context,
              LaneState.fresh(
                  context.plan().name(), next.index(), next.start().name(), next.start().cursor()),
              now);
      lane.follow(journal);
      lane.takeOver(watermark);
      byIndex.put(next.index(), lane);
      lanes.add(lane);
      reader.add(lane);
      if (cutter != null) {
        cutter.add(lane);
      }
    } else if (lane.recordsRead() == 0 && !lane.hasEnded()) {
      lane.takeOver(watermark);
    }
  }
}
