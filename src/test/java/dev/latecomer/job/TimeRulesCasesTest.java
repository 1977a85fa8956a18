package dev.latecomer.job;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;

import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The time rules, from a file to the printed results, on each runner. */
@ParameterizedClass
@ValueSource(strings = {"--runner=DirectRunner", Cli.FLINK})
class TimeRulesCasesTest extends JobTest {
  private final String runner;

  TimeRulesCasesTest(String runner) {
    this.runner = runner;
  }

  @Test
  void oneMillisecondEitherSideOfTheCloseAndTheExpiry() throws IOException {
    run(
            sales(
                "00:05,a,1.10 00:09.999,a,2.10 00:06,a,3.10 00:10,a,4.10 00:09.999,a,5.10"
                    + " 00:14.999,a,6.10 00:01,a,7.10 00:15,a,8.10 00:02,a,9.10 00:10,a,10.10"),
            runner)
        .exits(0);
    assertThat(results(), contains("a 00:00 5 2 18.50", "a 00:10 4 0 28.40"));
    assertThat(audit(), contains("too_late 10 00:00"));
    assertThat(Cli.ledger(out()), is("10 7 2 1 0 0 0"));
  }

  @Test
  void epochSecondsAreNotReadAsMilliseconds() throws IOException {
    run(
            sales(
                "1704067200,a,1.10 1704067204,a,2.10 1704067209,a,3.10 1704067210,a,4.10"
                    + " 1704067215,a,5.10 1704067221,a,6.10"),
            runner,
            "--allowedLateness=0")
        .exits(0);
    assertThat(results(), contains("a 00:00 3 0 6.30", "a 00:10 2 0 9.20", "a 00:20 1 0 6.10"));
  }

  @Test
  void eventFromTomorrowDoesNotMakeTheRestTooLate() throws IOException {
    run(
            sales(
                "sales.csv",
                "time,shop,amount,arrived",
                "00:01,a,1.10,00:01 00:03,a,2.10,00:03 2024-01-02T00:00:00Z,a,3.10,00:04"
                    + " 00:05,a,4.10,00:05 00:08,a,5.10,00:08 00:13,a,6.10,00:13"
                    + " 00:22,a,7.10,00:22"),
            runner,
            "--allowedLateness=0 --arrivalField=arrived")
        .exits(0);
    assertThat(results(), contains("a 00:00 4 0 12.40", "a 00:10 1 0 6.10", "a 00:20 1 0 7.10"));
    assertThat(audit(), contains("future 4 -"));
  }

  @Test
  void oneEventCorrectsItsWindowAndOneMissesIt() throws IOException {
    run(
            sales(
                "00:01,a,1.10 00:04,a,2.10 00:12,a,3.10 00:08,a,4.10 00:17,a,5.10 00:03,a,6.10"
                    + " 00:21,a,7.10"),
            runner,
            "--watermarkDelay=2s")
        .exits(0);
    assertThat(results(), contains("a 00:00 3 1 7.30", "a 00:10 2 0 8.20", "a 00:20 1 0 7.10"));
    assertThat(
        shortened(
                Cli.pick(
                    Cli.rows("results", out()),
                    "timing final finalAt revision onTime/count onTime/sum_amount pendingCount"))
            .get(0),
        is("LATE true 00:15 14 2 3.20 1"));
    assertThat(
        shortened(
            Cli.pick(
                Cli.rows("audit", out()),
                "source lane position key/shop eventTime watermark missedByMs record")),
        contains("main sales.csv 7 a 00:03 00:15 0 00:03,a,6.10"));
    assertThat(
        Cli.pick(Cli.rows("audit", out()), "detail"),
        contains(endsWith("set by the record at sales.csv:6")));
  }

  @Test
  void laneThatIsReadAheadMakesNoOtherLate() throws IOException {
    sales("part-0.csv", "time,shop,amount", "00:01,a,1.10 00:11,a,2.10 00:21,a,3.10 00:31,a,4.10");
    sales("part-1.csv", "time,shop,amount", "00:02,a,1.10 00:12,a,2.10 00:22,a,3.10 00:32,a,4.10");
    write("part-2.csv", "time,shop,amount\n");
    run(dir.resolve("part-*.csv"), runner, "--allowedLateness=0 --filesAs=partitions").exits(0);
    assertThat(
        results(),
        contains("a 00:00 2 0 2.20", "a 00:10 2 0 4.20", "a 00:20 2 0 6.20", "a 00:30 2 0 8.20"));
    assertThat(audit(), is(empty()));
  }

  @Test
  void badRowsAreAuditedAndEmptyValuesSkipped() throws IOException {
    run(
            sales("00:01,a,0.1 yesterday,a,5 01:00,a,twelve 00:02,a,0.2 00:03,a, 00:04,,7"),
            runner,
            "--allowedLateness=0")
        .exits(0);
    assertThat(results(), contains(" 00:00 1 0 7", "a 00:00 3 0 0.3"));
    assertThat(audit(), contains("unreadable 3 -", "unreadable 4 -"));
  }

  @Test
  void oldEventCountsWhileItsWindowIsOpenAndANewKeyCanBeTooLate() throws IOException {
    run(
            sales(
                "00:05,a,1.10 00:50,a,2.10 00:07,a,3.10 01:05,a,4.10 00:09,a,5.10 01:10,a,6.10"
                    + " 00:58,a,7.10 00:58,b,8.10"),
            runner,
            "--window=1m --allowedLateness=10s")
        .exits(0);
    assertThat(results(), contains("a 00:00 4 1 11.40", "a 01:00 2 0 10.20"));
    assertThat(audit(), contains("too_late 8 00:00", "too_late 9 00:00"));
    assertThat(Cli.ok("results", out()).err(), containsString("1 too-late event"));
  }

  @Test
  void truncatedGzipIsAnErrorAndTheRunDoesNotLookComplete() throws IOException {
    Path whole = dir.resolve("whole.csv.gz");
    Cli.ok("generate --events=60000 --rate=1000 --output=" + whole);
    byte[] bytes = Files.readAllBytes(whole);
    assertThat(
        run(write("cut.csv.gz", Arrays.copyOf(bytes, bytes.length - 5000)), runner).exits(2).err(),
        containsString("cut short"));
    assertThat(Cli.run("verify", out()).exits(3).err(), containsString("did not reach the end"));
    assertThat(Cli.ok("results", out()).err(), containsString("not all of its input"));
  }
}
