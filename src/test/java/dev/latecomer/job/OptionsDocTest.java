package dev.latecomer.job;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;

import dev.latecomer.config.JobOption;
import dev.latecomer.harness.Cli;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class OptionsDocTest {
  @Test
  void manualDescribesEveryOptionAsHelpDoes() throws IOException {
    String manual = Files.readString(Cli.ROOT.resolve("docs/options.md"));
    String help = Cli.ok("run --help").out();
    for (JobOption option : JobOption.values()) {
      assertThat(manual, containsString("| `" + option.key() + "` | " + option.help() + " |"));
      assertThat(help, containsString(option.flag()));
    }
  }
}
