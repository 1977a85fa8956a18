package dev.latecomer.route;

import java.util.stream.Stream;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.metrics.MetricResult;

/** Reads Beam's own count of the elements that it dropped, which behind the router must be zero. */
public final class DroppedForLateness {
  private DroppedForLateness() {}

  public static long in(PipelineResult result) {
    long dropped = 0;
    for (MetricResult<Long> counter : result.metrics().allMetrics().getCounters()) {
      if (isCounter(counter.getName().getName())) {
        dropped += counter.getAttempted();
      }
    }
    return dropped;
  }

  /** Whether a metric of this name, without its namespace, counts such drops on some runner. */
  public static boolean isCounter(String name) {
    return Stream.of("droppedDueToLateness", "droppedDueToClosedWindow", "StatefulParDoDropped")
        .anyMatch(name::equalsIgnoreCase);
  }
}
