package dev.latecomer.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;

import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class TemplateMainTest extends JobTest {
  @Test
  void takesSourcesAndPropertiesAsYaml() throws IOException {
    List<String> given =
        Cli.words(
            SUMS,
            "--aggregate=sum:twice --output=" + out(),
            List.of(
                "--sources=[{name: till, input: '" + sales("00:01,a,4") + "'}]",
                "--fields=twice: amount * 2",
                "--kafka={client.id: one}",
                "--aws="));
    assertThat(
        Cli.ok(List.of(TemplateMain.commandOf(given.toArray(String[]::new))), "--blockOnRun=true")
            .err(),
        containsString("--kafka.client.id has no effect"));
    assertThat(Cli.pick(Cli.rows("results", out()), "sum_twice"), contains("8"));
  }
}
