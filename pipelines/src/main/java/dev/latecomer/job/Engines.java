package dev.latecomer.job;

import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.route.DroppedForLateness;
import java.io.IOException;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;

/** Runs a pipeline to its end, and turns a runner's wrapped failure back into its cause. */
public final class Engines {
  private Engines() {}

  public static void runToEnd(Pipeline pipeline) throws IOException {
    PipelineResult result;
    PipelineResult.State state;
    try {
      result = pipeline.run();
      state = result.waitUntilFinish();
    } catch (RuntimeException e) {
      throw explained(e);
    }
    if (state != PipelineResult.State.DONE) {
      throw new IOException("the runner ended the job in state " + state);
    }
    long dropped = DroppedForLateness.in(result);
    if (dropped > 0) {
      throw new IOException(
          "the runner dropped "
              + Words.count(dropped, "element")
              + " as late behind the router, so results are incomplete; run again with"
              + " --runnerSlack=10m");
    }
  }

  static IOException explained(Exception failure) {
    Throwable root = failure;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof UserError mistake) {
        throw mistake;
      }
      root = cause;
    }
    return new IOException(
        "the job failed: " + (root instanceof IOException io ? Words.cause(io) : root.toString()),
        failure);
  }
}
