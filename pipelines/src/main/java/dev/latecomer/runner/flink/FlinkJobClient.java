package dev.latecomer.runner.flink;

import dev.latecomer.runner.JobClient;
import dev.latecomer.store.Stage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/** A job on Flink, which is reached through the REST API wherever there is one. */
final class FlinkJobClient implements JobClient {
  private final PipelineOptions options;
  private final FlinkSetup setup;
  private final @Nullable FlinkRest rest;
  private final boolean restoresCheckpoint;
  private boolean mayHaveOlderCheckpoints = true;

  FlinkJobClient(
      PipelineOptions options,
      Map<String, String> flinkConf,
      Optional<Stage> stream,
      Consumer<String> say)
      throws IOException {
    this.options = options;
    setup = new FlinkSetup(options, flinkConf);
    rest = setup.rest(stream.isPresent()).orElse(null);
    restoresCheckpoint = stream.isPresent() && setup.checkpointIn(stream.get(), say);
    setup.writeConf();
  }

  @Override
  public boolean restoresCheckpoint() {
    return restoresCheckpoint;
  }

  @Override
  public Optional<String> checkpointRoot() {
    return setup.checkpoints().map(Checkpoints::jobRoot);
  }

  @Override
  public boolean isDetached() {
    return !options.as(FlinkPipelineOptions.class).getAttachedMode();
  }

  @Override
  public boolean outlivesProcess() {
    // As for any job under flink run.
    return setup.mode() == FlinkMode.CLIENT;
  }

  @Override
  public Cancellation cancel(@Nullable PipelineResult result) throws IOException {
    if (outlivesProcess()) {
      return Cancellation.LEFT_RUNNING;
    }
    if (rest != null) {
      rest.cancel();
      return Cancellation.REQUESTED;
    }
    return result == null ? Cancellation.ENDS_WITH_PROCESS : JobClient.super.cancel(result);
  }

  @Override
  public OptionalLong dropped(@Nullable PipelineResult result) throws IOException {
    return rest == null ? JobClient.super.dropped(result) : OptionalLong.of(rest.dropped());
  }

  @Override
  public List<String> restartTraces() throws IOException {
    return rest == null ? List.of() : rest.restartTraces();
  }

  @Override
  public synchronized void tidy() {
    Optional<Checkpoints> saved = setup.checkpoints();
    try {
      mayHaveOlderCheckpoints =
          mayHaveOlderCheckpoints && saved.isPresent() && !saved.get().removeOlder();
    } catch (IOException | UncheckedIOException e) {
      // Flink replaces checkpoints while they are listed, so this is tried again.
    }
  }

  @Override
  public void close() throws IOException {
    tidy();
    setup.deleteConf();
  }
}
