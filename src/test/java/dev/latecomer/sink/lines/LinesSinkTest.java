package dev.latecomer.sink.lines;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.not;

import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class LinesSinkTest extends JobTest {
  @Test
  void isFoundByItsUrlAndGetsItsOwnOptions() throws IOException {
    Path one = dir.resolve("one.jsonl");
    Path other = dir.resolve("other.jsonl");
    Cli run =
        run(
            sales("00:01,a,1 00:02,b,2"),
            "--emit=final --lines.label=x --resultsTo=lines:" + one + ",lines:" + other);
    assertThat(run.exits(0).err(), not(containsString("no effect")));
    for (Path file : List.of(one, other)) {
      assertThat(
          Cli.pick(
              Files.readAllLines(file).stream().map(Cli::parse).toList(),
              "key/shop sum_amount label"),
          containsInAnyOrder("a 1 x", "b 2 x"));
    }
  }

  @Test
  void isCheckedAndNamedInMessages() throws IOException {
    Path input = sales("00:01,a,1");
    assertThat(run(input, "--auditTo=lines:" + dir).exits(2).err(), containsString("is a folder"));
    assertThat(
        run(input, "--auditTo=nowhere").exits(2).err(),
        containsString(
            "--auditTo takes bigquery://project.dataset.table, delta:PATH, dynamodb://TABLE,"
                + " iceberg://namespace.table, kafka://host:port/topic, lines:PATH,"
                + " jdbc:postgresql:"));
    assertThat(
        Cli.ok("validate", SUMS, "--lines.label=x --input=" + input).err(),
        containsString("--lines.label has no effect without lines:PATH"));
  }
}
