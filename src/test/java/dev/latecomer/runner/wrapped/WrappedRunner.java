package dev.latecomer.runner.wrapped;

import org.apache.beam.runners.direct.DirectRunner;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.PipelineRunner;
import org.apache.beam.sdk.options.PipelineOptions;

/** A runner that the product does not know of. The Direct runner does its work. */
public final class WrappedRunner extends PipelineRunner<PipelineResult> {
  public static WrappedRunner fromOptions(PipelineOptions options) {
    return new WrappedRunner();
  }

  @Override
  public PipelineResult run(Pipeline pipeline) {
    return DirectRunner.fromOptions(pipeline.getOptions()).run(pipeline);
  }
}
