package dev.latecomer.job;

import dev.latecomer.config.SourceSpec;
import dev.latecomer.connector.file.InputFiles;
import dev.latecomer.lane.Rewind;
import dev.latecomer.monitor.MetricsServer;
import dev.latecomer.monitor.Monitor;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.runner.Execution;
import dev.latecomer.runner.RunnerOptions;
import dev.latecomer.sink.Deliveries;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Manifest;
import dev.latecomer.store.compaction.Compactor;
import dev.latecomer.store.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.beam.sdk.Pipeline;
import org.jspecify.annotations.Nullable;

/** One run of a job, from claiming its folder to its end. */
public final class JobRun {
  /** How a run ended. */
  public enum Ending {
    FINISHED,
    STOPPED,
    CANARY_FAILED,
    DETACHED
  }

  /** How a run ended, and where its output is. */
  public record Outcome(Ending ending, JobFolder folder) {}

  private final RunRequest request;
  private final Consumer<String> say;
  private volatile @Nullable Execution execution;

  public JobRun(RunRequest request, Consumer<String> say) {
    this.request = request;
    this.say = say;
  }

  public Outcome run() throws IOException {
    request.warnOfUnusedOptions(say);
    Optional<JobFolder> earlier = Resumption.find(request);
    new Deliveries(request.job(), request.output()).check(request.runner());
    Manifest manifest = earlier.isPresent() ? earlier.get().manifest() : request.survey(say);
    // The name is how a later run finds this job on a cluster, and its checkpoints.
    request
        .runner()
        .setJobName(
            "latecomer-" + Long.toString(manifest.createdAt().toEpochMilli(), Character.MAX_RADIX));
    boolean isStream = request.job().isStream();
    try (MetricsServer metrics =
            request.metricsAddress() == null ? null : new MetricsServer(request.metricsAddress());
        Closeable lock = lock();
        Execution prepared =
            Execution.prepare(
                request.runner(),
                RunnerOptions.properties(request.settings(), request.runner()),
                Optional.of(InputFiles.absolute(request.output())).filter(folder -> isStream),
                say)) {
      if (Resumption.find(request).isPresent() != earlier.isPresent()) {
        throw new UserError("another run has just started in " + request.output());
      }
      JobFolder folder;
      Pipeline pipeline;
      if (earlier.isPresent()) {
        folder = Resumption.update(earlier.get(), request);
        pipeline =
            request.pipeline(
                folder.manifest(),
                prepared.restoresCheckpoint()
                    ? Rewind.stored(folder)
                    : Resumption.rewind(folder, request, say));
      } else {
        // Built first, so that a mistake in it leaves an earlier run in the folder as it was.
        pipeline = request.pipeline(manifest, Rewind.NONE);
        folder = create(manifest);
      }
      if (isStream) {
        introduce();
      }
      try (Monitor monitor =
          new Monitor(folder, request.canary(), prepared::dropped, this::stop, say)) {
        monitor.start();
        if (metrics != null) {
          metrics.serve(monitor);
        }
        execution = prepared;
        prepared.start(pipeline);
        if (prepared.await()) {
          Compactor.finish(folder.storage());
          return new Outcome(Ending.FINISHED, folder);
        }
        return new Outcome(
            monitor.hasCanaryFailed()
                ? Ending.CANARY_FAILED
                : prepared.wasStopped() ? Ending.STOPPED : Ending.DETACHED,
            folder);
      }
    }
  }

  /** Makes {@link #run} return, from another thread. False if the pipeline has not started. */
  public boolean stop() {
    Execution running = execution;
    if (running != null) {
      running.stop();
    }
    return running != null;
  }

  private JobFolder create(Manifest manifest) throws IOException {
    Closeable lock =
        Storage.at(request.output())
            .lock("reconcile")
            .orElseThrow(
                () ->
                    new UserError(
                        "a reconcile is working on " + request.output() + "; wait for it to end"));
    try (lock) {
      return JobFolder.create(request.output(), manifest);
    }
  }

  private Closeable lock() {
    String output = request.output();
    try {
      return Storage.at(output)
          .lock("run")
          .orElseThrow(
              () ->
                  new UserError(
                      "another run is using " + output + "; stop it, or choose another --output"));
    } catch (IOException e) {
      throw new UserError("--output=" + output + " cannot be written: " + Words.cause(e), e);
    }
  }

  private void introduce() {
    for (SourceSpec source : request.job().sources()) {
      if (source.idleTimeout().isPresent()) {
        say.accept(
            "Note: source "
                + source.name()
                + " has an idle timeout, so another job on the same log may judge some events"
                + " differently.");
      }
      if (source.fields().arrival() == null) {
        say.accept(
            "Note: source "
                + source.name()
                + " has no arrivalField, so records with no log-append time are checked for future"
                + " dates against the wall clock.");
      }
    }
  }
}
