package dev.latecomer.row;

import dev.latecomer.aggregate.Result;
import dev.latecomer.aggregate.Timing;
import dev.latecomer.combine.ResultBlock;
import dev.latecomer.config.JobSpec;
import dev.latecomer.measure.CountedIds;
import dev.latecomer.measure.Totals;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that a window holds for a key while no job runs.
 *
 * @param source the source that it is for, or empty if the job merges its sources
 * @param ids those of the events in the totals
 * @param waiting events that are in neither of the totals yet
 * @param amended in a job whose records can be amended
 */
public record OpenWindow(
    String source,
    String key,
    long start,
    long end,
    Totals onTime,
    Totals late,
    CountedIds ids,
    List<WaitingEvent> waiting,
    @Nullable Amended amended) {
  /**
   * What the final row would be. The next run starts from the ids' records, so this is only for
   * reading.
   */
  public record Amended(Totals now, long lateCount, Timing timing, long revision) {}

  /** From a final row that a cut brought about. */
  public static OpenWindow of(String source, ResultBlock rows, int row, boolean amends) {
    return new OpenWindow(
        source,
        rows.key(row),
        rows.start(row),
        rows.end(row),
        rows.onTime(row),
        rows.late(row),
        rows.totals(row).ids(),
        List.of(),
        amends
            ? new Amended(
                rows.totals(row), rows.lateCount(row), rows.timing(row), rows.revision(row))
            : null);
  }

  public OpenWindow withWaiting(List<WaitingEvent> events) {
    return new OpenWindow(source, key, start, end, onTime, late, ids, events, amended);
  }

  /** The events that it carries into the next run. */
  public long events() {
    return amended != null ? 0 : onTime.count() + late.count() + waiting.size();
  }

  /**
   * The row that a stream would show at this watermark, in which the first waiting copy of an id
   * counts.
   */
  public ResultRow provisional(JobSpec job, long watermark) {
    if (amended != null) {
      Timing phase = end > watermark ? Timing.EARLY : amended.timing;
      return new ResultRow(
          source,
          key,
          start,
          end,
          amended.now,
          amended.lateCount,
          phase,
          false,
          job.finalAt(source, end),
          Result.revisionOf(amended.revision / 4, phase, false),
          null,
          null);
    }
    Totals totals = new Totals(job.columns().aggregates()).merge(onTime).merge(late);
    long lateCount = late.count();
    Set<String> seen = new HashSet<>(waiting.isEmpty() ? List.of() : ids.names());
    for (WaitingEvent one : waiting.stream().sorted(WaitingEvent.EARLIEST_FIRST).toList()) {
      if (one.event().id().isEmpty() || seen.add(one.event().id())) {
        totals.add(WaitingEvent.block(List.of(one)), 0);
        lateCount += one.late() ? 1 : 0;
      }
    }
    Timing timing = end > watermark ? Timing.EARLY : lateCount > 0 ? Timing.LATE : Timing.ON_TIME;
    return new ResultRow(
        source,
        key,
        start,
        end,
        totals,
        lateCount,
        timing,
        false,
        job.finalAt(source, end),
        Result.revisionOf(totals.count(), timing, false),
        null,
        null);
  }
}
