package dev.latecomer.expected;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.closeTo;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;
import static org.hamcrest.Matchers.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.Resources;
import dev.latecomer.broker.LocalBroker;
import dev.latecomer.harness.Background;
import dev.latecomer.harness.Browser;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import dev.latecomer.problem.Words;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What incomplete figures will become, on logs whose end is known. */
class ExpectedTest extends JobTest {

  private static final Instant END = MoneyLog.at(MoneyLog.DAYS - 0.7);

  private MoneyLog runThrough(int seed, Instant end, Object... options) throws IOException {
    MoneyLog log = MoneyLog.of(seed);
    run(write("in/log.csv", log.csv(end)), MoneyLog.JOB, Cli.words(options)).exits(0);
    return log;
  }

  @ParameterizedTest
  @CsvSource({"11, ''", "12, --by=", "13, --window=1w --by="})
  void medianBeatsTheFigureAsItStoodAndTheIntervalHolds(int seed, String rollUp)
      throws IOException {
    MoneyLog log = runThrough(seed, END);
    double error = 0;
    double errorAsItStood = 0;
    List<Boolean> held = new ArrayList<>();

    for (int day = 70; day < 165; day += rollUp.isEmpty() ? 5 : 2) {
      for (JsonNode row :
          Cli.rows(
              "results --expected",
              out(),
              rollUp,
              "--asOf=" + MoneyLog.at(day + 0.3),
              "--from=" + MoneyLog.at(day - (rollUp.contains("1w") ? 13 : 6)))) {
        JsonNode sum = row.at("/expected/sum_amount");
        if (!sum.isMissingNode()) {
          double truth = log.truthOf(row);
          error += Math.abs(sum.get("p50").asDouble() - truth);
          errorAsItStood += Math.abs(row.get("sum_amount").asDouble() - truth);
          held.add(sum.get("p2.5").asDouble() <= truth && truth <= sum.get("p97.5").asDouble());
        }
      }
    }

    assertThat(error, lessThan(errorAsItStood));
    assertThat(Collections.frequency(held, true) / (double) held.size(), closeTo(0.945, 0.045));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "--idField=time,shop --versionField=amount", "--window=72h --slide=24h"})
  void nothingFromAfterTheTimeLeaksIn(String options) throws IOException {
    Instant cut = MoneyLog.at(110.4);
    runThrough(1, END, options);
    Cli.ok("reconcile", out());
    Path early = dir.resolve("early");
    runThrough(1, cut, options, "--incremental --output=" + early);

    for (String rollUp : List.of("", "--by=")) {
      String question = "results --expected --fill --from=2024-04-01 --asOf=" + cut + " " + rollUp;
      List<JsonNode> rows = Cli.rows(question, out());
      assertThat(Cli.pick(rows, "expected/count/p50"), not(hasItem("-")));
      assertThat(
          rows.stream().map(row -> row.get("expected")).toList(),
          is(Cli.rows(question, early).stream().map(row -> row.get("expected")).toList()));
    }
  }

  @Test
  void windowThatHasEndedIsCoveredBeforeItCloses() throws IOException {
    runThrough(2, END, "--incremental --watermarkDelay=20h");
    String yesterday = "--key.shop=s0 --from=" + MoneyLog.at(MoneyLog.DAYS - 2);

    assertThat(Cli.rows("results", out(), yesterday), is(empty()));
    JsonNode now = Cli.rows("results --expected=p10,p90", out(), yesterday).get(0);
    assertThat(now.get("timing").asText(), is("EARLY"));
    assertThat(now.get("count").asLong(), greaterThan(10L));
    assertThat(now.at("/expected/count/p90").asLong(), greaterThan(now.get("count").asLong()));
    assertThat(
        Cli.pick(
            Cli.rows("results --expected --asOf=" + END, out(), yesterday), "count sum_amount"),
        contains("- -"));
    assertThat(
        Cli.ok("results --expected --format=csv", out(), yesterday).out(),
        containsString(",expected.sum_amount.p97.5\n"));
  }

  @Test
  void intervalOfARollUpIsNarrowerThanItsRowsTogether() throws IOException {
    runThrough(3, END, "--incremental");
    String yesterday = "results --expected --fill --from=" + MoneyLog.at(MoneyLog.DAYS - 2);
    ToDoubleFunction<JsonNode> width =
        row ->
            row.at("/expected/count/p97.5").asDouble() - row.at("/expected/count/p2.5").asDouble();

    double together = Cli.rows(yesterday, out()).stream().mapToDouble(width).sum();

    assertThat(
        width.applyAsDouble(Cli.rows(yesterday, out(), "--by=").get(0)),
        allOf(greaterThan(0.0), lessThan(0.7 * together)));
    assertThat(
        Cli.pick(Cli.rows(yesterday, out(), "--by= --key.shop=s1"), "count"),
        is(Cli.pick(Cli.rows(yesterday, out(), "--key.shop=s1"), "count")));
  }

  @Test
  void oldRowIsExpectedToGainWhatIsPendingForIt() throws IOException {
    MoneyLog log = runThrough(4, END, "--allowedLateness=2d");

    for (JsonNode row : Cli.rows("results --expected --by= --to=2024-02-01", out())) {
      assertThat(row.at("/expected/sum_amount/p50").asDouble(), is(log.truthOf(row)));
    }
  }

  @Test
  void backtestSetsTheEstimateBesideTheFigureAsItStood() throws IOException {
    runThrough(5, END);

    JsonNode newest = Cli.rows("backtest", out()).get(1);

    assertThat(Cli.pick(List.of(newest), "age figure"), contains("0 sum_amount"));
    assertThat(
        newest.at("/expected/error").asDouble(),
        lessThan(newest.at("/asItStood/error").asDouble()));
    assertThat(newest.at("/expected/coverage").asDouble(), closeTo(0.945, 0.045));
    assertThat(newest.at("/asItStood/coverage").asDouble(), lessThan(0.9));
  }

  @Test
  void withTooLittleHistoryItIsNullAndSaysWhatItNeeds() throws IOException {
    run(sales("00:01,a,1 00:11,a,2")).exits(0);

    Cli results = Cli.ok("results --expected --format=json", out());

    assertThat(results.out(), containsString("\"expected\":null"));
    assertThat(results.err(), containsString("That takes an arrivalField"));
    assertThat(Cli.ok("backtest", out()).err(), containsString("That takes an arrivalField"));
    assertThat(
        Cli.run("results --expected=p50,p100", out()).exits(2).err(),
        containsString("\"p100\" is no quantile"));
    Cli.run("results --expected --history", out()).exits(2);
    run(sales("00:01,a,1"), "--overwrite --window= --sessionGap=1s").exits(0);
    Cli.run("results --expected", out()).exits(2);
    Cli.run("results --fill", out()).exits(2);
  }

  @Test
  void fillGivesEachKnownKeyARowInEachClosedWindow() throws IOException {
    run(
            sales("in/1.csv", "time,shop,amount", "00:01,a,1 00:21,b,2 00:41,a,4 00:12,a,8")
                .getParent(),
            "--incremental")
        .exits(0);
    String columns = "key/shop windowStart count sum_amount final pendingCount";

    assertThat(
        shortened(Cli.pick(Cli.rows("results --fill", out()), columns)),
        contains(
            "a 00:00 1 1 true 0",
            "b 00:00 0 - true 0",
            "a 00:10 0 - true 1",
            "b 00:10 0 - true 0",
            "a 00:20 0 - true 0",
            "b 00:20 1 2 true 0",
            "a 00:30 0 - false 0",
            "b 00:30 0 - false 0"));
    assertThat(
        shortened(
            Cli.pick(
                Cli.rows(
                    "results --fill --window=20s --key.shop=a --from=2024-01-01T00:00:20Z", out()),
                "windowStart count")),
        contains("00:20 0"));
  }

  @Tag("servers")
  @Test
  void livePageAndReportDrawTheBandInABrowser() throws Exception {
    runThrough(6, END, "--incremental");
    int port = LocalBroker.freePort();
    Path live = dir.resolve("live.html");
    try (Background monitor = new Background("monitor", out(), "--metricsPort=" + port)) {
      monitor.until(
          () ->
              Files.readString(
                  Files.write(
                      live, Resources.toByteArray(URI.create("http://127.0.0.1:" + port).toURL()))),
          containsString("expected between"));
    }
    Path report = dir.resolve("report.html");
    Cli.ok("report", out(), "--report=" + report);
    JsonNode sum =
        Cli.rows("results --expected --by= --from=" + MoneyLog.at(MoneyLog.DAYS - 2), out())
            .get(0)
            .at("/expected/sum_amount");

    for (Path page : List.of(live, report)) {
      assertThat(
          Files.readString(page),
          containsString(
              "2024-06-27: " + Words.number(Math.round(sum.get("p50").asDouble())) + " expected"));
      for (Browser.View view : Browser.view(page, 360, 1200)) {
        assertThat(view.text(), containsString("The sum of amount in the last windows"));
        assertThat(view.overflow(), is(0));
      }
    }
  }
}
