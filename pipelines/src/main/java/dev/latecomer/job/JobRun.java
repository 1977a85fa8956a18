package dev.latecomer.job;

import dev.latecomer.config.Durations;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.Mode;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.job.lookup.TableIntake;
import dev.latecomer.monitor.MetricsServer;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.runner.Execution;
import dev.latecomer.runner.RunnerProfile;
import dev.latecomer.sink.JobSink;
import dev.latecomer.sink.SinkFeed;
import dev.latecomer.sink.Takeover;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Manifest;
import dev.latecomer.store.OwnFiles;
import dev.latecomer.store.Stage;
import dev.latecomer.store.lookup.TableNews;
import dev.latecomer.store.progress.Heartbeat;
import dev.latecomer.store.upgrade.Upgrade;
import dev.latecomer.window.WindowPolicy;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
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

  /**
   * How a run ended, and where its output is. An incremental run that got to its end has a report.
   */
  public record Outcome(Ending ending, JobFolder folder, @Nullable IncrementReport report) {
    Outcome(Ending ending, JobFolder folder) {
      this(ending, folder, null);
    }
  }

  /** What a new job takes over from another. */
  public interface Seed {
    default Manifest adapt(Manifest surveyed) throws IOException {
      return surveyed;
    }

    /** The files of a lookup table that must be there, in the order in which they take effect. */
    default List<String> tableFiles(String lookup) {
      return List.of();
    }

    /** Adds to the job's folder before anything is read. */
    default void plant(JobFolder folder) throws IOException {}
  }

  private final RunRequest request;
  private final Seed seed;
  private final MetricsServer.Pages pages;
  private final Consumer<String> say;
  private final CompletableFuture<Boolean> hasReturned = new CompletableFuture<>();
  private final Launcher launcher;
  private final StreamRun stream;

  public JobRun(RunRequest request, MetricsServer.Pages pages, Consumer<String> say) {
    this(request, new Seed() {}, pages, say);
  }

  public JobRun(RunRequest request, Seed seed, MetricsServer.Pages pages, Consumer<String> say) {
    this.pages = pages;
    this.seed = seed;
    this.request = request;
    this.say = say;
    this.launcher = new Launcher(say);
    this.stream = new StreamRun(request, launcher, say);
  }

  public Outcome run() throws IOException {
    request.warnOfUnusedOptions(say);
    boolean resumes = Resumption.find(request).isPresent();
    Takeover sinks =
        Takeover.check(
            JobSink.allOf(request.job()),
            request.output(),
            resumes || request.overwrite(),
            request.runner());
    Manifest fresh = resumes ? null : seed.adapt(request.survey(say));
    try (TableNews tables =
            resumes ? new TableNews() : TableIntake.first(request.job(), seed::tableFiles, say);
        MetricsServer metrics =
            request.metricsAddress() == null
                ? null
                : new MetricsServer(request.metricsAddress(), pages);
        Closeable lock = lock()) {
      if (resumes) {
        Upgrade.inPlace(request.root(), "run");
      }
      Optional<JobFolder> earlier = Resumption.find(request);
      if (earlier.isPresent() != resumes) {
        throw new UserError("another run has just started in " + request.output());
      }
      if (request.overwrite() && !request.discardsHistory()) {
        LostHistory.requireNone(request);
      }
      launcher.serveOn(metrics);
      StreamStop.forget(request);
      if (earlier.isPresent()) {
        sinks.resume(earlier.get(), say);
      }
      return stream.goOnFrom(
          fresh == null ? resume(earlier.orElseThrow()) : begin(fresh, tables, sinks));
    } finally {
      hasReturned.complete(true);
    }
  }

  /** Makes {@link #run} return, from another thread. False if no pipeline has started. */
  public boolean stop() {
    Optional<Execution> running = launcher.startNoMore();
    running.ifPresent(Execution::stop);
    if (request.job().mode().commitsAsItGoes()
        && running.filter(Execution::hasRunToItsEnd).isPresent()) {
      // Its snapshot is being written.
      hasReturned
          .completeOnTimeout(false, request.stopTimeout().toMillis(), TimeUnit.MILLISECONDS)
          .join();
    }
    return running.isPresent();
  }

  /** Whether the folder is this run's, and a pipeline has begun in it. */
  public boolean hasStarted() {
    return launcher.hasStarted();
  }

  private Outcome begin(Manifest manifest, TableNews tables, Takeover sinks) throws IOException {
    RunStart start = request.firstStart();
    Optional<Stage> ofStream =
        Optional.ofNullable(start.stage()).filter(stage -> request.job().mode().commitsAsItGoes());
    // Prepared and built first, so that a mistake leaves an earlier run in the folder as it was.
    try (Execution prepared = launcher.prepare(request, manifest, ofStream)) {
      Pipeline pipeline = request.pipeline(manifest, start);
      request.requireAttached(prepared);
      JobFolder folder = create(manifest);
      seed.plant(folder);
      sinks.begin(folder, say);
      folder = TableIntake.commit(folder, tables, false, say);
      introduce(manifest);
      if (ofStream.isPresent()) {
        ofStream.get().beginStream();
        return stream.follow(prepared, pipeline, folder, ofStream.get());
      } else if (request.job().mode() != Mode.INCREMENTAL) {
        Stage stage = Stage.ofOnlyRun(request.root()).begin();
        Ending ending = launcher.follow(prepared, pipeline, request, folder, monitor -> {});
        folder = folder.latest();
        if (prepared.hasRunToItsEnd()) {
          stage.discard();
          SinkFeed.updateAll(folder, request.runner());
        }
        return new Outcome(prepared.hasRunToItsEnd() ? Ending.FINISHED : ending, folder);
      }
    }
    return new IncrementalRun(request, launcher, say)
        .run(JobFolder.open(request.output()), manifest);
  }

  private Outcome resume(JobFolder earlier) throws IOException {
    // A job on a cluster may still be running with no lock.
    if (RunnerProfile.of(request.runner()).runsHere(request.runner())) {
      OwnFiles.deleteUnfinished(earlier.storage());
    }
    JobFolder folder = StreamRun.recover(Resumption.withCredentialsOf(request, earlier));
    boolean isAdjusted = !Resumption.adjustments(folder, request).isEmpty();
    if ((request.job().mode() == Mode.INCREMENTAL || isAdjusted)
        && !StreamRun.isAtSnapshot(folder)) {
      Outcome caughtUp =
          new StreamRun(request.asStored(folder.manifest().options()), launcher, say)
              .catchUp(folder);
      if (caughtUp.ending() != Ending.FINISHED) {
        return caughtUp;
      }
      folder = caughtUp.folder();
    }
    Manifest manifest = Resumption.next(folder, request, say);
    introduce(manifest);
    if (request.job().hasLookups() && StreamRun.isAtSnapshot(folder)) {
      try (TableNews rows = new TableNews()) {
        TableIntake.read(folder.with(manifest), rows, say);
        folder = TableIntake.commit(folder, rows, false, say);
      }
    }
    return request.job().mode() == Mode.INCREMENTAL
        ? new IncrementalRun(request, launcher, say).run(folder, manifest)
        : stream.resume(folder, manifest);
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
      // Dataflow's --update takes the place of a running job.
      if (!request.settings().values().containsKey("update")
          && Heartbeat.isHeardWithoutLock(Storage.at(output))) {
        throw new UserError(
            "a job that was submitted earlier is still writing to "
                + output
                + "; end it with: latecomer stop "
                + output);
      }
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

  private void introduce(Manifest manifest) {
    JobSpec job = manifest.job(request.settings());
    Duration reach = job.idReach();
    if (RunnerProfile.of(request.runner()).limitsState()
        && job.columns().keepsIds()
        && reach == null
        && !job.isShardedById()) {
      say.accept(
          "Note: a key's ids are kept in one state value, which this runner limits. If one key may"
              + " have a million ids in its open windows, start the job with --shardBy=id.");
    }
    if (manifest.keepsVersionsInPlace(request.settings())) {
      say.accept(
          "Note: this job began when an id belonged to one key and window, so a version with"
              + " another is counted beside the old one. latecomer migrate makes an id one record"
              + " wherever it is.");
    } else if (reach != null && job.idWithin() == null) {
      String far = " So is one whose time is over " + Durations.format(reach.toMillis()) + " away.";
      say.accept(
          "Note: with no duration in --idWithin an id belongs to one key, so a record with another"
              + " key is counted beside the old one."
              + (reach.toMillis() == WindowPolicy.FOREVER.getMillis() ? "" : far));
    } else if (job.retiresIds()
        && request.settings().get(JobOption.SHARD_BY).filter("key"::equalsIgnoreCase).isPresent()) {
      say.accept("Note: --shardBy=key has no effect, because a version may have another key.");
    }
    for (SourceSpec source : job.mode().commitsAsItGoes() ? job.sources() : List.<SourceSpec>of()) {
      String note = "Note: source " + source.name() + " has ";
      if (source.idleTimeout().isPresent()) {
        say.accept(
            note
                + "an idle timeout, so another job on the same log may judge some events"
                + " differently.");
      }
      if (source.fields().arrival() == null) {
        say.accept(
            note
                + "no arrivalField, so records with no log-append time are checked for future"
                + " dates against the wall clock.");
      }
    }
  }
}
