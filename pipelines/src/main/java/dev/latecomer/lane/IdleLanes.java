package dev.latecomer.lane;

import static java.util.Objects.requireNonNull;

import dev.latecomer.store.progress.Standing;
import dev.latecomer.time.TimeRules;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Raises the watermarks of a source's silent lanes, so that they hold no window open.
 *
 * <p>An open Kafka transaction counts as backlog, and a lane whose reader has gone quiet as active.
 * A source that has never had an event, and that others wait for, follows the wall clock less its
 * delay and timeout.
 */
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

  /** {@code siblings} are the source's lanes that other readers have. */
  void step(List<Lane> lanes, List<Standing> siblings, Predicate<Lane> hasNoBacklog, long now) {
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
    OptionalLong slowestActive =
        LongStream.concat(
                requireNonNull(byIdleness.get(false)).stream().mapToLong(Lane::watermark),
                siblings.stream()
                    .filter(
                        lane ->
                            lane.pace() != Standing.Pace.IDLE && lane.pace() != Standing.Pace.ENDED)
                    .mapToLong(Standing::watermark))
            .min();
    long target =
        slowestActive.orElseGet(() -> paced(lanes, siblings, wereAllIdle ? elapsed : 0, now));
    wereAllIdle = slowestActive.isEmpty();
    requireNonNull(byIdleness.get(true)).forEach(lane -> lane.idleUpTo(target));
  }

  /** Each reader adds the time that has passed to its own lanes alone, so none is added twice. */
  private long paced(List<Lane> lanes, List<Standing> siblings, long elapsed, long now) {
    long own = lanes.stream().mapToLong(Lane::watermark).max().orElse(TimeRules.START_OF_TIME);
    long highest =
        siblings.stream()
            .mapToLong(Standing::watermark)
            .reduce(own > TimeRules.START_OF_TIME ? TimeRules.plus(own, elapsed) : own, Math::max);
    return highest == TimeRules.START_OF_TIME && behindClockIfEmpty.isPresent()
        ? now - behindClockIfEmpty.getAsLong()
        : highest;
  }
}
