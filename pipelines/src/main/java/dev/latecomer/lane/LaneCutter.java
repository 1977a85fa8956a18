package dev.latecomer.lane;

import dev.latecomer.config.SourceSpec;
import dev.latecomer.problem.UserError;
import dev.latecomer.store.snapshot.CutFiles;
import dev.latecomer.store.snapshot.Position;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

  /** The lanes that are free to pause at a stop, and how far the folder has their receipts. */
  private final Map<Lane, Long> stored = new HashMap<>();

  private final Set<Lane> noted = new HashSet<>();
  private long askedAt = System.nanoTime() - ASK_EVERY_NANOS;
  private boolean isStopping;
  private @Nullable Long cutSeenAt;
  private boolean isReleased;

  /** A lane that was noted before a restart goes exactly as far again. */
  LaneCutter(Cutting cutting, SourceSpec source, List<Lane> lanes, Map<Integer, Long> storedByLane)
      throws IOException {
    this.cutting = cutting;
    this.lanes = lanes;
    this.canBeStopped = !source.isIncremental();
    if (canBeStopped && !cutting.files().stage().isOfStream()) {
      throw new UserError(
          "the runner's saved state is older than the job's last snapshot; start without it, and"
              + " the job goes on from its folder");
    }
    for (Lane lane : lanes) {
      Optional<Position> earlier = cutting.files().positionOf(source.name(), lane.index());
      if (earlier.isEmpty()) {
        stored.put(lane, storedByLane.getOrDefault(lane.index(), 0L));
      } else {
        noted.add(lane);
        if (!earlier.get().status().ended()) {
          lane.pauseAt(earlier.get().status().read());
        }
      }
    }
  }

  /** Pauses the lanes if a stop has been requested, but none short of its receipts. */
  void pauseIfStopping() throws IOException {
    if (canBeStopped && !isStopping && System.nanoTime() - askedAt >= ASK_EVERY_NANOS) {
      isStopping = cutting.files().isStopRequested();
      askedAt = System.nanoTime();
    }
    stored.forEach(
        (lane, records) -> {
          if (isStopping && lane.recordsRead() >= records) {
            lane.pause();
          }
        });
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
  }

  /** For a reader whose lanes are all at rest, and that has nothing left to send. */
  void awaitCut() throws IOException {
    if (cutSeenAt == null && cutting.files().tryCut(cutting.lanes())) {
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
