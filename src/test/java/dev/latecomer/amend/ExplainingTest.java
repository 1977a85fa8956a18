package dev.latecomer.amend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import dev.latecomer.harness.Cli;
import dev.latecomer.harness.Walkthrough;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a job without amendments can tell of its rows. */
class ExplainingTest extends Orders {
  private static final String LOG =
      "00:01,a,1,00:01 00:11,a,2,00:12 00:02,a,4,00:13 00:03,b,8,00:14 00:21,a,16,00:22"
          + " 00:04,a,32,00:23";

  private Cli runByArrival(Object... options) throws IOException {
    return run(
            sales("sales.csv", "time,shop,amount,arrived", LOG),
            "--arrivalField=arrived --aggregate=sum:amount,max:amount,avg:amount",
            Cli.words(options))
        .exits(0);
  }

  private List<String> asOf(String time, Object... options) {
    return rows("--asOf=2024-01-01T00:" + time + "Z", Cli.words(options));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", Cli.FLINK, "--emit=final", "--incremental", "--idField=amount"})
  void rowsStandAsTheyDidAtEachTime(String options) throws IOException {
    runByArrival(options);

    assertThat(asOf("00:11.999"), is(empty()));
    assertThat(asOf("00:12"), contains("a 00:00 1 1 1"));
    assertThat(asOf("00:14"), contains("a 00:00 2 5 4", "b 00:00 1 8 8"));
    assertThat(asOf("00:14", "--window=1m --by="), contains("- 00:00 3 13 8"));
    assertThat(asOf("00:29"), contains("a 00:00 2 5 4", "b 00:00 1 8 8", "a 00:10 1 2 2"));
    assertThat(
        shortened(
            Cli.pick(Cli.rows("late", out()), "reason position windowStart values/amount record")),
        contains("late 4 00:00 4 00:02,a,4,00:13", "late 5 00:00 8 00:03,b,8,00:14"));
    assertThat(
        Cli.pick(
            Cli.rows("changes --since=2024-01-01T00:00:12Z", out()),
            "key/shop before/sum_amount now/sum_amount difference/sum_amount difference/max_amount"
                + " pending/sum_amount"),
        contains("a 1 5 4 3 32", "b - 8 8 - 0"));
    assertThat(
        story("a", "00:09"),
        contains("close - - 1 1", "late 4 counted 2 5", "too_late 7 pending 2 5"));
  }

  @Test
  void restatementCountsFromWhenItWasMadeAndItsStepOutlastsRetention() throws IOException {
    runByArrival();
    Instant at =
        Instant.parse(Cli.pick(Cli.rows("reconcile --retain=0", out()), "reconciledAt").get(0));

    assertThat(rows("--key.shop=a --asOf=" + at.minusMillis(1)), hasItem("a 00:00 2 5 4"));
    assertThat(rows("--key.shop=a --asOf=" + at), hasItem("a 00:00 3 37 32"));
    assertThat(Cli.rows("changes --since=" + at, out()), is(empty()));
    assertThat(
        story("a", "00:09"),
        contains("close - - 1 1", "late 4 counted 2 5", "too_late 7 counted 3 37"));
  }

  @Test
  void withNoArrivalTimesTheClockIsWhenARecordWasRead() throws IOException {
    Instant before = Instant.now().minusMillis(1);
    sales("in/1.csv", "time,shop,amount", "00:01,a,1 00:11,a,2");
    run(dir.resolve("in"), "--incremental").exits(0);
    Instant between = Instant.now();
    sales("in/2.csv", "time,shop,amount", "00:02,a,4");
    run(dir.resolve("in"), "--incremental").exits(0);

    assertThat(rows("--asOf=" + before), is(empty()));
    assertThat(rows("--asOf=" + between), contains("a 00:00 1 1 -"));
    assertThat(
        Cli.pick(Cli.rows("changes --since=" + between, out()), "difference/sum_amount"),
        contains("4"));
    assertThat(
        Cli.run("explain --key.shop=a --at=2024-01-01T00:00:11Z", out()).exits(2).err(),
        containsString("has not closed yet"));
  }

  @Test
  void runningStreamExplainsAnAverageBeforeItsWindowIsFinal() throws Exception {
    sales("in/1.csv", "time,shop,amount", "00:01,a,1 00:11,a,2");
    try (var job = follow(dir.resolve("in"), "--watch --aggregate=avg:amount")) {
      job.until(() -> Cli.run("results --format=json", out()).json(), hasSize(1));
      sales("in/2.csv", "time,shop,amount", "00:02,a,4");

      job.until(
          () ->
              Cli.pick(
                  Cli.run("explain --format=json --key.shop=a --at=2024-01-01", out()).json(),
                  "step avg_amount"),
          contains("close 1", "late 2.5"));
    }
  }

  @Test
  void windowClosesWhenItsLastLaneGetsThere() throws IOException {
    sales(
        "in/1.csv",
        "time,shop,amount,arrived",
        "00:01,a,1,00:01 00:11,a,0,00:11 00:02,a,2,00:12 00:19,a,0,00:40");
    sales(
        "in/2.csv", "time,shop,amount,arrived", "00:03,a,4,00:17 00:12,a,0,00:18 00:19,a,0,00:40");
    run(dir.resolve("in"), "--filesAs=partitions --arrivalField=arrived").exits(0);

    assertThat(asOf("00:17"), is(empty()));
    assertThat(asOf("00:18"), contains("a 00:00 3 7 -"));
  }

  @Test
  void slidingRecordIsLateInEachWindowThatHadClosed() throws IOException {
    run(sales("00:06,a,1 00:16,a,2 00:07,a,4"), "--slide=5s --allowedLateness=1m").exits(0);

    assertThat(
        shortened(Cli.pick(Cli.rows("late", out()), "position windowStart")),
        contains("4 00:00", "4 00:05"));
    assertThat(
        story("a", "00:07"),
        contains("close - - 1 1", "late 4 counted 2 5", "close - - 1 1", "late 4 counted 2 5"));
  }

  @Test
  void sessionHasAStoryAndAReport() throws IOException {
    run(sales("00:01,a,1 00:07,a,2 00:04,a,4 00:30,a,8 00:09,a,16"), "--window= --sessionGap=4s")
        .exits(0);
    Cli.ok("reconcile", out());

    assertThat(
        story("a", "00:02"),
        contains(
            "close - - 1 1",
            "close - - 1 2",
            "taken_back - merged 0 -",
            "taken_back - merged 0 -",
            "late 4 counted 3 7",
            "taken_back - resized 0 -",
            "too_late 6 counted 4 23"));
    assertThat(Cli.pick(Cli.rows("late", out()), "position"), contains("4"));
    assertThat(rows("--asOf=2100-01-01"), is(rows()));
    Cli.ok("report --report=" + dir.resolve("sessions.html"), out());
  }

  @Test
  void pendingMoveIsShownInTheRowThatItWillLeave() throws IOException {
    run(orders("00:01,a,1,x,1 00:30,a,2,y,1 00:01,b,4,x,2"), VERSIONS, "--idWithin=1m").exits(0);

    assertThat(story("a", "00:01"), contains("close - - 1 1", "amendment 4 pending 1 1"));
    assertThat(story("b", "00:01"), contains("close - - 0 -", "too_late 4 pending 0 -"));
    Cli.ok("reconcile", out());
    assertThat(story("a", "00:01"), contains("close - - 1 1", "amendment 4 moved 0 -"));
  }

  @Test
  void correctedFileEndsTheStoryWithItsRestatement() throws IOException {
    run(sales("00:01,a,1 00:02,a,2")).exits(0);
    Cli.ok("reconcile --reread=" + sales("00:01,a,10"), out());

    assertThat(
        story("a", "00:01"),
        contains(
            "close - - 2 3",
            "too_late 2 counted 2 3",
            "restated - worked out again from the source 1 10"));
  }

  @Test
  void formatOneFolderGivesWhatItCanAndSaysWhatIsMissing() throws IOException {
    FileUtils.copyDirectory(
        Cli.ROOT.resolve("src/test/resources/format-1/folder").toFile(), out().toFile());

    assertThat(
        Cli.ok("late", out()).err(),
        containsString("count 1 late event, and the folder has the records of 0"));
    assertThat(
        Cli.ok("explain --key.shop=oslo --at=2024-01-01", out()).err(),
        containsString("some of the story is missing"));
    assertThat(
        story("oslo", "00:01"),
        contains(
            "close - - 1 1.00",
            "too_late 10 counted 2 129.00",
            "unlisted - records that are not stored one by one 3 137.00"));
    assertThat(
        Cli.ok("results --asOf=2100-01-01", out()).err(), containsString("lacks the late records"));
    assertThat(rows("--asOf=2100-01-01"), is(rows()));
    assertThat(
        Cli.pick(
            Cli.rows("changes --since=2024-01-01", out()),
            "before/sum_amount now/sum_amount pending/count"),
        contains("1.00 137.00 0", "4.00 4.00 1"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "explain --at=2024-01-01 | give --key.shop=VALUE",
        "explain --at=2024-01-01 --key.shop=x | no row and no record",
        "explain --at=soon --key.shop=a | --at=soon",
        "changes | --since",
        "results --asOf=2024-01-01 --history | leave out one",
        "audit --reason=late | see latecomer late",
        "reconcile --reason=late | see latecomer late"
      })
  void mistakeIsRefused(String command, String message) throws IOException {
    run(sales("00:01,a,1")).exits(0);

    assertThat(Cli.run(command, out()).exits(2).err(), containsString(message));
  }

  @Test
  void lateRecordsReachASinkFromARunAndWhenItIsAddedBetweenNights() throws IOException {
    Path sent = dir.resolve("sent.jsonl");
    runByArrival("--lateTo=lines:" + sent);
    assertThat(
        Files.readAllLines(sent).stream()
            .map(line -> line.replaceAll(",\"(label|commit|writtenAt|windowDate)\":[^,}]*", ""))
            .map(Cli::parse)
            .toList(),
        containsInAnyOrder(Cli.rows("late", out()).toArray()));

    Files.delete(sent);
    sales("in/1.csv", "time,shop,amount", "00:11,a,1 00:01,a,2");
    run(dir.resolve("in"), "--incremental --overwrite").exits(0);
    for (String night : List.of("2", "3")) {
      sales("in/" + night + ".csv", "time,shop,amount", "00:02,a," + night);
      run(dir.resolve("in"), "--incremental --lateTo=lines:" + sent).exits(0);
    }
    assertThat(
        Cli.pick(Files.readAllLines(sent).stream().map(Cli::parse).toList(), "lane"),
        containsInAnyOrder("1.csv", "2.csv", "3.csv"));
  }

  @Test
  void manualsCommandsPrintWhatItShows() throws Exception {
    assertThat(Walkthrough.follow("docs/month-end.md", dir), is(9));
    assertThat(
        Files.readString(dir.resolve("work/january.html")).replaceAll("(<[^>]*>|\\s)+", " "),
        containsString(
            "Signed 229.50 4 Amendments -1.80 0 Withdrawals -105.60 -1 Lookup changes +67.00 +1 Now"
                + " 189.10 4"));
  }
}
