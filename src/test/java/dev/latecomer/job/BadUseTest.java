package dev.latecomer.job;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BadUseTest extends JobTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--windw=5s | did you mean --window?",
        "--paralelism=2 | did you mean --parallelism?",
        "--window=10 | it has no unit",
        "--window=0 | longer than 0",
        "--watermarkDelay= | --watermarkDelay is required",
        "--aggregate=median:amount | is not an aggregate",
        "--keyField=shp | (did you mean \"shop\"?). Its fields are \"time\", \"shop\", \"amount\"",
        "--input=nowhere.csv | matches no file",
        "--timeZone=Europe/Olso | Europe/Oslo",
        "--timeFormat=epochMilis | nor a java.time pattern",
        "--timeFormat=epochMillis | cannot be read. For one, sales.csv:2",
        "--timeField=shop | in no time format",
        "--runner=Spark | use DirectRunner",
        "--runner=FlinkRunner --fasterCopy | counts events twice",
        "--parallelism=two | does not take the value",
        "--failIfAuditedOver=5 | such as 0.5%",
        "--config=nowhere.yaml | does not exist",
        "stray.csv | quote a glob",
        "--emit=final --earlyEvery=1s | --emit=final has none"
      })
  void mistakeIsNamedAndNothingIsWritten(String options, String message) throws IOException {
    assertThat(run(sales("00:01,a,1"), options).exits(2).err(), containsString(message));
    assertThat(Files.exists(out()), is(false));
  }

  @Test
  void validateListsEveryProblem() {
    assertThat(
        Cli.run("validate --window=5 --emit=never --colour=red").exits(2).err(),
        allOf(
            containsString("--window=5"),
            containsString("--emit=never"),
            containsString("--colour"),
            containsString("--input is required")));
  }

  @Test
  void validateBuildsThePipelineAndWritesNothing() throws IOException {
    assertThat(
        Cli.ok(
                "validate",
                SUMS,
                "--input=" + sales("00:01,a,1"),
                "--output=" + out(),
                "--config=" + Cli.ROOT.resolve("runner-configs/flink-local.yaml"))
            .out(),
        containsString("FlinkRunner"));
    assertThat(Files.exists(out()), is(false));
  }

  @Test
  void unknownJsonFieldListsThoseThatExist() throws IOException {
    assertThat(
        run(write("in.jsonl", "{\"time\":1704067201,\"shop\":\"a\",\"sale\":{\"amount\":1}}\n"))
            .exits(2)
            .err(),
        containsString("\"sale.amount\""));
  }

  @Test
  void earlierRunSurvivesARefusalAndAnOverwriteThatFailsItsChecks() throws IOException {
    run(sales("00:01,a,1")).exits(0);
    assertThat(run(sales("00:01,a,2")).exits(2).err(), containsString("--overwrite"));
    run(sales("00:01,a,2"), "--overwrite --keyField=missing").exits(2);
    assertThat(results(), contains("a 00:00 1 0 1"));
  }

  @Test
  void overwriteLeavesOtherPeoplesFoldersAlone() throws IOException {
    Path notes = write("out/results/notes.jsonl", "mine");
    run(sales("00:01,a,1"), "--overwrite").exits(2);
    assertThat(Files.readString(notes), is("mine"));
  }

  @Test
  void folderOfALaterFormatOrOfNoJobIsRefused() throws IOException {
    assertThat(Cli.run("results", dir).exits(2).err(), containsString("not a job's folder"));
    write("out/job.json", "{\"formatVersion\":99}");
    assertThat(Cli.run("results", out()).exits(2).err(), containsString("format version 99"));
  }

  @Test
  void brokenConfigNamesItsLine() throws IOException {
    assertThat(
        Cli.run("validate --config=" + write("job.yaml", "window: 1s\nwindow: 2s\n"))
            .exits(2)
            .err(),
        containsString("job.yaml:2"));
  }
}
