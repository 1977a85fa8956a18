package dev.latecomer.lane;

import com.google.common.collect.Sets;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.LaneStatus;
import dev.latecomer.store.snapshot.CutFiles;
import dev.latecomer.store.snapshot.Position;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Does a reader's share of what {@link CutFiles} describes. */
final class LaneCutter {
  private static final long ASK_EVERY_NANOS = 200_000_000;
  private static final long PAUSE_NANOS = 10_000_000;

  private final Cutting cutting;
  private final List<Lane> lanes;
  private final boolean canBeStopped;

  /** See {@link Lane#holdAfter}. */
  private final long heldAfter;

  /** How far the folder has each lane's receipts, by its index. */
  private final Map<Integer, Long> storedByLane;

  /** The lanes that are free to pause at a stop. */
  private final List<Lane> free = new ArrayList<>();

  /** The indexes of successors that an earlier reader came to, and this one has yet to. */
  private final Set<Integer> awaited;

  private final Map<Integer, LaneStatus> notedEarlier = new HashMap<>();
  private final String source;
  private boolean isCounted;
  private final Set<Lane> noted = new HashSet<>();
  private long askedAt = System.nanoTime() - ASK_EVERY_NANOS;
  private boolean isStopping;
  private @Nullable Long cutSeenAt;
  private boolean isReleased;

  /** A lane that was noted before a restart goes exactly as far again. */
  LaneCutter(
      Cutting cutting,
      SourceSpec source,
      List<Lane> lanes,
      Map<Integer, Long> storedByLane,
      long heldAfter)
      throws IOException {
    this.heldAfter = heldAfter;
    this.cutting = cutting;
    this.lanes = lanes;
    this.canBeStopped = !source.isIncremental();
    if (canBeStopped && !cutting.files().stage().isOfStream()) {
      throw new UserError(
          "the runner's saved state is older than the job's last snapshot; start without it, and"
              + " the job goes on from its folder");
    }
    this.source = source.name();
    this.storedByLane = storedByLane;
    cutting.files().positions().stream()
        .map(Position::status)
        .filter(lane -> lane.source().equals(source.name()))
        .forEach(lane -> notedEarlier.put(lane.index(), lane));
    awaited =
        new HashSet<>(
            isGrowing() ? Sets.union(storedByLane.keySet(), notedEarlier.keySet()) : Set.of());
    lanes.forEach(this::add);
  }

  /** Takes one that has joined its list of lanes. */
  void add(Lane lane) {
    awaited.remove(lane.index());
    LaneStatus earlier = notedEarlier.get(lane.index());
    if (earlier == null) {
      free.add(lane);
      lane.holdAfter(heldAfter, storedByLane.getOrDefault(lane.index(), 0L));
    } else {
      noted.add(lane);
      if (!earlier.ended()) {
        lane.pauseAt(earlier.read());
      }
    }
  }

  private boolean isGrowing() {
    return cutting.roster().growing().contains(source);
  }

  /** Pauses the lanes if a stop has been requested, but none short of its receipts. */
  void pauseIfStopping() throws IOException {
    if (canBeStopped && !isStopping && System.nanoTime() - askedAt >= ASK_EVERY_NANOS) {
      isStopping = cutting.files().isStopRequested();
      askedAt = System.nanoTime();
    }
    if (isStopping && awaited.isEmpty()) {
      free.stream()
          .filter(lane -> lane.recordsRead() >= storedByLane.getOrDefault(lane.index(), 0L))
          .forEach(Lane::pause);
    }
  }

  boolean isStopping() {
    return isStopping;
  }

  void noteThoseAtRest() throws IOException {
    for (Lane lane : lanes) {
      if (lane.hasEnded() && noted.add(lane)) {
        cutting.files().note(lane.position());
      }
    }
    if (isGrowing() && !isCounted && lanes.stream().allMatch(Lane::hasEnded)) {
      cutting.files().noteCount(source, lanes.size());
      isCounted = true;
    }
  }

  /** For a reader whose lanes are all at rest, and that has nothing left to send. */
  void awaitCut() throws IOException {
    if (cutSeenAt == null && cutting.files().tryCut(cutting.roster())) {
      cutSeenAt = System.nanoTime();
    }
    isReleased = cutSeenAt != null && System.nanoTime() - cutSeenAt > CutFiles.NOTICE_NANOS;
    // The Direct runner would ask again at once.
    LockSupport.parkNanos(cutSeenAt == null ? 5 * PAUSE_NANOS : PAUSE_NANOS);
  }

  /** Whether every step knows of the cut, so that the end of time can be sent. */
  boolean isReleased() {
    return isReleased;
  }
}
