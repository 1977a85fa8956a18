package dev.latecomer.amend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.comparesEqualTo;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;

import dev.latecomer.harness.Background;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.DeltaFolder;
import dev.latecomer.harness.Duck;
import dev.latecomer.harness.JobTest;
import dev.latecomer.harness.Kafka;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Events that take a rate or a region from a table, which may itself be late or wrong. */
class LookupsTest extends JobTest {
  private static final String RATES = "day,currency,toEur\n";
  private static final String ORDERS = "time,shop,ccy,amount\n";

  private Cli convert(Object... options) {
    return Cli.run(
        "run --timeField=time --aggregate=count,sum:eur --window=1d --watermarkDelay=0"
            + " --allowedLateness=1d",
        "--lookups.rate.keyField=currency --lookups.rate.match=ccy --lookups.rate.timeField=day"
            + " --lookups.rate.validFor=1d",
        List.of(
            "--fields.eur=amount * rate.toEur",
            "--lookups.rate.input=" + dir.resolve("rates"),
            "--input=" + dir.resolve("in"),
            "--output=" + out()),
        Cli.words(options));
  }

  private String byRegion() {
    return "--lookups.place.keyField=shop --keyField=region --fields.region=place.region"
        + " --lookups.place.input="
        + dir.resolve("shops");
  }

  /** Each row is "DAY,SHOP,CURRENCY,AMOUNT", for ten o'clock on that day of March 2024. */
  private void orders(String name, String rows) throws IOException {
    write(
        "in/" + name,
        ORDERS
            + rows.replace(' ', '\n').replaceAll("(?m)^(\\d\\d),", "2024-03-$1T10:00:00Z,")
            + "\n");
  }

  private void rates(String name, String rows) throws IOException {
    write(
        "rates/" + name,
        RATES + rows.replace(' ', '\n').replaceAll("(?m)^(\\d\\d),", "2024-03-$1,") + "\n");
  }

  private List<String> rows(String command, String columns) {
    return Cli.pick(Cli.rows(command, out()), columns).stream()
        .map(row -> row.replaceAll("2024-03-(\\d\\d)T00:00:00Z", "$1"))
        .toList();
  }

  private List<String> days() {
    return rows("results", "windowStart count sum_eur");
  }

  private String ledger() {
    return rows("verify --full", "read onTime late tooLate unmatched replaced pending").get(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", Cli.FLINK})
  void keyComesFromOneTableAndRateFromAnother(String runner) throws IOException {
    rates("r.csv", "04,NOK,0.09 04,SEK,0.08 05,NOK,0.1");
    write("shops/s.csv", "shop,region\noslo,north\nlund,north\n");
    orders("a.csv", "04,oslo,NOK,100 04,lund,SEK,200 05,oslo,NOK,100 05,lund,DKK,70");

    assertThat(
        convert(byRegion(), runner).exits(0).out(),
        containsString("the results lack 1 unmatched record: rate has no row for ccy=DKK (1)."));
    assertThat(
        rows("results", "key/region windowStart count sum_eur pendingCount"),
        contains("north 04 2 25.00 0", "north 05 1 10.0 1"));
    assertThat(rows("audit", "reason position"), contains("unmatched 5"));
    assertThat(ledger(), is("4 3 0 0 1 0 0"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", Cli.FLINK})
  void lateAndCorrectedRatesRestateFinalDaysWhoseFileIsGone(String runner) throws IOException {
    rates("1.csv", "04,NOK,0.9 09,NOK,0.1");
    orders("1.csv", "04,a,NOK,100 05,a,NOK,1000 09,a,NOK,10");
    convert("--incremental", runner).exits(0);
    Files.delete(dir.resolve("in/1.csv"));
    Files.delete(dir.resolve("rates/1.csv"));
    rates("2.csv", "05,NOK,0.08 04,NOK,0.09");
    orders("2.csv", "09,a,NOK,20");
    convert("--incremental --finish", runner).exits(0);

    assertThat(
        rows("results", "windowStart sum_eur pendingCount"), contains("04 90.0 1", "09 3.0 0"));
    assertThat(
        rows("changes --since=2024-01-01", "windowStart pending/count pending/sum_eur"),
        contains("04 0 -81.00", "05 1 80.00"));
    assertThat(rows("reconcile --dryRun", "windowStart sum_eur"), contains("04 9.00", "05 80.00"));
    Cli.ok("reconcile", out(), runner);

    assertThat(days(), contains("04 1 9.00", "05 1 80.00", "09 2 3.0"));
    assertThat(
        rows("explain --at=2024-03-04", "step lookup sum_eur"),
        contains("close - 90.0", "lookup 2.csv:3 9.00"));
    assertThat(rows("audit", "reason resolution/outcome"), contains("unmatched amended"));
    assertThat(ledger(), is("4 3 0 0 1 0 0"));
    assertThat(rows("reconcile", "windowStart"), is(empty()));
    Cli.ok("report", out(), "--report=" + dir.resolve("page.html"));
    assertThat(Files.readString(dir.resolve("page.html")), containsString("unmatched"));
  }

  @Test
  void rowThatComesWhileItsWindowIsOpenTakesEffectAtOnce() throws IOException {
    String nightly = "--incremental --allowedLateness=7d";
    rates("1.csv", "04,NOK,0.9 06,NOK,1");
    orders("1.csv", "04,a,NOK,100 04,a,SEK,10 06,a,NOK,1");
    convert(nightly).exits(0);
    assertThat(days(), contains("04 1 90.0"));
    Instant before = Instant.now();

    rates("2.csv", "04,NOK,0.09 04,SEK,0.5");
    assertThat(
        convert(nightly).exits(0).err(), containsString("Amended 2 records in open windows"));
    assertThat(rows("results", "windowStart count sum_eur pendingCount"), contains("04 2 14.00 0"));
    assertThat(rows("results --asOf=" + before, "sum_eur"), contains("90.0"));
    assertThat(rows("audit --pending", "reason"), is(empty()));

    convert(nightly, "--finish").exits(0);
    assertThat(
        rows("results", "windowStart onTime/sum_eur sum_eur"), contains("04 90.0 14.00", "06 1 1"));
    assertThat(ledger(), is("3 2 0 0 1 0 0"));
    assertThat(rows("reconcile", "windowStart"), is(empty()));
  }

  @Test
  void correctedRegionMovesEventsAndOneThatIsGoneLeavesThemUnmatched() throws IOException {
    rates("r.csv", "04,NOK,1");
    write("shops/s.csv", "shop,region\noslo,north\nlund,north\n");
    orders("a.csv", "04,oslo,NOK,1 04,lund,NOK,2");
    convert(byRegion()).exits(0);

    write("shops/s.csv", "shop,region\nlund,south\n");
    assertThat(
        Cli.ok("reconcile", out()).err(),
        containsString("until a lookup table has their rows: 1."));
    assertThat(rows("results", "key/region sum_eur"), contains("south 2"));
    assertThat(
        rows("audit --pending", "position detail"), contains("2 place has no row for shop=oslo"));

    write("shops/t.csv", "shop,region\noslo,south\n");
    Cli.ok("reconcile", out());
    assertThat(rows("results", "key/region sum_eur"), contains("south 3"));
    assertThat(rows("audit --pending", "position"), is(empty()));
    assertThat(ledger(), is("2 2 0 0 0 0 0"));
  }

  @Test
  void tooLateEventWithNoRowStaysPendingUntilItHasOne() throws IOException {
    rates("1.csv", "09,NOK,1");
    orders("a.csv", "09,a,NOK,1 04,a,NOK,100");
    convert().exits(0);
    Cli.ok("reconcile", out());
    assertThat(rows("audit --pending", "reason position"), contains("unmatched 3"));

    rates("2.csv", "04,NOK,2");
    Cli.ok("reconcile", out());
    assertThat(days(), contains("04 1 200", "09 1 1"));
  }

  @Test
  void dismissedEventStaysOutWhenItsRowComes() throws IOException {
    rates("1.csv", "04,NOK,1 06,NOK,1");
    orders("1.csv", "04,a,NOK,1 04,a,XXX,100 06,a,NOK,1");
    convert("--incremental --allowedLateness=7d").exits(0);
    Cli.ok("reconcile --reason=unmatched --dismiss=test", out());

    rates("2.csv", "04,XXX,1");
    convert("--incremental --allowedLateness=7d --finish").exits(0);
    Cli.ok("reconcile", out());
    assertThat(days(), contains("04 1 1", "06 1 1"));
  }

  @Test
  void eventMayBeCountedWithoutItsRowAndBeCorrectedThen() throws IOException {
    rates("1.csv", "");
    orders("a.csv", "04,a,NOK,100");
    convert("--lookups.rate.ifMissing=empty").exits(0);
    assertThat(days(), contains("04 1 -"));

    rates("2.csv", "04,NOK,2");
    Cli.ok("reconcile", out());
    assertThat(days(), contains("04 1 200"));
  }

  @Test
  void retryIsNoConflictThoughItWasReadUnderAnotherRate() throws IOException {
    String nightly = "--incremental --allowedLateness=7d --idField=shop";
    rates("1.csv", "04,NOK,1");
    orders("1.csv", "04,a,NOK,10.0 04,b,SEK,1");
    convert(nightly).exits(0);
    rates("2.csv", "04,NOK,2 04,SEK,5");
    orders("2.csv", "04,b,SEK,1 04,a,NOK,10.00");
    convert(nightly, "--finish").exits(0);

    assertThat(days(), contains("04 2 25.0"));
    assertThat(rows("audit --reason=duplicate", "position conflict"), contains("2 -", "3 -"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "--idField=shop", "--perSource"})
  void sourceThatIsAheadOfAnotherIsAmendedToo(String options) throws IOException {
    Path sources =
        write(
            "job.yaml",
            "sources:\n- {name: fast, input: %1$s/fast}\n- {name: slow, input: %1$s/slow}\n"
                .formatted(dir.resolve("in")));
    List<String> nightly =
        Cli.words(
            "run --incremental --timeField=time --aggregate=sum:eur --window=1d --watermarkDelay=0"
                + " --allowedLateness=1d",
            "--lookups.rate.keyField=currency --lookups.rate.match=ccy"
                + " --fields.eur=amount*rate.toEur",
            options,
            "--config=" + sources,
            "--lookups.rate.input=" + dir.resolve("rates"),
            "--output=" + out());
    rates("1.csv", "01,NOK,1");
    orders("fast/1.csv", "04,a,NOK,1 09,b,NOK,10 09,c,SEK,100");
    orders("slow/1.csv", "04,d,SEK,1000");
    Cli.ok(nightly);
    rates("2.csv", "01,NOK,2 01,SEK,3");
    Cli.ok(nightly);
    rates("3.csv", "01,SEK,4");
    orders("slow/2.csv", "09,e,SEK,10000");
    Cli.ok(nightly, "--finish");
    Cli.ok("reconcile --retain=0", out());

    assertThat(rows("results", "sum_eur").stream().mapToLong(Long::parseLong).sum(), is(44_422L));
    assertThat(rows("audit --pending", "reason"), is(empty()));
    assertThat(ledger(), is("5 3 0 0 2 0 0"));
  }

  @Test
  void tableIsReadAsItWasSavedAndOneLookupMatchesOnAnother() throws IOException {
    write("rates/r.csv", "\ufeffDay;Currency;toEur\r\n25.03.2024;NOK;0,5\r\n");
    write("shops/s.jsonl", "{\"shop\":7.0,\"money\":\"NOK\"}\n");
    write("in/a.csv", "time;shop;amount\n2024-03-25T10:00:00Z;7;1.000,50\n");
    convert(
            "--lookups.rate.match=place.money --lookups.place.keyField=shop --lookups.place.input="
                + dir.resolve("shops"))
        .exits(0);
    assertThat(days(), contains("25 1 500.250"));

    rates("s.csv", "25,NOK,2");
    Cli.ok("reconcile", out());
    assertThat(days(), contains("25 1 2001.00"));
  }

  @Test
  void tableMayBeReadOtherwiseFromALaterNightOn() throws IOException {
    rates("1.csv", "04,NOK,1");
    orders("1.csv", "04,a,NOK,10 05,a,NOK,10");
    convert("--incremental").exits(0);
    Files.delete(dir.resolve("rates/1.csv"));
    write("rates/2.csv", "day,currency,rate\n05/03/2024,NOK,2\n");

    assertThat(
        convert("--incremental").exits(2).err(),
        containsString("2.csv has no field \"toEur\", which the job uses"));
    assertThat(
        convert("--incremental --lookups.rate.validFor=2d").exits(2).err(),
        containsString("--lookups.rate.validFor was 1d"));
    convert(
            "--incremental --finish --lookups.rate.fields.toEur=rate"
                + " --lookups.rate.timeFormat=dayFirst")
        .exits(0);
    Cli.ok("reconcile", out());
    assertThat(days(), contains("04 1 10", "05 1 20"));
  }

  @Test
  void compressingAFileDoesNotUndoALaterCorrection() throws IOException {
    rates("1.csv", "04,NOK,1");
    rates("2.csv", "04,NOK,2");
    orders("1.csv", "04,a,NOK,10");
    convert().exits(0);
    write("rates/1.csv.gz", gzip(Files.readString(dir.resolve("rates/1.csv"))));
    Files.delete(dir.resolve("rates/1.csv"));

    Cli.ok("reconcile", out());
    assertThat(days(), contains("04 1 20"));
  }

  @Tag("servers")
  @Test
  void topicMayStartEmptyAndBeCorrectedInAnyPartition() throws Exception {
    Kafka rates = Kafka.topic(2);
    run(
            sales("00:01,a,10"),
            "--fields.amount=amount*rate.factor --lookups.rate.keyField=shop --lookups.rate.input="
                + rates.url())
        .exits(0);
    assertThat(results(), is(empty()));

    rates.send(1, "{\"shop\":\"a\",\"factor\":2}");
    rates.send(0, "{\"shop\":\"a\",\"factor\":3}");
    Cli.ok("reconcile", out());
    assertThat(results(), contains("a 00:00 1 0 30"));
  }

  @Test
  void deltaTableIsFollowedThroughAnUpdate() throws Exception {
    DeltaFolder table = new DeltaFolder(dir.resolve("rates"));
    table.append("1.parquet", "1,00:00,a,2 2,00:00,b,3");
    run(
            sales("00:01,a,1 00:02,b,1"),
            "--fields.amount=amount*rate.amount --lookups.rate.keyField=shop --lookups.rate.input="
                + table.path())
        .exits(0);

    table.replace("1.parquet", "2.parquet", "1,00:00,a,5");
    Cli.ok("reconcile", out());
    assertThat(results(), contains("a 00:00 1 0 5"));
  }

  @Test
  void changeEventsReplaceAndDeleteTheirRows() throws IOException {
    String event = "{\"before\":%s,\"after\":%s,\"op\":\"%s\",\"source\":{}}\n";
    String row = "{\"shop\":\"%s\",\"factor\":%d}";
    write(
        "rates/1.jsonl",
        event.formatted(null, row.formatted("a", 2), "c")
            + event.formatted(null, row.formatted("b", 3), "c"));
    run(
            sales("00:01,a,1 00:02,b,1"),
            "--fields.amount=amount*rate.factor --lookups.rate.keyField=shop"
                + " --lookups.rate.changeEvents=debezium",
            "--lookups.rate.input=" + dir.resolve("rates"))
        .exits(0);

    write(
        "rates/2.jsonl",
        event.formatted(null, row.formatted("a", 5), "u")
            + event.formatted(row.formatted("b", 0), null, "d"));
    Cli.ok("reconcile", out());
    assertThat(results(), contains("a 00:00 1 0 5"));
  }

  @Test
  void migratingAndOverwritingNeedTheTablesFilesAndKeepTheirOrder() throws IOException {
    rates("b.csv", "04,NOK,1");
    orders("1.csv", "04,a,NOK,10");
    convert().exits(0);
    rates("a.csv", "04,NOK,2");
    Cli.ok("reconcile", out());
    Path next = dir.resolve("next");
    Cli.ok("migrate", out(), "--window=1w --output=" + next);
    assertThat(Cli.pick(Cli.rows("results", next), "sum_eur"), contains("20"));

    Files.delete(dir.resolve("rates/a.csv"));
    assertThat(
        Cli.run("migrate", out(), "--output=" + dir.resolve("third")).exits(2).err(),
        containsString("lookup rate: the old job read a.csv"));
    assertThat(convert("--overwrite").exits(2).err(), containsString("a.csv of lookup rate"));
    convert("--overwrite --discardHistory").exits(0);
    assertThat(days(), contains("04 1 10"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "--idField=shop"})
  void eventThatFailsOnlyWithItsRowIsCountedWhenThatIsCorrected(String options) throws IOException {
    rates("1.csv", "04,NOK,0 04,SEK,2");
    orders("1.csv", "04,a,NOK,10 04,b,SEK,10 04,c,NOK,many");
    convert("--fields.eur=amount/rate.toEur", options).exits(0);
    assertThat(rows("audit", "reason position"), containsInAnyOrder("unmatched 2", "unreadable 4"));
    assertThat(
        Cli.ok("status", out()).out(),
        containsString("A lookup table holds back 1 unmatched record"));

    rates("2.csv", "04,NOK,5");
    Cli.ok("reconcile", out());

    assertThat(rows("results", "count"), contains("2"));
    assertThat(
        new BigDecimal(rows("results", "sum_eur").get(0)), comparesEqualTo(new BigDecimal(7)));
  }

  @Test
  void largeTableEqualsAnAsOfJoinThroughALateFileAndACorrection() throws Exception {
    String shown =
        "SELECT 1700000000000 + 10 * i AS time, 'i' || i %% 100000 AS ad, 's' || (i + %d) %% 7 AS"
            + " shop FROM range(300000) t(i) WHERE %s";
    Files.createDirectories(dir.resolve("shown"));
    Duck.parquet(dir.resolve("shown/1.parquet"), shown.formatted(0, "i % 1000 <> 0"), "");
    Path clicks =
        Duck.parquet(
            dir.resolve("clicks.parquet"),
            "SELECT 1700000000000 + 100 * i + i * 7 % 70000 AS time, 'i' || 10 * i % 100000 AS ad,"
                + " i AS amount FROM range(30000) t(i) ORDER BY 1",
            "");
    String joined =
        """
        WITH shown AS (
          SELECT DISTINCT ON (time, ad) * FROM read_parquet('%s/*', filename = true) ORDER BY filename DESC)
        SELECT shop, count(*), sum(amount) FROM '%s' c ASOF JOIN shown s ON c.ad = s.ad AND c.time >= s.time
        WHERE c.time < s.time + 60000 GROUP BY 1 ORDER BY 1
        """
            .formatted(dir.resolve("shown"), clicks);
    run(
            clicks,
            "--window=1d --fields.shop=seen.shop --lookups.seen.keyField=ad"
                + " --lookups.seen.timeField=time --lookups.seen.validFor=1m",
            "--lookups.seen.input=" + dir.resolve("shown"))
        .exits(0);
    assertThat(rows("results", "key/shop count sum_amount"), is(Duck.sql(joined)));

    Duck.parquet(
        dir.resolve("shown/2.parquet"),
        shown.formatted(1, "i % 1000 = 0 OR i BETWEEN 150000 AND 162000"),
        "");
    Cli.ok("reconcile", out());

    assertThat(rows("results", "key/shop count sum_amount"), is(Duck.sql(joined)));
    Cli.ok("verify --full", out());
    assertThat(
        Duck.sql(
            "SELECT count(*), min(lane), sum(sequence) FROM '%s/records/versions*.parquet' WHERE fate = 'version'"
                .formatted(out())),
        contains("30000 clicks.parquet " + 30_000L * 29_999 / 2));
  }

  @ParameterizedTest
  @CsvSource({
    "1d, 2024-10-27, 2024-10-27T23:30, 2024-10-28T00:00",
    "1d, 2024-03-31, 2024-03-31T23:30, 2024-04-01T00:30",
    "1mo, 2024-02-01, 2024-02-29T23:30, 2024-03-01T00:00"
  })
  void rowHoldsForDaysOrMonthsOfTheCalendar(
      String validFor, String day, String inside, String outside) throws IOException {
    write("rates/r.csv", RATES + day + ",NOK,2\n");
    write("in/a.csv", ORDERS + inside + ",a,NOK,1\n" + outside + ",a,NOK,10\n");
    convert("--timeZone=Europe/Oslo --lookups.rate.validFor=" + validFor).exits(0);
    assertThat(rows("results", "sum_eur"), contains("2"));
  }

  @Test
  void fileWithNoBytesKeepsItsRowsAndARowWithNoRateIsNamed() throws IOException {
    rates("1.csv", "04,NOK,2");
    rates("2.csv", "04,SEK,3");
    orders("1.csv", "04,a,NOK,10 04,a,SEK,100");
    convert().exits(0);
    write("rates/1.csv", "");
    rates("2.csv", "04,SEK,");

    assertThat(
        Cli.ok("reconcile", out()).err(),
        allOf(containsString("1.csv is empty"), containsString("2.csv:2 has no value in toEur")));
    assertThat(days(), contains("04 2 20"));
  }

  @Test
  void losingTheNoteOfWhatWasReadChangesNothing() throws IOException {
    rates("b.csv", "04,NOK,1 04,SEK,1");
    orders("1.csv", "04,a,NOK,10 04,a,SEK,100");
    convert().exits(0);
    rates("a.csv", "04,NOK,2");
    Cli.ok("reconcile", out());

    Files.delete(out().resolve("status/tables.json"));
    rates("b.csv", "04,NOK,1 04,SEK,3");

    assertThat(
        Cli.ok("reconcile", out()).err(), containsString("has 1 row that came, changed or went"));
    assertThat(days(), contains("04 2 320"));
  }

  @Test
  void tableThatTheDiskHasNoRoomForIsRefusedUnread() throws IOException {
    rates("r.csv", "04,NOK,1");
    orders("a.csv", "04,a,NOK,1");
    try (var sparse = new RandomAccessFile(dir.resolve("rates/r.csv").toFile(), "rw")) {
      sparse.setLength(FileUtils.getTempDirectory().getUsableSpace() / 4);
    }

    assertThat(
        convert().exits(2).err(), containsString("name another folder with -Djava.io.tmpdir"));
  }

  @Test
  void streamTakesInRowsAsItRuns() throws Exception {
    sales("rates/1.csv", "shop,factor", "a,2");
    sales("in/1.csv", "time,shop,amount", "00:01,a,1 00:02,b,10 00:11,a,1");
    try (Background job =
        follow(
            dir.resolve("in"),
            "--watch --allowedLateness=1h --fields.amount=amount*rate.factor"
                + " --lookups.rate.keyField=shop",
            "--lookups.rate.input=" + dir.resolve("rates"))) {
      job.until(this::results, contains("a 00:00 1 0 2"));
      sales("rates/2.csv", "shop,factor", "a,oops");
      job.until(job::said, containsString("Warning: lookup rate: "));
      sales("rates/2.csv", "shop,factor", "a,3 b,4");
      job.until(this::results, contains("a 00:00 1 1 3", "b 00:00 1 1 40"));
    }
    Cli.ok("verify", out());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--fields.eur=amount*rate.toUsd | lookup rate: r.csv",
        "--lookups.rate.match=ccy,shop | so the keys cannot be compared",
        "--lookups.rate.match=rate.toEur | in a circle: rate -> rate",
        "--lookups.rate.validfor=1d | did you mean validFor?",
        "--lookups.rate.validFor=soon | --lookups.rate.validFor=soon: ",
        "--lookups.rate.ifMissing=zero | takes audit or empty",
        "--lookups.rate.input=nowhere | --lookups.rate.input=",
        "--lookups.rate.where=toEur>5 | has no rows",
        "--lookups.rate.keyField= | --lookups.rate.keyField is required",
        "--fields.eur=amount | no option or expression uses a field of it",
        "--where=amount>rate.toEur | write CAST(rate.toEur AS DECIMAL)",
        "--timeField=rate.day | --timeField=rate.day needs a lookup",
        "--keyField=rate.toEur --idField=shop --idWithin=window | --idWithin=window cannot go with"
            + " lookups"
      })
  void mistakeIsRefusedBeforeAnythingIsWritten(String options, String message) throws IOException {
    rates("r.csv", "04,NOK,1");
    orders("a.csv", "04,a,NOK,1");

    assertThat(convert(options).exits(2).err(), containsString(message));
    assertThat(Files.exists(out()), is(false));
  }

  @Test
  void differentRowsForOneKeyAndTimeInOneFileAreNamed() throws IOException {
    rates("r.csv", "04,NOK,1 04,NOK,1 04,SEK,1 04,SEK,2");
    orders("a.csv", "04,a,NOK,1");

    assertThat(
        convert().exits(2).err(),
        containsString(
            "r.csv:4 and r.csv:5 are different rows for \"SEK\" at 2024-03-04T00:00:00Z"));
  }
}
