package dev.latecomer.route.internal;

import java.util.List;
import org.apache.beam.sdk.metrics.Counter;
import org.apache.beam.sdk.metrics.Metrics;

/**
 * Beam's counters for the verdicts. Finding a counter costs more than a verdict, so add in bulk.
 */
public final class VerdictCounters {
  public static final String NAMESPACE = "dev.latecomer";
  public static final Counter ON_TIME = Metrics.counter(NAMESPACE, "onTime");
  public static final Counter LATE = Metrics.counter(NAMESPACE, "late");
  public static final Counter TOO_LATE = Metrics.counter(NAMESPACE, "tooLate");
  public static final Counter DUPLICATE = Metrics.counter(NAMESPACE, "duplicate");

  public static final Counter REPLACED = Metrics.counter(NAMESPACE, "replaced");

  private VerdictCounters() {}

  public static void add(Counter counter, long count) {
    if (count > 0) {
      counter.inc(count);
    }
  }

  /** Counts the router's output, where no deduplication can change its verdicts any more. */
  public static <T> void addAdmitted(List<WindowedBatch<T>> batches) {
    long onTime = 0;
    long late = 0;
    for (WindowedBatch<T> batch : batches) {
      long events = batch.events().size();
      onTime += events * (batch.windows().size() - batch.lateWindows());
      late += events * batch.lateWindows();
    }
    add(ON_TIME, onTime);
    add(LATE, late);
  }
}
