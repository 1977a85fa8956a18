package dev.latecomer.runner.dataflow;

import com.google.auto.service.AutoService;
import dev.latecomer.plugin.Plugin;
import dev.latecomer.problem.Problems;
import dev.latecomer.problem.Words;
import dev.latecomer.runner.JobClient;
import dev.latecomer.runner.RunnerProfile;
import dev.latecomer.store.Stage;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.sdk.options.ExperimentalOptions;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.StreamingOptions;

/**
 * Submits to Google's service, whose workers are on other machines.
 *
 * <p>Runner v2 is refused, because it reads a source as a splittable {@code DoFn}, and the
 * watermarks are not known to be right there. Every run is a streaming job, which also keeps each
 * upload's buffer at 1 MiB. Only a Kafka reader reports a backlog for autoscaling.
 */
@AutoService(Plugin.class)
public final class DataflowProfile implements RunnerProfile {
  @Override
  public String name() {
    return "DataflowRunner";
  }

  @Override
  public void configure(Map<String, String> options, Problems problems) {
    // Beam's own default for it asks Cloud Storage about the bucket.
    options.putIfAbsent("gcpTempLocation", options.getOrDefault("tempLocation", ""));
    Stream.of("project", "region", "tempLocation")
        .filter(name -> options.getOrDefault(name, "").isEmpty())
        .forEach(name -> problems.add("--" + name + " is required on Dataflow"));
    String temporary = options.getOrDefault("gcpTempLocation", "");
    if (!temporary.isEmpty() && !temporary.matches("gs://[a-z0-9][-_.a-z0-9]+[a-z0-9](/.*)?")) {
      problems.add(
          "Dataflow cannot keep temporary files in "
              + Words.quote(temporary)
              + "; write --tempLocation=gs://BUCKET/PATH");
    }
  }

  @Override
  public void configureRun(PipelineOptions options, Problems problems) {
    // Beam finds this out by itself, but only after it has chosen 64 MiB for each upload's buffer.
    options.as(StreamingOptions.class).setStreaming(true);
    Stream.of("use_runner_v2", "use_unified_worker", "beam_fn_api", "use_portable_job_submission")
        .filter(name -> ExperimentalOptions.hasExperiment(options, name))
        .forEach(
            name ->
                problems.add(
                    "--experiments="
                        + name
                        + " chooses Dataflow's Runner v2, which reads every source as a splittable"
                        + " DoFn, and the job's watermarks are not known to be right there; remove"
                        + " it"));
    ExperimentalOptions.addExperiment(options.as(ExperimentalOptions.class), "disable_runner_v2");
  }

  @Override
  public Set<String> claimedOptions() {
    return Set.of(
        "enableStreamingEngine",
        "workerRegion",
        "workerZone",
        "zone",
        "dataflowKmsKey",
        "blockOnRun",
        "filesToStage");
  }

  @Override
  public boolean usesGoogleCloud() {
    return true;
  }

  @Override
  public boolean seesThisMachine() {
    return false;
  }

  /** It scales by itself, and works on one shard at a time in a thread. */
  @Override
  public int shardsWanted(PipelineOptions options) {
    return 1024;
  }

  @Override
  public boolean limitsState() {
    return true;
  }

  @Override
  public JobClient prepare(
      PipelineOptions options,
      Map<String, String> properties,
      Optional<Stage> stream,
      Consumer<String> say) {
    return new JobClient() {
      @Override
      public boolean isDetached() {
        // A batch, which is a reconcile, must be followed to its end whatever the config says.
        return options.as(StreamingOptions.class).isStreaming()
            && !options.as(DirectOptions.class).isBlockOnRun();
      }
    };
  }
}
