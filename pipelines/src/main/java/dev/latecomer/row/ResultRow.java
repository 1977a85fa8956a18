package dev.latecomer.row;

import dev.latecomer.aggregate.Result;
import dev.latecomer.aggregate.Timing;
import java.time.Instant;
import java.util.Objects;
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

  public static ResultRow of(String source, Result<String, Totals> result, TotalsFn fn) {
    Totals onTime =
        result.isFinal()
            ? Objects.requireNonNullElseGet(result.onTimeValue(), fn::createAccumulator)
            : null;
    return new ResultRow(
        source,
        result.key(),
        result.window().start().getMillis(),
        result.window().end().getMillis(),
        result.value(),
        result.lateCount(),
        result.timing(),
        result.isFinal(),
        result.finalAt().getMillis(),
        result.revision(),
        onTime,
        null);
  }
}
