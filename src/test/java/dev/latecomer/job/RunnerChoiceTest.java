package dev.latecomer.job;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class RunnerChoiceTest extends JobTest {
  private String runnerFor(Path input, String options) {
    return Cli.ok("validate", SUMS, "--input=" + input, options)
        .out()
        .replaceFirst("(?s).* (\\w+)Runner.*", "$1");
  }

  @Test
  void largeFilesGoToFlinkUnlessTheJobSaysAnythingOfItsRunner() throws IOException {
    String row = "1704067201,a,1," + "x".repeat(1024) + "\n";
    Path folder = write("in/1.csv", "time,shop,amount,note\n" + row.repeat(33_000)).getParent();
    assertThat(runnerFor(folder, ""), is("Direct"));
    write("in/2.csv", "time,shop,amount,note\n" + row.repeat(33_001));
    assertThat(runnerFor(folder, ""), is("Flink"));
    for (String options : List.of("--runner=DirectRunner", "--targetParallelism=1", "--watch")) {
      assertThat(options, runnerFor(folder, options), is("Direct"));
    }
    assertThat(run(folder).exits(0).err(), not(containsString("Warning")));
    assertThat(results(), contains("a 00:00 66001 0 66001"));
  }
}
