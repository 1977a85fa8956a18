package dev.latecomer.job;

import dev.latecomer.monitor.MetricsServer;
import dev.latecomer.monitor.Monitor;
import dev.latecomer.runner.Execution;
import dev.latecomer.runner.RunnerOptions;
import dev.latecomer.runner.WorkerModules;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Manifest;
import dev.latecomer.store.Stage;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/**
 * Starts a run's pipelines one after another, follows each to its end, and stops whichever is
 * running.
 */
final class Launcher {
  private final Consumer<String> say;
  private @Nullable MetricsServer metrics;
  private volatile @Nullable Execution execution;
  private volatile boolean startsNoMore;

  Launcher(Consumer<String> say) {
    this.say = say;
  }

  void serveOn(@Nullable MetricsServer server) {
    metrics = server;
  }

  /** {@code stream} is the stage of a stream, which takes checkpoints. */
  Execution prepare(RunRequest request, Manifest manifest, Optional<Stage> stream)
      throws IOException {
    // The name is how a later run finds this job on a cluster, and its checkpoints.
    String id = Long.toString(manifest.createdAt().toEpochMilli(), Character.MAX_RADIX);
    PipelineOptions runner = request.runner();
    runner.setJobName("latecomer-" + id);
    WorkerModules.loadFor(request.job(), runner);
    return Execution.prepare(
        runner, RunnerOptions.properties(request.settings(), runner), stream, say);
  }

  /**
   * It is {@code FINISHED} if the pipeline ran to its end unasked. {@code watched} is where it
   * stores its status.
   */
  JobRun.Ending follow(
      Execution prepared,
      Pipeline pipeline,
      RunRequest request,
      JobFolder watched,
      Consumer<Monitor> setUp)
      throws IOException {
    prepared.waitForCut(request.stopTimeout());
    try (Monitor monitor =
        new Monitor(
            watched,
            request.canary(),
            prepared::dropped,
            prepared::stop,
            !prepared.isDetached(),
            say)) {
      setUp.accept(monitor);
      monitor.start();
      if (metrics != null && request.metricsAddress() != null) {
        metrics.serve(monitor);
      }
      execution = prepared;
      if (startsNoMore) {
        return JobRun.Ending.STOPPED;
      }
      prepared.start(pipeline);
      boolean hasEnded = prepared.await();
      if (monitor.hasCanaryFailed()) {
        return JobRun.Ending.CANARY_FAILED;
      }
      return prepared.wasStopped()
          ? JobRun.Ending.STOPPED
          : hasEnded ? JobRun.Ending.FINISHED : JobRun.Ending.DETACHED;
    }
  }

  /** Returns the pipeline that was started last. */
  Optional<Execution> startNoMore() {
    startsNoMore = true;
    return Optional.ofNullable(execution);
  }

  boolean hasStarted() {
    return execution != null;
  }

  boolean startsNoMore() {
    return startsNoMore;
  }
}

