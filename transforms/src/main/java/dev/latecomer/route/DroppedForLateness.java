package dev.latecomer.route;

import java.util.Locale;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.metrics.MetricResult;

/** Reads Beam's own count of the elements that it dropped, which behind the router must be zero. */
public final class DroppedForLateness {
  private DroppedForLateness() {}

  public static long in(PipelineResult result) {
    long dropped = 0;
    for (MetricResult<Long> counter : result.metrics().allMetrics().getCounters()) {
      String name = counter.getName().getName().toLowerCase(Locale.ROOT);
      if (name.equals("droppedduetolateness")
          || name.equals("droppedduetoclosedwindow")
          || name.equals("statefulpardodropped")) {
        dropped += counter.getAttempted();
      }
    }
    return dropped;
  }
}
