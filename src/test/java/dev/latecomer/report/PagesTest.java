package dev.latecomer.report;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.anyOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.stringContainsInOrder;

import dev.latecomer.harness.Browser;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The run's report and the profile's page, in a real browser. */
class PagesTest extends JobTest {
  private static final int PHONE = 360;
  private static final int DESK = 1200;
  private static final String MARKUP = "<img/src=x/onerror=alert(1)>";

  private Path report(Object... options) {
    Cli.ok("report", out(), "--report=" + dir.resolve("run.html"), Cli.words(options));
    return dir.resolve("run.html");
  }

  @Tag("servers")
  @Test
  void reportLeadsWithMoneyInTheJobsZoneAndItsStatementFitsOneSheet() throws Exception {
    Cli.ok(
        "run --config=" + Cli.ROOT.resolve("examples/month-end.yaml"),
        "--input=" + Cli.ROOT.resolve("examples/month-end.csv"),
        "--lookups.rate.input=" + Cli.ROOT.resolve("examples/month-end-rates.csv"),
        "--output=" + out());

    Path page = report("--title=Revenue");

    for (Browser.View view : Browser.view(page, PHONE, DESK)) {
      assertThat(
          view.text().replaceAll("\\s+", " "),
          stringContainsInOrder(
              "Revenue",
              "Times are in Europe/Oslo. Prepared 2",
              "stands at 261.90",
              "for want of a lookup table's row: 1 record.",
              "January 2024 216.30 227.70 +11.40 -105.60",
              "February 2024 (cut short by the input's end) 34.20 34.20 0.00 0.00",
              "Total 250.50 261.90 +11.40 -105.60",
              "month-end.csv:11 (A1) too late, pending -105.60",
              "month-end.csv:9 (A3) late, counted 2024-02-06 15:00:00 +38.70",
              "allowedLateness 7d",
              "Approved by",
              "The ledger balances"));
      assertThat(view.overflow(), is(0));
      assertThat(
          view.clippedTables(),
          not(
              anyOf(
                  hasItem("The sum of eur by period"),
                  hasItem("The largest moves"),
                  hasItem("The records behind them"))));
    }
    assertThat(Browser.sheetsWhenPrinted(page), is(2L));
    assertThat(
        Files.readString(report("--key.shop=bergen --to=2024-02-01")),
        allOf(
            containsString("Only shop bergen"),
            containsString("stands at 0.00. That is 38.70 less"),
            not(containsString("February"))));
  }

  @Test
  void reportOfAnEditedFolderSaysThatItCannotBeReliedOn() throws Exception {
    run(sales("00:01,a,1.25")).exits(0);
    edit("results", lines -> lines.stream().map(line -> line.replace("1.25", "1.26")).toList());

    Cli.run("report", out(), "--report=" + dir.resolve("run.html"));

    assertThat(Files.readString(dir.resolve("run.html")), containsString("cannot be relied on"));
  }

  @Tag("servers")
  @Test
  void profileSaysWhatEachSettingWouldHaveMisstatedAndForHowLong() throws Exception {
    Path page = dir.resolve("profile.html");
    Cli.ok(
        "profile --timeField=time --aggregate=sum:amount --window=10s --tryDelays=0"
            + " --tryLateness=5s --by=shop --report="
            + page,
        "--input="
            + sales("00:01,a,1 00:11,a,2 00:02,a,40.50 00:30,a,8 00:03," + MARKUP + ",-1600"));

    List<Browser.View> views = Browser.view(page, PHONE, DESK);

    assertThat(
        views.get(1).text().replaceAll("\\s+", " "),
        stringContainsInOrder(
            "would have misstated, in amount", "5s 1,640.50 1,640.50 ", " 1,600"));
    assertIsPlainAndFits(page, views);
  }

  @Tag("servers")
  @Test
  void largeJobsPageIsSmallAndShowsMarkupAsText() throws Exception {
    Path input = dir.resolve("sales.csv");
    Cli.ok("generate --events=20000 --rate=10 --keys=2000 --output=" + input);
    Files.writeString(
        input,
        ("2024-01-01T09:00:00Z," + MARKUP + "x".repeat(200) + ",9000000\n").repeat(9),
        StandardOpenOption.APPEND);
    run(input).exits(0);

    Path page = report("--title=" + MARKUP);

    assertIsPlainAndFits(page, Browser.view(page, PHONE, DESK));
  }

  private static void assertIsPlainAndFits(Path page, List<Browser.View> views) throws IOException {
    for (Browser.View view : views) {
      assertThat(view.text(), containsString(MARKUP));
      assertThat(view.tags(), allOf(hasItem("rect"), not(hasItem("img")), not(hasItem("script"))));
      assertThat(view.overflow(), is(0));
    }
    assertThat(views.get(1).clippedTables(), is(empty()));
    assertThat(Files.readString(page), not(containsString("://")));
    assertThat(Files.size(page), lessThan(100_000L));
  }
}
