package dev.latecomer.job;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.latecomer.config.Mode;
import dev.latecomer.connector.file.InputFiles;
import dev.latecomer.job.lookup.TableIntake;
import dev.latecomer.job.lookup.TableWatch;
import dev.latecomer.lane.Rewind;
import dev.latecomer.monitor.Monitor;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.runner.Execution;
import dev.latecomer.sink.SinkFeed;
import dev.latecomer.sink.Takeover;
import dev.latecomer.store.Commit;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Log;
import dev.latecomer.store.Manifest;
import dev.latecomer.store.Stage;
import dev.latecomer.store.lookup.TableNews;
import dev.latecomer.store.lookup.TablesNote;
import dev.latecomer.store.snapshot.CutFiles;
import dev.latecomer.store.snapshot.Snapshot;
import dev.latecomer.store.transaction.Transaction;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/**
 * Runs a stream. Each of its pipelines starts in the same way, whether the last one was stopped,
 * killed, left to itself or paused for a save: what that one had stored is {@linkplain #recover
 * committed}, and the next goes on from {@linkplain Rewind where the log then stands}.
 */
final class StreamRun {
  private final Launcher launcher;
  private final Consumer<String> say;
  private RunRequest request;

  /** The one that ended the last pipeline, if another is to follow. */
  private @Nullable Save pausedFor;

  private @Nullable TableWatch tables;
  private @Nullable Monitor lastMonitor;
  private @Nullable Thread feeder;

  StreamRun(RunRequest request, Launcher launcher, Consumer<String> say) {
    this.request = request;
    this.launcher = launcher;
    this.say = say;
  }

  /** Whether the folder holds nothing that its last snapshot does not know of. */
  static boolean isAtSnapshot(JobFolder folder) throws IOException {
    return Stage.ofStream(folder.root()).isEmpty()
        && (folder.job().mode() == Mode.INCREMENTAL || folder.snapshot().number() > 0);
  }

  /**
   * Commits what the last pipeline had stored, on which its checkpoints count, and its snapshot if
   * it came to a cut.
   */
  static JobFolder recover(JobFolder folder) throws IOException {
    Log log = folder.log();
    for (Stage stage : Stage.ofStream(InputFiles.absolute(folder.root()))) {
      for (int part = 0; part < folder.job().scopes().size(); part++) {
        Transaction transaction = new Transaction(stage, part);
        Commit draft = transaction.pending(log);
        log = draft.added().isEmpty() ? log : transaction.commitAsItIs(draft, log);
      }
    }
    try {
      StreamStop.seal(folder);
    } catch (UnbalancedStop e) {
      // It goes on as if it had been killed before the cut.
    }
    return folder.latest();
  }

  JobRun.Outcome resume(JobFolder folder, Manifest manifest) throws IOException {
    return run(
        folder,
        isAtSnapshot(folder) ? AddedLanes.takeIn(request, folder, manifest, say) : manifest,
        false);
  }

  /**
   * Starts the next pipeline after each save. To the user it is all one run, so that needs nothing
   * of a source that a running stream would wait for.
   */
  JobRun.Outcome goOnFrom(JobRun.Outcome first) throws IOException {
    JobRun.Outcome outcome = first;
    while (pausedFor != null && isWanted(outcome.folder())) {
      request = request.again();
      JobFolder folder = outcome.folder();
      Manifest manifest = folder.manifest();
      try {
        manifest = AddedLanes.takeIn(request, folder, manifest, say);
      } catch (UserError sourceIsAway) {
        // The monitor goes on looking for lanes.
      }
      outcome = run(withNewTables(folder), manifest, false);
    }
    // The stop came just after a save, which did not wait for the sinks.
    if (pausedFor != null || (feeder != null && feeder.isAlive())) {
      Takeover.renew(outcome.folder(), request.runner(), say);
    }
    return outcome;
  }

  private JobFolder withNewTables(JobFolder folder) throws IOException {
    boolean isLive = tables != null && tables.findsATableLive();

    try (TableNews rows = new TableNews()) {
      try {
        TableIntake.read(folder, rows, this::sayOfSave);
      } catch (UserError | UncheckedIOException tableIsAway) {
        // The next pipeline's watch says so, and goes on looking.
        TablesNote.release(folder.storage());
        return folder;
      }
      return TableIntake.commit(folder, rows, isLive, this::sayOfSave);
    }
  }

  /** For a table that keeps changing it saves every few seconds, which would fill the screen. */
  private void sayOfSave(String said) {
    if (tables == null || !tables.holdsEvents() || said.startsWith("Warning")) {
      say.accept(said);
    }
  }

  /** Resumes only as far as the folder's receipts go, and takes a snapshot there. */
  JobRun.Outcome catchUp(JobFolder folder) throws IOException {
    say.accept(
        "The stream did not stop at a snapshot, so it first catches up with its earlier settings.");
    return run(folder, folder.manifest().with(Resumption.confirmedPlans(folder, request)), true);
  }

  /** One that stops at once has {@code FINISHED} when it is at its snapshot. */
  private JobRun.Outcome run(JobFolder earlier, Manifest manifest, boolean stopsAtOnce)
      throws IOException {
    Snapshot snapshot = earlier.snapshot();
    boolean isAtSnapshot = isAtSnapshot(earlier);
    Stage stage =
        resumableStage(earlier).orElseGet(() -> Stage.next(request.root(), snapshot.number() + 1));
    try (Execution prepared = launcher.prepare(request, manifest, Optional.of(stage))) {
      request.requireAttached(prepared);
      if (stopsAtOnce && prepared.isDetached()) {
        throw new UserError(
            "catching up must be followed to its end; run it attached, or with the earlier settings"
                + " and then latecomer stop");
      }
      Rewind rewind =
          !isAtSnapshot && prepared.restoresCheckpoint()
              ? Rewind.stored(earlier)
              : rewind(earlier, stage, isAtSnapshot);
      Pipeline pipeline = request.pipeline(manifest, new RunStart(rewind, snapshot, stage, false));
      // Before the manifest changes, so that new settings never meet a folder that looks untouched.
      stage.beginStream();
      for (Stage other : Stage.ofRuns(request.root())) {
        if (!other.equals(stage)) {
          other.discard();
        }
      }
      Transaction.deleteOrphans(request.root());
      for (String scope : request.job().scopes()) {
        new CutFiles(stage, scope).withdrawStop();
      }
      JobFolder folder = manifest.equals(earlier.manifest()) ? earlier : earlier.rewrite(manifest);
      if (!stopsAtOnce) {
        if (pausedFor == null) {
          SinkFeed.updateAll(folder, request.runner());
        }
        return follow(prepared, pipeline, folder, stage);
      }
      CutFiles.requestStop(stage);
      JobRun.Outcome outcome = follow(prepared, pipeline, folder, stage);
      if (prepared.wasStopped()) {
        return outcome;
      } else if (!isAtSnapshot(outcome.folder())) {
        throw new IOException("the stream ended before it had caught up; run it again");
      }
      return new JobRun.Outcome(JobRun.Ending.FINISHED, outcome.folder());
    }
  }

  /**
   * Takes a snapshot if the pipeline runs to its end, which it does when its input ends, at a save,
   * and when it is stopped in time.
   */
  JobRun.Outcome follow(Execution prepared, Pipeline pipeline, JobFolder before, Stage stage)
      throws IOException {
    Save save = new Save(request, prepared, before, stage, pausedFor);
    if (request.job().hasLookups() && !request.job().mode().ends()) {
      tables = new TableWatch(before, save.lastPause, say);
      save.beginWhen(tables::isPauseDue);
    }
    JobRun.Ending ending;
    try (save) {
      ending =
          launcher.follow(
              prepared,
              pipeline,
              request,
              before,
              monitor -> {
                if (prepared.isFollowedToItsEnd()) {
                  monitor.whenLanesAreAdded(save::begin);
                }
                Optional.ofNullable(lastMonitor).ifPresent(monitor::goOnFrom);
                lastMonitor = monitor;
              });
    }
    pausedFor = null;
    boolean isSealed =
        prepared.hasRunToItsEnd() && (StreamStop.seal(before) || stage.isCommitted());
    JobFolder folder = before.latest();
    if (!isSealed) {
      return new JobRun.Outcome(ending, folder);
    }
    boolean hasPaused = ending == JobRun.Ending.FINISHED && !folder.isFinished();
    if (hasPaused
        && (save.hasBegun() || (tables != null && tables.holdsEvents()))
        && isWanted(folder)) {
      pausedFor = save;
      feedSinksInPassing(folder);
    } else if (hasSinksOf(folder)) {
      Takeover.renew(folder, request.runner(), say);
    }
    return new JobRun.Outcome(
        folder.isFinished() ? JobRun.Ending.FINISHED : hasPaused ? JobRun.Ending.STOPPED : ending,
        folder);
  }

  private boolean isWanted(JobFolder folder) throws IOException {
    return !launcher.startsNoMore() && !StreamStop.isRequested(folder);
  }

  /** A sink that is away, or that hangs, must not keep back a stream that has paused to save. */
  private void feedSinksInPassing(JobFolder folder) {
    if (feeder == null || !feeder.isAlive()) {
      PipelineOptions options = request.runner();
      feeder = new Thread(() -> feedSinks(folder, options), "feed-sinks");
      feeder.setDaemon(true);
      feeder.start();
      Uninterruptibles.joinUninterruptibly(feeder, Save.SINK_PATIENCE);
    }
  }

  private void feedSinks(JobFolder folder, PipelineOptions options) {
    try {
      SinkFeed.updateAll(folder, options);
    } catch (IOException e) {
      say.accept(
          "Warning: a sink is behind the folder, and is tried again after the next commit: "
              + Words.harmless(Objects.requireNonNullElse(e.getCause(), e).getMessage() + "."));
    }
  }

  /**
   * The stage whose checkpoints still hold. After a cut they do not, and with other sinks or shards
   * they do not fit.
   */
  private Optional<Stage> resumableStage(JobFolder folder) throws IOException {
    Integer shards = request.job().shards();
    boolean fits = hasSinksOf(folder) && (shards == null || shards == folder.manifest().shards());
    for (Stage stage : fits ? Stage.ofStream(request.root()) : List.<Stage>of()) {
      boolean isCut = false;
      for (String scope : request.job().scopes()) {
        isCut |= new CutFiles(stage, scope).watermark().isPresent();
      }
      if (!isCut) {
        return Optional.of(stage);
      }
    }
    return Optional.empty();
  }

  private boolean hasSinksOf(JobFolder folder) {
    return folder.job().sinks().equals(request.job().sinks());
  }

  private Rewind rewind(JobFolder folder, Stage stage, boolean isAtSnapshot) throws IOException {
    sayOfSave(
        isAtSnapshot
            ? "Resuming from the folder's snapshot, after "
                + Words.count(folder.snapshot().recordsRead(), "record")
                + "."
            : "Resuming. There is no checkpoint to restore, so the records of the open windows are"
                + " read again.");
    Rewind rewind =
        isAtSnapshot ? Rewind.to(folder.snapshot()) : RememberedVersions.startOf(folder, stage);
    rewind.store(folder);
    return pausedFor == null ? rewind : rewind.afterSave();
  }
}
