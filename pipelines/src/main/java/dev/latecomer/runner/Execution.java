package dev.latecomer.runner;

import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.route.DroppedForLateness;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.StreamingOptions;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline on its runner, which can be waited for, watched and stopped in the same way on each.
 */
public final class Execution implements Closeable {
  private final PipelineOptions options;
  private final CompletableFuture<Boolean> isDone = new CompletableFuture<>();
  private @Nullable FlinkRest flink;
  private @Nullable FlinkSetup flinkSetup;
  private volatile @Nullable PipelineResult result;
  private volatile boolean isStopping;
  private boolean restoresCheckpoint;

  private Execution(PipelineOptions options) {
    this.options = options;
  }

  /**
   * Checks that the runner can be reached, and settles its options.
   *
   * @param checkpointFolder for a stream, the job's folder
   */
  public static Execution prepare(
      PipelineOptions options,
      Map<String, String> flinkConf,
      Optional<String> checkpointFolder,
      Consumer<String> say)
      throws IOException {
    Execution execution = new Execution(options);
    String runner = options.getRunner().getSimpleName();
    if (runner.equals("FlinkRunner")) {
      FlinkSetup setup = new FlinkSetup(options, flinkConf);
      execution.flink = setup.rest(checkpointFolder.isPresent()).orElse(null);
      if (checkpointFolder.isPresent()) {
        execution.restoresCheckpoint = setup.checkpointIn(checkpointFolder.get(), say);
      }
      setup.writeConf();
      execution.flinkSetup = setup;
    } else if (runner.equals("DirectRunner")) {
      options.as(DirectOptions.class).setBlockOnRun(false);
    }
    return execution;
  }

  /** Whether the runner brings back the open windows by itself. */
  public boolean restoresCheckpoint() {
    return restoresCheckpoint;
  }

  public void start(Pipeline pipeline) {
    Thread thread =
        new Thread(
            new FutureTask<>(() -> run(pipeline)) {
              @Override
              protected void set(Boolean done) {
                isDone.complete(done);
              }

              @Override
              protected void setException(Throwable failure) {
                isDone.completeExceptionally(failure);
              }
            },
            "pipeline");
    thread.setDaemon(true);
    thread.start();
  }

  private boolean run(Pipeline pipeline) throws IOException {
    PipelineResult running = pipeline.run();
    result = running;
    if (isDetached()) {
      return false;
    }
    PipelineResult.State state = running.waitUntilFinish();
    if (state != PipelineResult.State.DONE) {
      throw new IOException("the runner ended it in state " + state);
    }
    long dropped = DroppedForLateness.in(running);
    if (dropped > 0) {
      throw new IOException(
          "the runner dropped "
              + Words.count(dropped, "element")
              + " as late behind the router; run again with --runnerSlack=10m");
    }
    return true;
  }

  private boolean isDetached() {
    if (options.getRunner().getSimpleName().equals("DataflowRunner")) {
      // A batch, which is a reconcile, must be followed to its end whatever the config says.
      return options.as(StreamingOptions.class).isStreaming()
          && !options.as(DirectOptions.class).isBlockOnRun();
    }
    return options.getRunner().getSimpleName().equals("FlinkRunner")
        && !options.as(FlinkPipelineOptions.class).getAttachedMode();
  }

  /** True if the pipeline ran to its end; false if it was stopped, or left running on a cluster. */
  public boolean await() throws IOException {
    try {
      return isDone.get();
    } catch (InterruptedException e) {
      stop();
      return false;
    } catch (ExecutionException e) {
      if (isStopping) {
        return false;
      }
      throw explained(e);
    }
  }

  public boolean wasStopped() {
    return isStopping;
  }

  /** Stops the pipeline without making any window final, and waits a while for it to end. */
  public void stop() {
    isStopping = true;
    CompletableFuture<Boolean> ended = isDone.exceptionally(cancelled -> false);
    // It may not have been submitted yet, so the request is repeated.
    for (int attempt = 0; attempt < 30 && !ended.isDone(); attempt++) {
      try {
        cancel();
        ended.get(1, TimeUnit.SECONDS);
      } catch (IOException | TimeoutException | ExecutionException e) {
        LockSupport.parkNanos(e instanceof IOException ? 300_000_000 : 0);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        break;
      }
    }
    isDone.complete(false);
  }

  private void cancel() throws IOException {
    PipelineResult running = result;
    if (flink != null) {
      flink.cancel();
    } else if (running != null) {
      running.cancel();
    } else if (flinkSetup != null) {
      isDone.complete(false); // Embedded Flink ends with this process.
    }
  }

  /** Beam's own count of elements dropped as late, if the runner can tell it now. */
  public OptionalLong dropped() {
    PipelineResult running = result;
    try {
      return flink != null
          ? OptionalLong.of(flink.dropped())
          : running == null
              ? OptionalLong.empty()
              : OptionalLong.of(DroppedForLateness.in(running));
    } catch (IOException e) {
      return OptionalLong.empty();
    }
  }

  @Override
  public void close() throws IOException {
    if (flinkSetup != null) {
      flinkSetup.deleteConf();
    }
  }

  /** Runners wrap a failure many times over, and a cluster sends only its text. */
  private static IOException explained(Exception failure) {
    Throwable root = failure;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof UserError mistake) {
        throw mistake;
      }
      root = cause;
    }
    return new IOException(
        "the job failed: "
            + (root instanceof IOException io
                ? Words.cause(io)
                : root.toString().lines().findFirst().orElse("")),
        failure);
  }
}
