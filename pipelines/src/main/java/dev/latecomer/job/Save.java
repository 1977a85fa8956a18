package dev.latecomer.job;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.latecomer.job.seal.Sealer;
import dev.latecomer.monitor.Monitor;
import dev.latecomer.runner.Execution;
import dev.latecomer.runner.RunnerProfile;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Stage;
import dev.latecomer.store.Status;
import dev.latecomer.store.snapshot.CutFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Brings one pipeline of a running stream to a cut, so that the next can go on from a snapshot. A
 * save that is due waits for records to come in, because an idle stream has nothing to save.
 *
 * <p>A state that is slow to save is saved less often, so that the pauses stay under 0.5% of the
 * time. A save starts neither a lane's idle timeout nor the canary's count anew.
 */
final class Save implements AutoCloseable {
  /** How long it waits for a sink, which has its cursor to go on from. */
  static final Duration SINK_PATIENCE = Duration.ofSeconds(3);

  private static final Duration USUAL_PACE = Duration.ofMinutes(10);

  /** Unless it is told a pace, a stream runs this many times as long as its last save took. */
  private static final int RUNS_PER_PAUSE = 200;

  private static final long LOOK_EVERY_MILLIS = 1000;

  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
  private final Stopwatch sinceBegun = Stopwatch.createUnstarted();
  private final Execution pipeline;
  private final Stage stage;

  /** From the start of the last save until this pipeline's. */
  final Duration lastPause;

  private JobFolder folder;
  private long lastRead = Long.MAX_VALUE;
  private boolean wasStored;

  /** {@code last} is the one that this pipeline goes on from. */
  Save(RunRequest request, Execution pipeline, JobFolder folder, Stage stage, @Nullable Save last) {
    this.pipeline = pipeline;
    this.folder = folder;
    this.stage = stage;
    this.lastPause = last == null ? Duration.ZERO : last.sinceBegun.elapsed();
    Duration pace = request.saveEvery();
    // A cluster would get the job anew at each save, so there it is made only if asked for.
    if (pace == null && RunnerProfile.of(request.runner()).runsHere(request.runner())) {
      pace = Comparators.max(USUAL_PACE, lastPause.multipliedBy(RUNS_PER_PAUSE));
    }
    if (pace != null && pipeline.isFollowedToItsEnd()) {
      long wait = pace.toMillis();
      repeat(this::beginIfRecordsCome, wait, Math.max(1, Math.min(wait, LOOK_EVERY_MILLIS)));
    }
  }

  synchronized void begin() throws IOException {
    if (!hasBegun() && !clock.isShutdown()) {
      CutFiles.requestStop(stage);
      sinceBegun.start();
      repeat(this::endIfOnlySinksAreLeft, SINK_PATIENCE.toMillis(), SINK_PATIENCE.toMillis());
    }
  }

  /** Looks every second whether there is a reason to begin. */
  void beginWhen(IOSupplier<Boolean> isDue) {
    repeat(
        () -> {
          if (!hasBegun() && isDue.get()) {
            begin();
          }
        },
        LOOK_EVERY_MILLIS,
        LOOK_EVERY_MILLIS);
  }

  synchronized boolean hasBegun() {
    return sinceBegun.isRunning();
  }

  private void beginIfRecordsCome() throws IOException {
    folder = folder.latest();
    long read = folder.progress().values().stream().mapToLong(Status::read).sum();
    if (read > lastRead) {
      begin();
    }
    lastRead = read;
  }

  private void endIfOnlySinksAreLeft() throws IOException {
    if (wasStored) {
      pipeline.endAtCut();
    }
    wasStored = folder.job().hasSinks() && Sealer.outcome(folder.job(), stage).isPresent();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It ends with the clock.
  private void repeat(Monitor.Check look, long afterMillis, long everyMillis) {
    clock.scheduleWithFixedDelay(
        () -> {
          try {
            look.run();
          } catch (IOException e) {
            // The job itself says so if its folder is away. The next look tries again.
          }
        },
        afterMillis,
        everyMillis,
        TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    synchronized (this) {
      clock.shutdown();
    }
    Uninterruptibles.awaitTerminationUninterruptibly(clock);
  }
}
