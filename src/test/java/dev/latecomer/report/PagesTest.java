package dev.latecomer.report;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.everyItem;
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
import java.time.LocalDate;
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
  void signedMonthOfFiftyShopsFitsAPhoneAndPrintsOnTwoSheets() throws Exception {
    String job =
        "--incremental --window=1d --timeZone=Europe/Oslo --idField=id --versionField=version"
            + " --idWithin=90d --where=amount>0 --allowedLateness=40d";
    deliver("1.csv", 1, LocalDate.parse("2023-12-31"), 2, 50, 1000);
    run(dir.resolve("in"), job).exits(0);
    Cli.ok("close --through=2024-01-01 --by=finance", out());
    deliver("2.csv", 1, LocalDate.parse("2024-01-02"), 31, 50, 1000);
    deliver("3.csv", 2, LocalDate.parse("2023-12-31"), 1, 2, 1100);
    run(dir.resolve("in"), job).exits(0);
    Cli.ok("close --through=2024-02-01 --by=" + MARKUP, out());
    deliver("4.csv", 2, LocalDate.parse("2024-01-10"), 5, 7, 900);
    deliver("5.csv", 2, LocalDate.parse("2024-01-20"), 1, 2, 0);
    deliver("6.csv", 1, LocalDate.parse("2024-01-31"), 1, 51, 1000);
    deliver("7.csv", 1, LocalDate.parse("2024-02-12"), 1, 1, 1000);
    run(dir.resolve("in"), job).exits(0);
    deliver("8.csv", 2, LocalDate.parse("2024-01-01"), 1, 6, 1010);
    run(dir.resolve("in"), job).exits(0);

    Path page = report("--title=Revenue --currency=NOK");

    List<Browser.View> views = Browser.view(page, PHONE, DESK);
    for (Browser.View view : views) {
      assertThat(
          view.text().replaceAll("\\s+", " "),
          stringContainsInOrder(
              "Revenue Job: out Period: January 2024",
              "Zone: Europe/Oslo Currency: NOK Commit: ",
              "Signed: 2024-01 by " + MARKUP,
              "signed at 1,550,000.00 NOK. It now stands at 1,545,500.00 NOK, which is 4,500.00"
                  + " less.",
              "Signed 1,550,000.00 1,550 Late records +1,000.00 +1 Amendments -3,500.00 0"
                  + " Withdrawals -2,000.00 -2 Now 1,545,500.00 1,549",
              "Amendments 2023-12 +200.00",
              "1,550,200.00 NOK booked in 2024-01",
              "What reconciling would change +60.00",
              "shop=high-street-00, 2024-01-20 -1,000.00 5.csv:2 (2024-01-20/0) withdrawn",
              "high-street-49 31,000.00 31,000.00 0.00 0.00",
              "The ledger balances",
              "Approved by"));
      assertThat(view.clippedTables(), everyItem(is("Lanes with the most audited")));
    }
    assertIsPlainAndFits(page, views);
    assertThat(Browser.sheetsWhenPrinted(page), is(2L));
    Path byMonth = report("--window=1mo");
    assertThat(
        Files.readString(byMonth).replaceAll("(<[^>]*>|\\s)+", " "),
        stringContainsInOrder(
            "shop=high-street-00, January 2024 -1,500.00",
            "and 3 more records see latecomer explain -300.00"));
    assertThat(Browser.sheetsWhenPrinted(byMonth), is(2L));
  }

  /** One order of each shop for each day. */
  private void deliver(String file, int version, LocalDate first, int days, int shops, int amount)
      throws IOException {
    StringBuilder csv = new StringBuilder("time,shop,amount,id,version\n");
    for (int i = 0; i < days * shops; i++) {
      LocalDate day = first.plusDays(i / shops);
      csv.append(
          "%1$sT12:00:00Z,high-street-%2$02d,%3$d.00,%1$s/%2$d,%4$d\n"
              .formatted(day, i % shops, amount, version));
    }
    write("in/" + file, csv.toString());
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

    Path page = report("--title=" + MARKUP, "--currency=" + MARKUP);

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
