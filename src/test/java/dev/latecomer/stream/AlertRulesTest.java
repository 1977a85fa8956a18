package dev.latecomer.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.latecomer.harness.Cli;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

class AlertRulesTest {
  @Test
  void rulesFireWhenTheyShouldAndNotOtherwise() throws Exception {
    boolean isInstalled =
        Stream.of(System.getenv("PATH").split(File.pathSeparator))
            .anyMatch(folder -> Files.isExecutable(Path.of(folder, "promtool")));
    if (!isInstalled && System.getenv("CI") == null) {
      System.err.println(
          "SKIPPED: the alert rules were not checked, because promtool is not installed.");
      Assumptions.abort();
    }
    Process promtool =
        new ProcessBuilder("promtool", "test", "rules", "alerts-test.yaml")
            .directory(Cli.ROOT.resolve("monitoring").toFile())
            .redirectErrorStream(true)
            .start();
    assertThat(
        new String(promtool.getInputStream().readAllBytes(), UTF_8), promtool.waitFor(), is(0));
  }
}
