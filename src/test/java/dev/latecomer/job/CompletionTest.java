package dev.latecomer.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class CompletionTest extends JobTest {
  @Test
  void bashCompletesCommandsOptionsAndValues() throws Exception {
    Path script = write("completion.bash", Cli.ok("completion").out());
    assertThat(complete(script, "rec"), is("reconcile"));
    assertThat(complete(script, "run --allowedL"), is("--allowedLateness"));
    assertThat(complete(script, "profile --tryD"), is("--tryDelays"));
    assertThat(complete(script, "results --format j"), is("json"));
  }

  private static String complete(Path script, String typed) throws Exception {
    Process bash =
        new ProcessBuilder(
                "bash",
                "-c",
                """
                source "$0"; COMP_LINE="latecomer $1"; COMP_WORDS=($COMP_LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                _complete_latecomer; echo "${COMPREPLY[@]}"
                """,
                script.toString(),
                typed)
            .start();
    return new String(bash.getInputStream().readAllBytes(), UTF_8).strip();
  }
}
