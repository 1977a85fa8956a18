package dev.latecomer.stream;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;

import dev.latecomer.harness.Cli;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Timeout(900)
class CrashTest extends FaultTest {
  /** In the short form, {@link ClusterTest} has RocksDB. */
  static List<String> backends() {
    return LONG ? List.of("filesystem", "rocksdb") : List.of("filesystem");
  }

  @ParameterizedTest
  @MethodSource("backends")
  void killedJobResumesToTheSameAnswer(String backend) throws Exception {
    int kills = LONG ? 5 : 1;
    for (int round = 1; round <= kills; round++) {
      Process job =
          latecomer(
              slowJob(
                  "--runner=FlinkRunner --stateBackend=" + backend,
                  "--parallelism=" + (round % 2 + 1)));
      awaitProgress(job, round / (kills + 2.0));
      job.destroyForcibly().waitFor();
      assertThat(Cli.pick(Cli.rows("verify", out()), "balanced complete"), contains("true false"));
    }
    assertEnds(
        latecomer(slowJob("--runner=FlinkRunner --parallelism=1 --stateBackend=" + backend)));
    assertThat(log(), containsString("Resuming from"));
    assertSameAsUndisturbed();
  }

  @Test
  void signalStopsCleanlyAndMakesNoWindowFinalEarly() throws Exception {
    Process job = latecomer(slowJob(Cli.FLINK));
    awaitProgress(job, 0.3);
    job.destroy();
    assertEnds(job);
    assertThat(log(), containsString("the same command resumes"));
    Cli.ok(slowJob("--runner=FlinkRunner --parallelism=4"));
    assertSameAsUndisturbed();
  }
}
