package dev.latecomer.job;

import dev.latecomer.config.Settings;
import dev.latecomer.problem.Words;
import dev.latecomer.runner.FlinkMode;
import dev.latecomer.store.JobFolder;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/**
 * Warns of runner options that are valid but do nothing in the command at hand. They are not
 * refused, because one config file may serve several commands and runners.
 */
public final class UnusedRunnerOptions {
  /** What Beam declares for all of Google Cloud, and only Dataflow reads. */
  private static final Set<String> DATAFLOW_ONLY =
      Set.of("enableStreamingEngine", "workerRegion", "workerZone", "zone", "dataflowKmsKey");

  private static final String CHECKPOINTS =
      "checkpoint.*|minPauseBetweenCheckpoints|numConcurrentCheckpoints|failOnCheckpointingErrors"
          + "|finishBundleBeforeCheckpointing|.*[eE]xternalizedCheckpoints.*|reportCheckpointDuration"
          + "|.*[uU]nalignedCheckpointEnabled";
  private static final String RESTORE = "savepointPath|allowNonRestoredState";

  private final Map<String, String> given = new LinkedHashMap<>();
  private final List<String> warnings = new ArrayList<>();

  private UnusedRunnerOptions(Settings settings) {
    given.putAll(settings.forRunner());
    settings
        .under(Settings.FLINK_PREFIX)
        .forEach((key, value) -> given.put(Settings.FLINK_PREFIX + key, value));
    given.values().removeIf(String::isEmpty);
  }

  /** {@code settings} are those that the user gave. */
  public static List<String> ofRun(Settings settings, RunRequest request) {
    UnusedRunnerOptions options = new UnusedRunnerOptions(settings);
    options.checkRunner(request.runner(), usesGoogle(settings));
    options.warn(
        "jobName|flinkConf.pipeline.name",
        "because a job is found again by the name that it is given");
    options.warnIfFalse("streaming", "because a run is always a streaming job");
    if (isOn(request.runner(), "Flink")) {
      options.checkFlink(request.runner());
      options.checkFlinkRun(request.runner(), request.job().isStream());
    }
    return options.warnings;
  }

  public static List<String> ofReconcile(
      Settings settings, PipelineOptions runner, JobFolder folder) {
    UnusedRunnerOptions options = new UnusedRunnerOptions(settings);
    options.checkRunner(
        runner, folder.root().startsWith("gs:") || usesGoogle(folder.manifest().options()));
    if (isOn(runner, "Flink")) {
      options.checkFlink(runner);
      FlinkPipelineOptions flink = runner.as(FlinkPipelineOptions.class);
      if (!flink.isStreaming() && !flink.getUseDataStreamForBatch()) {
        options.warn(
            CHECKPOINTS
                + "|"
                + RESTORE
                + "|stateBackend.*|maxBundle.*|maxParallelism|autoWatermarkInterval|operatorChaining"
                + "|shutdownSourcesAfterIdleMs|numberOfExecutionRetries|executionRetryDelay"
                + "|forceSlotSharingGroup|flinkConf.(state|execution.checkpointing)\\..*",
            "on a reconcile, which is a batch job");
      }
    }
    return options.warnings;
  }

  /** A profile runs no pipeline, and needs Beam's options only to read from a bucket. */
  public static List<String> ofProfile(Settings settings) {
    UnusedRunnerOptions options = new UnusedRunnerOptions(settings);
    boolean usesGoogle = usesGoogle(settings);
    options.warn(
        name -> !usesGoogle || !owners(name).contains("Google"),
        "on profile, which uses no runner");
    return options.warnings;
  }

  private void checkRunner(PipelineOptions runner, boolean usesGoogle) {
    String name = runner.getRunner().getSimpleName();
    Set<String> applies = new HashSet<>(Set.of("Beam", name.replace("Runner", "")));
    if (usesGoogle || isOn(runner, "Dataflow")) {
      applies.add("Google");
    }
    warn(
        option -> owners(option).equals(Set.of("Google")) && !applies.contains("Google"),
        "on a job that uses nothing of Google Cloud");
    warn(option -> Collections.disjoint(owners(option), applies), "on " + name);
    if (isOn(runner, "Direct")) {
      warnIfFalse("blockOnRun", "on DirectRunner, whose job ends with this process");
    }
  }

  private void checkFlink(PipelineOptions runner) {
    // What a run is given anyway is no wish of the user's.
    given.entrySet().removeAll(RunnerOptions.FLINK.entrySet());
    warn(
        "jobCheckIntervalInSecs|fileInputSplitMaxSizeMB|autoBalanceWriteFilesShardingEnabled|enableStableInputDrain",
        "on any step of this pipeline");
    switch (FlinkMode.of(runner)) {
      case EMBEDDED -> {
        warnIfFalse("attachedMode", "on embedded Flink, whose job ends with this process");
        warn("filesToStage", "on embedded Flink");
        warn(
            "flinkConf.(env\\..*|jobmanager.memory.*|taskmanager.memory.(process|flink|jvm-|.*heap).*)",
            "on embedded Flink; give JVM options, such as the heap, in JAVA_OPTS");
      }
      case CLUSTER ->
          warn(
              "flinkConf.(env|jobmanager|taskmanager)\\..*",
              "on a cluster that is already running; change the cluster's own configuration");
      case CLIENT ->
          warn(
              "flinkConf.*|filesToStage|" + RESTORE,
              "under flink run; use its own -D, -C, -s and -n");
    }
    warn("flinkConf.pipeline.object-reuse", "here; use --objectReuse");
  }

  private void checkFlinkRun(PipelineOptions runner, boolean isStream) {
    warn(
        "executionModeForBatch|useDataStreamForBatch|reIterableGroupByKeyResult|forceSlotSharingGroup",
        "on a run, which is always a streaming job");
    if (FlinkMode.of(runner) == FlinkMode.EMBEDDED) {
      warn("flinkConf.parallelism.default", "on embedded Flink; use --parallelism");
    }
    if (isStream) {
      warnIfFalse(
          "externalizedCheckpointsEnabled|retainExternalizedCheckpointsOnCancellation",
          "on a stream, which keeps its checkpoints in order to resume");
      warn(
          "stateBackendFactory|flinkConf.(state.backend(.type)?|state.checkpoints.dir"
              + "|execution.checkpointing.(dir|interval))",
          "on a stream; use --stateBackend, --stateBackendStoragePath and --checkpointingInterval");
      return;
    }
    FlinkPipelineOptions flink = runner.as(FlinkPipelineOptions.class);
    boolean hasBackend = flink.getStateBackend() != null;
    if (!hasBackend) {
      warn("stateBackendStoragePath", "on a job that reads files, without --stateBackend");
    }
    if (flink.getCheckpointingInterval() <= 0
        || (hasBackend && flink.getStateBackendStoragePath() == null)) {
      warn(CHECKPOINTS, "on a job that reads files, which takes no checkpoints here");
    }
    if (FlinkMode.of(runner) == FlinkMode.EMBEDDED) {
      warn(RESTORE, "on a job that reads files, which always starts afresh");
    }
  }

  private void warnIfFalse(String names, String where) {
    warn(name -> name.matches(names) && "false".equalsIgnoreCase(given.get(name)), where);
  }

  private void warn(String names, String where) {
    warn(name -> name.matches(names), where);
  }

  /** Names each option once, and never its value, which may be a secret. */
  private void warn(Predicate<String> isIgnored, String where) {
    List<String> names = given.keySet().stream().filter(isIgnored).toList();
    names.forEach(given::remove);
    if (!names.isEmpty()) {
      warnings.add(
          "Warning: --"
              + Words.harmless(String.join(", --", names))
              + (names.size() == 1 ? " has" : " have")
              + " no effect "
              + where
              + ".");
    }
  }

  /**
   * Who reads an option: Direct, Flink, Dataflow, Portable, Google's clients, or Beam on any
   * runner.
   */
  private static Set<String> owners(String name) {
    if (name.startsWith(Settings.FLINK_PREFIX)) {
      return Set.of("Flink");
    } else if (DATAFLOW_ONLY.contains(name)) {
      return Set.of("Dataflow");
    } else if (name.equals("blockOnRun")) {
      return Set.of("Direct", "Dataflow");
    } else if (name.equals("filesToStage")) {
      return Set.of("Flink", "Dataflow");
    }
    Set<String> owners =
        PipelineOptionsFactory.getRegisteredOptions().stream()
            .flatMap(type -> Stream.of(type.getMethods()))
            .filter(method -> method.getName().equalsIgnoreCase("set" + name))
            .map(UnusedRunnerOptions::owner)
            .collect(Collectors.toSet());
    // Dataflow declares some of Google's options again.
    return owners.isEmpty()
        ? Set.of("Beam")
        : owners.contains("Google") ? Set.of("Google") : owners;
  }

  private static String owner(Method setter) {
    String type = setter.getDeclaringClass().getName();
    return Stream.of("Direct", "Flink", "Dataflow")
        .filter(
            runner -> type.startsWith("org.apache.beam.runners." + runner.toLowerCase(Locale.ROOT)))
        .findFirst()
        .orElse(
            type.contains(".gcp.") ? "Google" : type.contains("Portable") ? "Portable" : "Beam");
  }

  private static boolean isOn(PipelineOptions options, String runner) {
    return options.getRunner().getSimpleName().equals(runner + "Runner");
  }

  private static boolean usesGoogle(Settings settings) {
    return settings.bySource().values().stream()
        .flatMap(source -> source.values().values().stream())
        .anyMatch(value -> value.startsWith("gs://") || value.contains("bigquery://"));
  }
}
