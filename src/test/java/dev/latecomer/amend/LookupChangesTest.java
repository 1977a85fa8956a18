package dev.latecomer.amend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.stringContainsInOrder;

import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import dev.latecomer.store.JobFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code changes} says of the moves that a lookup table has caused. */
class LookupChangesTest extends JobTest {
  private static final String EVER = "--since=2024-01-01";

  private void night(String options) {
    run(
            dir.resolve("in"),
            "--incremental --fields.amount=amount*rate.factor --lookups.rate.keyField=ccy",
            "--lookups.rate.input=" + dir.resolve("rates"),
            options)
        .exits(0);
  }

  private void rates(String name, String rows) throws IOException {
    sales("rates/" + name, "ccy,factor,region", rows);
  }

  private void orders(String name, String rows) throws IOException {
    sales("in/" + name, "time,shop,ccy,amount", rows);
  }

  private int commit() throws IOException {
    return JobFolder.open(out().toString()).version();
  }

  /** A time, and a commit, that both stand for the present. */
  private List<String> fromNowOn() throws IOException {
    return List.of("--since=" + Instant.now(), "--sinceCommit=" + commit());
  }

  private List<String> changes(String since, String columns) {
    return rows("changes " + since, columns);
  }

  private List<String> rows(String command, String columns) {
    return shortened(Cli.pick(Cli.rows(command, out()), columns));
  }

  private List<String> moves(String since) {
    return changes(since, "key/shop difference/sum_amount lookup");
  }

  @Test
  void openWindowNamesTheRowsThatCameWereCorrectedOrWentSinceThen() throws IOException {
    String open = "--allowedLateness=1h";
    rates("1.csv", "NOK,2,n DKK,1,n EUR,1,n");
    orders("1.csv", "00:01,a,NOK,1 00:02,b,SEK,10 00:03,c,DKK,100 00:11,z,EUR,1");
    night(open);
    List<String> first = fromNowOn();
    rates("1.csv", "NOK,3,n EUR,1,n SEK,4,n");
    orders("2.csv", "00:04,d,NOK,1000");
    night(open);

    for (String since : first) {
      assertThat(
          since,
          moves(since),
          contains(
              "a 1 1.csv:2", "b 40 1.csv:4", "c -100 rate has no row for ccy=DKK", "d 3000 -"));
    }
    // The commit before the run's is the table's own, in which no row has moved yet.
    assertThat(moves("--sinceCommit=" + (commit() - 1)), is(moves(first.get(1))));

    List<String> second = fromNowOn();
    rates("2.csv", "SEK,5,n");
    orders("3.csv", "00:05,a,EUR,7");
    night(open);

    for (String since : second) {
      assertThat(since, moves(since), contains("a 7 -", "b 10 2.csv:2"));
    }
    assertThat(moves(EVER + " --key.shop=b"), contains("b 50 1.csv:4, 2.csv:2"));
  }

  @Test
  void finalWindowNamesItsRowsWhilePendingAndOnceReconciled() throws IOException {
    rates("1.csv", "NOK,2,n DKK,1,n EUR,1,n");
    orders("1.csv", "00:01,a,NOK,1 00:02,b,SEK,10 00:03,c,DKK,100 00:31,z,EUR,1");
    night("");
    rates("1.csv", "NOK,3,n EUR,1,n SEK,4,n");
    night("");

    assertThat(
        changes(EVER, "key/shop lookup pending/sum_amount pending/lookup"),
        contains("a - 1 1.csv:2", "b - 40 1.csv:4", "c - -100 rate has no row for ccy=DKK"));
    assertThat(
        rows("explain --key.shop=b --at=2024-01-01", "step outcome lookup"),
        contains(
            "close - -",
            "unmatched pending rate has no row for ccy=SEK",
            "lookup pending 1.csv:4"));
    Path page = dir.resolve("page.html");
    Cli.ok("report", out(), "--report=" + page);
    assertThat(
        Files.readString(page).replaceAll("(<[^>]*>|\\s)+", " "),
        stringContainsInOrder(
            "lookup, pending: rate has no row for ccy=DKK -100 ",
            "lookup, pending: 1.csv:4 +40 ",
            "lookup, pending: 1.csv:2 +1 "));
    for (String format : List.of("table", "csv")) {
      assertThat(
          Cli.ok("changes", out(), EVER, "--format=" + format).out(),
          stringContainsInOrder("lookup", "pending.lookup\n", "1.csv:2\n", "1.csv:4\n"));
    }

    List<String> pending = fromNowOn();
    assertThat(Cli.ok("reconcile", out()).err(), containsString("as the job last read them"));

    for (String since : pending) {
      assertThat(
          since,
          moves(since),
          contains("a 1 1.csv:2", "b 40 1.csv:4", "c -100 rate has no row for ccy=DKK"));
      assertThat(Cli.ok("changes --format=csv", out(), since).out(), containsString(",1.csv:4,"));
    }
    assertThat(changes(EVER, "pending/lookup"), contains("-", "-", "-"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"--allowedLateness=1h", "--allowedLateness=5s"})
  void eventIsOutOfItsRowForAsLongAsItsTablesRowWasGone(String lateness) throws IOException {
    orders("1.csv", "00:01,a,NOK,1 00:02,a,SEK,10 00:31,z,NOK,1");
    List<Instant> times = new ArrayList<>();
    for (String table : List.of("NOK,1,n SEK,1,n", "NOK,1,n", "NOK,1,n SEK,2,n", "NOK,1,n")) {
      rates("1.csv", table);
      night(lateness);
      Cli.ok("reconcile", out());
      times.add(Instant.now());
    }

    assertThat(
        times.stream().map(time -> rows("results --asOf=" + time, "sum_amount").get(0)).toList(),
        contains("11", "1", "21", "1"));
  }

  @Test
  void eventThatChangesItsKeyNamesTheRowInEachWindowThatItLeavesOrJoins() throws IOException {
    String job = "--allowedLateness=1h --fields.shop=rate.region --slide=5s";
    rates("1.csv", "NOK,1,north EUR,1,z");
    orders("1.csv", "00:06,a,NOK,1 00:21,z,EUR,1");
    night(job);
    List<String> before = fromNowOn();
    rates("2.csv", "NOK,1,south");
    night(job);

    for (String since : before) {
      assertThat(
          since,
          moves(since),
          contains("north -1 2.csv:2", "south 1 2.csv:2", "north -1 2.csv:2", "south 1 2.csv:2"));
    }
  }

  @Test
  void sessionsThatALateRowJoinsAreNamedIfItsEventIsInThem() throws IOException {
    String job = "--window= --sessionGap=10s --allowedLateness=1h";
    rates("1.csv", "NOK,1,n");
    orders("1.csv", "00:01,a,NOK,1 00:09,a,SEK,10 00:17,a,NOK,100 01:00,z,NOK,1");
    night(job);
    List<String> before = fromNowOn();
    rates("2.csv", "SEK,2,n");
    night(job);

    for (String since : before) {
      assertThat(
          since,
          changes(since, "windowStart windowEnd now/sum_amount lookup"),
          containsInAnyOrder(
              "00:01 00:11 - 2.csv:2", "00:01 00:27 121 2.csv:2", "00:17 00:27 - -"));
    }
  }

  @Test
  void onlyTheFirstOfManyRowsAreNamed() throws IOException {
    rates("1.csv", "NOK,1,n");
    orders("1.csv", many("00:01,a,C%d,1"));
    night("--finish");
    List<String> before = fromNowOn();
    rates("2.csv", many("C%d,1,n"));
    Cli.ok("reconcile", out());

    for (String since : before) {
      assertThat(since, moves(since), contains("a 200 2.csv:2, 2.csv:3, 2.csv:4 and more"));
    }
  }

  private static String many(String row) {
    return IntStream.range(0, 200).mapToObj(row::formatted).collect(Collectors.joining(" "));
  }
}
