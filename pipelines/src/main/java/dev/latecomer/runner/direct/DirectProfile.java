package dev.latecomer.runner.direct;

import com.google.auto.service.AutoService;
import dev.latecomer.config.Mode;
import dev.latecomer.plugin.Plugin;
import dev.latecomer.problem.Problems;
import dev.latecomer.runner.JobClient;
import dev.latecomer.runner.RunnerProfile;
import dev.latecomer.runner.UnusedRunnerOptions;
import dev.latecomer.store.Stage;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/**
 * Runs in this process, with no checkpoints.
 *
 * <p>It keeps every partial result of an open window until the next snapshot, and reads nothing
 * while it waits for a sink.
 */
@AutoService(Plugin.class)
public final class DirectProfile implements RunnerProfile {
  /**
   * A system property with the default of --targetParallelism, for a process that runs many small
   * jobs. With more than one thread, the runner's scheduler keeps a core busy even while it waits.
   */
  public static final String THREADS = "latecomer.direct.threads";

  @Override
  public String name() {
    return "DirectRunner";
  }

  @Override
  public boolean isDefault() {
    return true;
  }

  @Override
  public Optional<Class<? extends PipelineOptions>> optionsInterface() {
    return Optional.of(DirectOptions.class);
  }

  @Override
  public void configure(Map<String, String> options, Problems problems) {
    options.putIfAbsent("enforceImmutability", "false");
    options.putIfAbsent("enforceEncodability", "false");
    Optional.ofNullable(System.getProperty(THREADS))
        .ifPresent(threads -> options.putIfAbsent("targetParallelism", threads));
  }

  @Override
  public Set<String> claimedOptions() {
    return Set.of("blockOnRun");
  }

  @Override
  public void warnOfUnused(
      UnusedRunnerOptions unused, PipelineOptions options, @Nullable Mode mode) {
    unused.warnIfFalse("blockOnRun", "on DirectRunner, whose job ends with this process");
  }

  @Override
  public boolean runsHere(PipelineOptions options) {
    return true;
  }

  @Override
  public boolean reopensReaders() {
    return true;
  }

  @Override
  public JobClient prepare(
      PipelineOptions options,
      Map<String, String> properties,
      Optional<Stage> stream,
      Consumer<String> say) {
    options.as(DirectOptions.class).setBlockOnRun(false);
    return new JobClient() {};
  }
}
