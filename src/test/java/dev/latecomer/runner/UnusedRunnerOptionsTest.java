package dev.latecomer.runner;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;

import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnusedRunnerOptionsTest extends JobTest {
  private static final String DATAFLOW =
      "--runner=DataflowRunner --project=my-project --region=r --tempLocation=gs://my-bucket/tmp"
          + " --input=gs://my-bucket/in/*";

  private static List<String> warnings(Cli cli) {
    return cli.exits(0).err().lines().filter(line -> line.contains(" no effect ")).toList();
  }

  private Cli validate(String options) throws IOException {
    return Cli.run(
        "validate",
        SUMS,
        "--input=" + sales("00:01,a,1").getParent(),
        options
            .replace("FLINK", "--runner=FlinkRunner")
            .replace("DATAFLOW", DATAFLOW)
            .replace("CONFIG:", "--config=" + Cli.ROOT + "/runner-configs/"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --parallelism=2 --checkpointingInterval=5 | --parallelism, --checkpointingInterval have no effect on DirectRunner
          --flinkConf.a.b=c --numWorkers=2 | --numWorkers, --flinkConf.a.b have no effect on DirectRunner
          --blockOnRun=false | --blockOnRun has no effect on DirectRunner
          --jobName=mine | --jobName has no effect
          --project=my-project | --project has no effect on a job that uses nothing of Google Cloud
          FLINK --targetParallelism=2 | --targetParallelism has no effect on FlinkRunner
          FLINK --minPauseBetweenCheckpoints=5 | takes no checkpoints
          FLINK --savepointPath=/a | always starts afresh
          FLINK --stateBackendStoragePath=/a | without --stateBackend
          FLINK --executionModeForBatch=BATCH | always a streaming job
          FLINK --flinkConf.taskmanager.memory.process.size=4g | in JAVA_OPTS
          FLINK --flinkConf.parallelism.default=4 | use --parallelism
          FLINK --flinkMaster=127.0.0.1:1 --flinkConf.taskmanager.numberOfTaskSlots=4 | cluster's own configuration
          FLINK --watch --flinkConf.state.backend.type=rocksdb | use --stateBackend
          FLINK --watch --externalizedCheckpointsEnabled=false | keeps its checkpoints
          DATAFLOW --parallelism=2 --enforceImmutability=true | --parallelism, --enforceImmutability have no effect on DataflowRunner
          """)
  void optionWithNoEffectIsNamed(String options, String warning) throws IOException {
    assertThat(warnings(validate(options)), contains(containsString(warning)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CONFIG:direct.yaml --targetParallelism=2 --experiments=a",
        "CONFIG:flink-local.yaml --parallelism=2 --stateBackend=rocksdb",
        "CONFIG:flink-cluster.yaml --watch",
        "CONFIG:dataflow.yaml DATAFLOW --numWorkers=2",
        "--resultsTo=bigquery://my-project.d.t --project=my-project"
      })
  void optionsThatApplyGetNoWarning(String options) throws IOException {
    assertThat(warnings(validate(options)), is(empty()));
  }

  @Test
  void runReconcileAndProfileWarnAndGoOn() throws IOException {
    Path input = sales("00:01,a,1 01:00,a,2 00:02,a,4");

    // Detached, embedded Flink would end with the command and leave no results.
    assertThat(
        warnings(
            run(
                input,
                Cli.FLINK,
                "--attachedMode=false --stateBackend=rocksdb --checkpointingInterval=9")),
        contains(
            containsString("--attachedMode has"), containsString("--checkpointingInterval has")));
    assertThat(results(), contains("a 00:00 1 0 1", "a 01:00 1 0 2"));
    assertThat(
        warnings(Cli.run("reconcile", out(), Cli.FLINK, "--checkpointingInterval=9")),
        contains(containsString("--checkpointingInterval has no effect on a reconcile")));
    assertThat(results(), contains("a 00:00 2 0 5", "a 01:00 1 0 2"));
    assertThat(
        warnings(Cli.run("profile --timeField=time --window=10s --input=" + input, Cli.FLINK)),
        contains(containsString("--runner, --parallelism have no effect on profile")));
  }
}
