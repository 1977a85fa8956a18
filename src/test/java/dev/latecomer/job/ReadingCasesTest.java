package dev.latecomer.job;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Ordinary files, from their bytes to the printed results, on each runner. */
@ParameterizedClass
@ValueSource(strings = {"--runner=DirectRunner", Cli.FLINK})
class ReadingCasesTest extends JobTest {
  private static final String FIRST = "{'time':'2024-01-01T00:00:01Z','shop':'a','amount':1}";
  private static final String SECOND = "{'time':'2024-01-01T00:00:21Z','shop':'a','amount':10}";

  private final String runner;

  ReadingCasesTest(String runner) {
    this.runner = runner;
  }

  private Path json(String text) throws IOException {
    return write("in.json", text.replace('\'', '"'));
  }

  @Test
  void arrivalThatIsADateCoversItsDayAndNoMore() throws IOException {
    run(
            sales(
                "in.csv", "time,shop,amount,posted", "30:00,a,1,2024-01-01 31:00,a,10,2023-12-31"),
            runner,
            "--arrivalField=posted")
        .exits(0);
    assertThat(results(), contains("a 30:00 1 0 1"));
    assertThat(audit(), contains("future 3 -"));
  }

  @Test
  void partNumberIsNotMoney() throws IOException {
    run(sales("00:01,a,1 00:02,a,ERR500 00:03,a,EUR2"), runner).exits(0);
    assertThat(results(), contains("a 00:00 2 0 3"));
    assertThat(audit(), contains("unreadable 3 -"));
  }

  @Test
  void offsetOrElseTheAbbreviationPlacesATime() throws IOException {
    run(
            write(
                "in.csv",
                """
                time,shop,amount
                2024-01-01 02:00:01 +0200 CEST,a,1
                2023-12-31 20:00:11 EDT,a,10
                2023-12-31 19:00:21 EST,a,100
                """),
            runner,
            "--timeZone=America/New_York")
        .exits(0);
    assertThat(results(), contains("a 00:00 1 0 1", "a 00:10 1 0 10", "a 00:20 1 0 100"));
  }

  @Test
  void namesThatDifferInCaseAreTwoFieldsAndAnUnusedNanIsHarmless() throws IOException {
    run(
            json(
                """
                {'t':1,'shop':'a','amount':'1.5','T':1704067200000}
                {'t':2,'shop':'a','amount':'2.5','T':1704067200000,'ratio':NaN}
                """),
            runner,
            "--timeField=T --idField=t")
        .exits(0);
    assertThat(results(), contains("a 00:00 2 0 4.0"));
  }

  @Test
  void objectsBackToBackAreAuditedOneByOneAndReconciled() throws IOException {
    assertLateOnesAreReconciled(json(SECOND + FIRST + FIRST));
  }

  @Test
  void recordsInAWrapperAreAuditedOneByOneAndReconciled() throws IOException {
    assertLateOnesAreReconciled(
        json("{'Records':[" + String.join(",", SECOND, FIRST, FIRST) + "]}"));
  }

  private void assertLateOnesAreReconciled(Path input) {
    run(input, runner).exits(0);
    assertThat(Cli.ledger(out()), is("3 1 0 2 0 0 0"));
    Cli.run("reconcile", out(), "--strategy=replay").exits(0);
    assertThat(Cli.pick(Cli.rows("results", out()), "count sum_amount"), contains("2 2", "1 10"));
  }
}
