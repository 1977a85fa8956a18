package dev.latecomer.config;

import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.time.TimeRules;
import dev.latecomer.window.WindowAssigner;
import dev.latecomer.window.WindowPolicy;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.jspecify.annotations.Nullable;

/**
 * How a job's rows are merged into coarser windows or fewer keys.
 *
 * @param window as it was written, or null if rows keep their own
 * @param by the key fields that are kept
 */
public record RollUpSpec(@Nullable String window, List<String> by) implements Serializable {
  /** Enough windows to meet every length of month, and both changes of the clock. */
  private static final int TRIED_WINDOWS = 800;

  /** One as users write it. With no fields, rows keep their keys. */
  public static RollUpSpec of(Columns job, @Nullable String window, @Nullable String by) {
    List<String> kept =
        by == null
            ? job.keyFields()
            : by.isBlank()
                ? List.of()
                : Stream.of(by.split(",", -1)).map(String::strip).distinct().toList();
    kept.forEach(name -> job.indexOfKey("--by", name));
    return new RollUpSpec(window, kept);
  }

  /** The columns of the rows that it gives. */
  public Columns columns(Columns job) {
    return new Columns(by, job.aggregates(), false);
  }

  /** The same as options of a command. */
  public String flags() {
    return (window == null ? "" : "--window=" + window + " ")
        + Words.shell("--by=" + String.join(",", by));
  }

  /**
   * Its windows, or null if rows keep their own. They have the job's offset, so that a month is
   * made of its business days. Throws {@link UserError} if the job's rows cannot be merged so.
   *
   * @param from where to begin trying whether the job's windows fit
   */
  public @Nullable WindowAssigner windows(
      WindowPolicy job, Settings options, ZoneId zone, Instant from) {
    if (job.isSessions()) {
      throw new UserError(
          "sessions cannot be rolled up: each key has its own, and one can cross any boundary; run"
              + " a job with --window");
    } else if (window == null) {
      return null;
    }
    WindowAssigner coarser;
    try {
      Duration offset = Durations.parse(options.get(JobOption.WINDOW_OFFSET).orElse("0"));
      coarser =
          WindowPolicy.of(WindowOptions.tumbling(window, offset, zone), job.allowedLateness())
              .newAssigner();
    } catch (IllegalArgumentException e) {
      throw new UserError("--window=" + Words.harmless(window + ": " + e.getMessage()), e);
    }
    if (WindowOptions.overlap(job)) {
      throw new UserError(
          "this job's windows overlap, so --window would count an event more than once; use --by"
              + " alone, or run a job with no --slide");
    }
    WindowAssigner own = job.newAssigner();
    long time = from.toEpochMilli();
    for (int i = 0; i < TRIED_WINDOWS && time < TimeRules.END_OF_TIME / 2; i++) {
      IntervalWindow part = own.windowsOf("", time).get(0);
      time = holding(coarser, part.start().getMillis(), part.end().getMillis()).end().getMillis();
    }
    return coarser;
  }

  /**
   * The coarser window around one of the job's. Throws {@link UserError} if none holds it whole.
   */
  public static IntervalWindow holding(WindowAssigner coarser, long start, long end) {
    IntervalWindow window = coarser.windowsOf("", start).get(0);
    if (end > window.end().getMillis()) {
      throw new UserError(
          "the job's windows do not fit into those of --window: one from "
              + Instant.ofEpochMilli(start)
              + " to "
              + Instant.ofEpochMilli(end)
              + " would be split at "
              + Instant.ofEpochMilli(window.end().getMillis())
              + "; give a size that holds them whole, or run a job with that window");
    }
    return window;
  }
}
