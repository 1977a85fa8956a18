package dev.latecomer.runner.wrapped;

import com.google.auto.service.AutoService;
import dev.latecomer.plugin.Plugin;
import dev.latecomer.problem.Problems;
import dev.latecomer.runner.RunnerProfile;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.options.PipelineOptions;

/** Shows that one package is enough to add a runner profile. */
@AutoService(Plugin.class)
public final class WrappedProfile implements RunnerProfile {
  @Override
  public String name() {
    return "WrappedRunner";
  }

  @Override
  public void configure(Map<String, String> options, Problems problems) {
    options.putIfAbsent("enforceImmutability", "false");
    options.putIfAbsent("enforceEncodability", "false");
    if (options.containsKey("targetParallelism")) {
      problems.add("--targetParallelism is refused on WrappedRunner");
    }
  }

  @Override
  public Optional<String> propertyPrefix() {
    return Optional.of("wrappedConf.");
  }

  @Override
  public boolean runsHere(PipelineOptions options) {
    return true;
  }

  @Override
  public boolean reopensReaders() {
    return true;
  }
}
