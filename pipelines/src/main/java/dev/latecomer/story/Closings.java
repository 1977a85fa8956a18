package dev.latecomer.story;

import static java.util.Objects.requireNonNull;

import dev.latecomer.config.JobSpec;
import dev.latecomer.lane.WindowBoundaries;
import dev.latecomer.row.Crossing;
import dev.latecomer.row.Json;
import dev.latecomer.row.LaneId;
import dev.latecomer.row.LaneStatus;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Status;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.BinaryOperator;

/** When the job's watermark passed each window's end and expiry, by the job's clock. */
public final class Closings {
  private final Map<String, Status> statuses;
  private final Map<String, Map<LaneId, TreeMap<Long, Crossing>>> byScope = new HashMap<>();
  private final long earliestGuess;

  /** How far a watermark can go with no crossing noted. That is only so with sessions. */
  private final long unnoted;

  public Closings(JobFolder folder, Map<String, Status> statuses) throws IOException {
    JobSpec job = folder.job();
    this.statuses = statuses;
    this.unnoted = WindowBoundaries.stepOfGrid(job.policy());
    this.earliestGuess =
        job.sources().stream().allMatch(source -> source.fields().arrival() != null)
            ? Long.MIN_VALUE
            : folder.manifest().createdAt().toEpochMilli();
    folder.read(
        FileKind.CROSSINGS,
        line -> {
          Crossing crossing = Json.MAPPER.readValue(line, Crossing.class);
          // A job that reads records again notes a later time for them.
          byScope
              .computeIfAbsent(job.scopeOf(crossing.source()), first -> new HashMap<>())
              .computeIfAbsent(
                  new LaneId(job.indexOf(crossing.source()), crossing.laneIndex()),
                  first -> new TreeMap<>())
              .merge(
                  crossing.to(),
                  crossing,
                  BinaryOperator.minBy(Comparator.comparingLong(Crossing::clock)));
        });
  }

  boolean hasReached(String scope, long watermark) {
    return watermark <= requireNonNull(statuses.get(scope)).completeThrough();
  }

  /**
   * When the last lane got to a watermark. It is the end of time if one has not, and nothing if the
   * folder does not say.
   */
  public OptionalLong reached(String scope, long watermark) {
    if (!hasReached(scope, watermark)) {
      return OptionalLong.of(TimeRules.END_OF_TIME);
    }
    Collection<TreeMap<Long, Crossing>> lanes = byScope.getOrDefault(scope, Map.of()).values();
    if (unnoted > 0
        && lanes.stream()
            .anyMatch(lane -> lane.lastKey() < watermark && lane.lastKey() > watermark - unnoted)) {
      // It has only just been passed, and a stream notes that with its next crossing.
      return requireNonNull(statuses.get(scope)).lanes().stream()
          .map(LaneStatus::clock)
          .filter(Objects::nonNull)
          .mapToLong(clock -> clock)
          .max();
    }
    return lanes.stream()
        .map(lane -> lane.ceilingEntry(watermark))
        .filter(entry -> entry != null && entry.getValue().from() < watermark + unnoted)
        .mapToLong(entry -> clockOf(entry.getValue(), watermark))
        .max();
  }

  /** Whether the last lane had got to a watermark by a time, as far as can be told. */
  boolean hadReached(String scope, long watermark, long time) {
    return hasReached(scope, watermark)
        && reached(scope, watermark).orElseGet(() -> guess(watermark)) <= time;
  }

  /** The soonest that it can have been, for a folder that does not say. */
  private long guess(long watermark) {
    return watermark == TimeRules.END_OF_TIME ? earliestGuess : Math.max(watermark, earliestGuess);
  }

  /** The end of a log does not close a window that ends after its last arrival any sooner. */
  private static long clockOf(Crossing crossing, long watermark) {
    boolean isCutShort =
        crossing.to() == TimeRules.END_OF_TIME
            && crossing.byArrival()
            && watermark < TimeRules.END_OF_TIME;
    return isCutShort ? Math.max(crossing.clock(), watermark) : crossing.clock();
  }
}
