package dev.latecomer.row;

import dev.latecomer.aggregate.Timing;
import dev.latecomer.combine.ResultBlock;
import dev.latecomer.config.JobSpec;
import dev.latecomer.measure.Totals;
import dev.latecomer.version.ShownSessions;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One revision of the result for a key and window. Times are epoch milliseconds.
 *
 * @param source the source that it is for, or empty if the job merges its sources
 * @param onTime the part that came on time; only final rows have it
 */
public record ResultRow(
    String source,
    String key,
    long start,
    long end,
    Totals totals,
    long lateCount,
    Timing timing,
    boolean isFinal,
    long finalAt,
    long revision,
    @Nullable Totals onTime,
    @Nullable Restatement restatement) {

  /**
   * What reconciling changed.
   *
   * @param previous the totals of the rows that this one replaces
   */
  public record Restatement(Totals previous, Instant at) {}

  public static ResultRow of(String source, ResultBlock rows, int row, JobSpec job) {
    return new ResultRow(
        source,
        rows.key(row),
        rows.start(row),
        rows.end(row),
        rows.totals(row),
        rows.lateCount(row),
        rows.timing(row),
        rows.isFinal(),
        job.finalAt(source, rows.end(row)),
        rows.revision(row),
        rows.isFinal() ? rows.onTime(row) : null,
        null);
  }

  /** The row that takes back this provisional one, once its bounds are no longer a session. */
  public ResultRow takenBack(JobSpec job) {
    return new ResultRow(
        source,
        key,
        start,
        end,
        new Totals(job.columns().aggregates()),
        0,
        Timing.LATE,
        false,
        finalAt,
        ShownSessions.revisionToTakeBack(revision),
        null,
        null);
  }

  public Cell cell() {
    return new Cell(source, key, start, end);
  }

  public Span window() {
    return new Span(start, end);
  }

  public ResultRow with(Totals other) {
    return new ResultRow(
        source,
        key,
        start,
        end,
        other,
        lateCount,
        timing,
        isFinal,
        finalAt,
        revision,
        onTime,
        restatement);
  }

  public ResultRow asProvisional() {
    return new ResultRow(
        source, key, start, end, totals, lateCount, timing, false, finalAt, revision, null, null);
  }
}
