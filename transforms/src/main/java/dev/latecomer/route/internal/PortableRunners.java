package dev.latecomer.route.internal;

import org.apache.beam.sdk.options.ExperimentalOptions;
import org.apache.beam.sdk.options.PipelineOptions;

/** The one place in the library that knows runners by name. */
final class PortableRunners {
  private PortableRunners() {}

  /**
   * On a portable runner a timer reports the element's own timestamp, so nothing would look late.
   */
  static void refuse(PipelineOptions options) {
    String runner = options.getRunner().getSimpleName();
    boolean dataflowV2 =
        runner.contains("Dataflow")
            && !ExperimentalOptions.hasExperiment(options, "disable_runner_v2");
    if (dataflowV2
        || runner.contains("Portable")
        || runner.contains("Prism")
        || ExperimentalOptions.hasExperiment(options, "beam_fn_api")) {
      throw new UnsupportedOperationException(
          runner
              + " does not show its watermark to a DoFn when it runs portably, so late elements"
              + " would be dropped unseen. Apply StampWatermarks, and use stamped()");
    }
  }
}
