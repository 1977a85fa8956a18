package dev.latecomer.lane;

import static java.util.Objects.requireNonNull;

import dev.latecomer.time.TimeRules;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Raises the watermarks of a source's silent lanes, so that they hold no window open. */
final class IdleLanes {
  /** Each raise is written to the journal, so they are spaced out. */
  static final long STEP_MILLIS = 500;

  private final long timeout;
  private final OptionalLong behindClockIfEmpty;
  private long lastStep;
  private boolean wereAllIdle;

  /**
   * A source that has never had an event has no watermark to move on. If others wait for it, it is
   * given one that is {@code behindClockIfEmpty} behind the wall clock.
   */
  IdleLanes(Duration timeout, OptionalLong behindClockIfEmpty) {
    this.timeout = timeout.toMillis();
    this.behindClockIfEmpty = behindClockIfEmpty;
  }

  void step(List<Lane> lanes, Predicate<Lane> hasNoBacklog, long now) {
    long elapsed = now - lastStep;
    if (elapsed < STEP_MILLIS) {
      return;
    }
    lastStep = now;
    Map<Boolean, List<Lane>> byIdleness =
        lanes.stream()
            .filter(lane -> !lane.hasEnded())
            .collect(
                Collectors.partitioningBy(
                    lane -> now - lane.lastRecordAt() >= timeout && hasNoBacklog.test(lane)));
    List<Lane> active = requireNonNull(byIdleness.get(false));
    long target =
        active.stream()
            .mapToLong(Lane::watermark)
            .min()
            .orElseGet(() -> paced(lanes, wereAllIdle ? elapsed : 0, now));
    wereAllIdle = active.isEmpty();
    requireNonNull(byIdleness.get(true)).forEach(lane -> lane.idleUpTo(target));
  }

  private long paced(List<Lane> lanes, long elapsed, long now) {
    long highest = lanes.stream().mapToLong(Lane::watermark).max().orElseThrow();
    if (highest > TimeRules.START_OF_TIME) {
      return TimeRules.plus(highest, elapsed);
    }
    return behindClockIfEmpty.isPresent() ? now - behindClockIfEmpty.getAsLong() : highest;
  }
}
