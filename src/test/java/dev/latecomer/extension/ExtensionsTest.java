package dev.latecomer.extension;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The packages beside this test are found and used with no edit to the product. */
class ExtensionsTest extends JobTest {
  @ParameterizedTest
  @ValueSource(strings = {"--runner=DirectRunner", Cli.FLINK})
  void connectorIsRunProfiledAndReplayed(String runner) {
    run("counter://20", "--stopAt=latest", runner).exits(0);
    assertThat(Cli.ledger(out()), is("40 36 0 4 0 0 0"));
    Cli.ok("reconcile --strategy=replay", out());
    assertThat(
        Cli.pick(Cli.rows("results", out()), "count sum_amount"),
        contains("2 18", "2 38", "18 72", "18 252"));
    assertThat(
        Cli.pick(Cli.rows("profile --timeField=time --input=counter://20"), "events outOfOrder"),
        contains("40 4"));
    assertThat(run("counter://x").exits(2).err(), containsString("write counter://N"));
  }

  @Test
  void formatAndAggregatorAreRunAndFolded() throws IOException {
    Path input =
        write(
            "in.log",
            "time=1704067201 shop=a amount=5\n"
                + "shop=a time=1704067202\n"
                + "time=1704067260 shop=a\n"
                + "time=1704067203 shop=a amount=7\n");
    assertThat(
        run(input, "--aggregate=filled:amount,sum:amount").exits(0).err(),
        containsString("in.log: pairs"));
    assertThat(
        Cli.pick(Cli.rows("results", out()), "count filled_amount sum_amount"),
        contains("2 1 5", "1 - -"));
    assertThat(
        Cli.pick(Cli.rows("reconcile", out()), "count filled_amount sum_amount"),
        contains("3 2 12"));
  }
}
