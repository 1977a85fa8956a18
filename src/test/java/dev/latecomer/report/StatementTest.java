package dev.latecomer.report;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.stringContainsInOrder;

import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import dev.latecomer.harness.Walkthrough;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The figures on a report's page. */
class StatementTest extends JobTest {
  private static final String HEADER = "time,arrived,shop,amount,id,version";
  private static final String MONTHS =
      "--incremental --window=1d --allowedLateness=60d --arrivalField=arrived --idField=id"
          + " --versionField=version --idWithin=90d --where=amount>0";

  private String report(Object... options) throws IOException {
    Path page = dir.resolve("page.html");
    Cli.ok("report", out(), "--report=" + page, Cli.words(options));
    return Files.readString(page).replaceAll("(?s)(<style>.*</style>|<[^>]*>|\\s)+", " ");
  }

  private String refusal(String options) {
    return Cli.run("report", out(), "--report=" + dir.resolve("page.html"), options).exits(2).err();
  }

  /** Times are days of 2024, such as 01-31. */
  private void deliver(String file, String rows) throws IOException {
    sales("in/" + file, HEADER, rows.replaceAll("(\\d\\d-\\d\\d),", "2024-$1T12:00:00Z,"));
    run(dir.resolve("in"), MONTHS).exits(0);
  }

  /** January's windows close at 101,000, and by 5 February it is 140,069. */
  private void january() throws IOException {
    deliver(
        "1.csv",
        "01-01,01-01,a,80000,p,1 01-31,01-31,b,21000,q,1 02-01,02-01,a,7,r,1"
            + " 01-31,02-03,a,39069,s,1");
  }

  /** Then it falls by 15,326. */
  private void february() throws IOException {
    deliver(
        "2.csv",
        "01-01,02-08,a,85000,p,2 01-31,02-09,b,0,q,2 01-15,02-10,b,674,t,1 03-01,03-01,a,1,u,1");
  }

  @Test
  void monthThatRoseSinceItsWindowsClosedAndFellSinceItWasReportedIsSaidToHaveFallen()
      throws IOException {
    january();
    Cli.ok("close --through=2024-02-01 --by=finance", out());
    february();
    assertThat(
        Cli.pick(
            Cli.rows("changes --since=2023-01-01 --window=1mo --by=", out()),
            "difference/sum_amount"),
        contains("23743"));

    for (String basis : List.of("", "--asOf=2024-02-05 --to=2024-02-01")) {
      assertThat(
          report(basis),
          allOf(
              stringContainsInOrder(
                  "Period: January 2024",
                  "140,069. It now stands at 124,743, which is 15,326 less.",
                  "140,069 3 Late records +674 +1 Amendments +5,000 0 Withdrawals -21,000 -1 Now"
                      + " 124,743 3",
                  "shop=b, 2024-01-31 -21,000 2.csv:3 (q) withdrawn 2024-02-09 12:00:00 -21,000",
                  "pending a 119,069 124,069 +5,000 0 b 21,000 674 -20,326 0"),
              not(containsString("23,743")),
              not(containsString("(s)"))));
    }
  }

  @Test
  void withNothingSignedAndNoDateItGivesThePresentFigureAndNoDifference() throws IOException {
    january();
    february();

    assertThat(
        report("--to=2024-02-01"),
        allOf(
            containsString("stands at 124,743. It is not signed."),
            not(containsString("difference"))));
    assertThat(report("--asOf=2023-06-01"), containsString("There is no row to report."));
    assertThat(refusal("--close=2024-01"), containsString("nothing is signed yet"));
  }

  @Test
  void lastCloseLeadsWithWhatItTookInAndAnEarlierOneOrARangeCanBeChosen() throws IOException {
    january();
    Cli.ok("close --through=2024-02-01 --by=finance", out());
    february();
    Cli.ok("close --through=2024-03-01 --by=audit", out());
    deliver("3.csv", "01-20,03-02,a,30,v,1 03-03,03-03,b,1,w,1");

    assertThat(
        report(),
        stringContainsInOrder(
            "Signed: 2024-02 by audit",
            "signed at 7. It is the same now.",
            "Earlier periods have moved by +30",
            "Posted in 2024-02 from earlier periods",
            "Withdrawals 2024-01 -21,000 Total -15,326",
            "that makes -15,319 booked in 2024-02"));
    assertThat(
        report("--close=2024-01 --window=1mo --by="),
        stringContainsInOrder(
            "Signed: 2024-01 by finance",
            "15,296 less",
            "-15,326 was posted in 2024-02, and +30 will be posted in the next close",
            "all events, January 2024 -15,296",
            "(q) withdrawn",
            "(p) amended",
            "(t) late",
            "3.csv:2 (v) late"));
    assertThat(
        report("--from=2024-01-31 --key.shop=a"),
        stringContainsInOrder(
            "Only: shop a",
            "by finance",
            "by audit",
            "signed at 39,076. It is the same now.",
            "their period is not signed: 1 row"));
    assertThat(report("--from=2024-03-01"), containsString("Signed: not signed"));
    assertThat(refusal("--close=January"), containsString("give one such as 2024-01 or 2024-02"));
    assertThat(refusal("--close=2024-01 --asOf=2024-02-05"), containsString("leave one out"));
  }

  @Test
  void closeWithNoRowOfItsOwnStillShowsWhatItTookIn() throws IOException {
    deliver("1.csv", "01-10,01-10,a,5,p,1 03-02,03-02,a,1,q,1");
    Cli.ok("close --through=2024-02-01", out());
    deliver("2.csv", "01-11,03-03,a,20,r,1");
    Cli.ok("close --through=2024-03-01", out());

    assertThat(
        report(), stringContainsInOrder("no row to report", "that makes 20 booked in 2024-02"));
  }

  @Test
  void recordThatMovesToAnotherShopIsAnAmendmentInBoth() throws IOException {
    january();
    Cli.ok("close --through=2024-02-01", out());
    deliver("2.csv", "01-31,02-09,c,21500,q,2");

    for (String basis : List.of("", "--asOf=2024-02-05")) {
      assertThat(
          report(basis),
          stringContainsInOrder(
              "140,069 3 Amendments +500 0 Now",
              "shop=c, 2024-01-31 +21,500 2.csv:2 (q) amended",
              "shop=b, 2024-01-31 -21,000 2.csv:2 (q) amended"));
    }
  }

  @Test
  void sessionsThatALateEventJoinsMoveTheTotalByThatEventAlone() throws IOException {
    String job =
        "--incremental --window= --sessionGap=10s --allowedLateness=10m --arrivalField=arrived";
    sales(
        "in/1.csv", "time,arrived,shop,amount", "00:01,00:01,a,1 00:15,00:15,a,2 01:00,01:00,a,4");
    run(dir.resolve("in"), job).exits(0);
    Cli.ok("close --through=2024-01-01T00:00:30Z", out());
    sales("in/2.csv", "time,arrived,shop,amount", "00:08,02:00,a,8");
    run(dir.resolve("in"), job).exits(0);

    for (String basis : List.of("", "--asOf=2024-01-01T00:01:30Z")) {
      assertThat(
          report(basis),
          stringContainsInOrder(" 3. It now stands at 11,", "3 2 Late records +8 +1 Now 11 3"));
    }
  }

  @Test
  void periodsSayWhichWasCutShortAndKeysThatLookAlikeStayApart() throws IOException {
    run(
            sales("sales.csv", "time,shop,till,amount", "00:01,a,,1 00:02,,a,2 00:11,a,,4"),
            "--keyField=shop,till")
        .exits(0);

    assertThat(
        report().replace("&quot;", "'"),
        stringContainsInOrder(
            "00:00:10 3 0",
            "00:00:20 (cut short by the input's end) 4 0",
            "'', a 2 0 a, '' 5 0 Total 7 0"));
  }

  @Test
  void correctedFileIsACauseThoughNoRecordStandsForIt() throws IOException {
    sales("in/1.csv", "time,shop,amount", "00:01,a,600 00:30,a,1");
    run(dir.resolve("in")).exits(0);
    Cli.ok("close --through=2024-01-01T00:00:10Z", out());
    Instant signed = Instant.now();
    Cli.ok(
        "reconcile --reread=" + sales("fixed/1.csv", "time,shop,amount", "00:01,a,60 00:30,a,1"),
        out());

    for (String basis : List.of("", "--to=2024-01-01T00:00:10Z --asOf=" + signed)) {
      assertThat(
          report(basis),
          stringContainsInOrder(
              "600 1 Input read again -540 0 Now 60 1",
              "records that are not listed see latecomer explain -540"));
    }
  }

  @Test
  void windowsThatOverlapHaveNoTotal() throws IOException {
    run(sales("00:01,a,1 00:30,a,2"), "--slide=5s").exits(0);
    Cli.ok("close --through=2024-01-01T00:00:10Z", out());

    assertThat(
        report(),
        allOf(
            stringContainsInOrder("have no total", "to 00:00:10 1 1 0 0"),
            not(containsString("Total"))));
  }

  @Test
  void billingWalkThroughPrintsWhatItShows() throws Exception {
    assertThat(Walkthrough.follow("docs/billing.md", dir), is(8));
  }
}
