package dev.latecomer.sink;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.latecomer.harness.Background;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import dev.latecomer.harness.Postgres;
import dev.latecomer.store.JobFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Roll-ups, adjustments and the manual's incremental model, in a real PostgreSQL. */
@Tag("sinks")
@Tag("servers")
class DerivedRowsTest extends JobTest {
  private static final String VERSIONS =
      "--incremental --idField=id --versionField=v --where=amount>0";
  private static final String JANUARY = "close --name=first --through=2024-01-01T00:01:00Z";

  private Postgres server;
  private int nights;

  @BeforeEach
  void dropTables() throws Exception {
    server = Postgres.shared();
    server.sql("DROP TABLE IF EXISTS minutes, shops, moved, sales, daily");
  }

  private String table(String name) {
    return server.url() + "&table=" + name;
  }

  private String minutes() {
    return "--rollUps.m.window=1m --rollUps.m.resultsTo=" + table("minutes");
  }

  private List<String> select(String values, String table) throws SQLException {
    return server.sql("SELECT concat_ws(' ', " + values + ") FROM " + table);
  }

  private Cli night(String events, Object... options) throws IOException {
    sales("in/" + ++nights + ".csv", "time,shop,amount,id,v", events);
    return run(dir.resolve("in"), options);
  }

  @Test
  void twoRollUpsOfOneJobShowWhatResultsAndExportDo() throws Exception {
    run(
            sales("00:01,a,1 00:11,a,3 00:12,b,4 01:10,a,8 00:02,b,16"),
            minutes(),
            "--aggregate=sum:amount,avg:amount --rollUps.all.by= --rollUps.all.window=1d"
                + " --rollUps.all.resultsTo="
                + table("shops"))
        .exits(0);
    Cli.ok("reconcile", out());

    assertThat(
        select("key_shop, sum_amount, avg_amount::int, timing, final", "minutes"),
        containsInAnyOrder("a 4 2 ON_TIME t", "b 20 10 RECONCILED t", "a 8 8 ON_TIME t"));
    assertThat(select("count, sum_amount, \"windowDate\"", "shops"), contains("5 32 2024-01-01"));
    Path file = dir.resolve("minutes.csv");
    Cli.ok("export --window=1m --to=" + file, out());
    assertThat(Files.readString(file), is(Cli.ok("results --window=1m --format=csv", out()).out()));
    Cli.ok("export --window=1d --to=" + table("daily"), out());
    assertThat(select("key_shop, sum_amount", "daily"), containsInAnyOrder("a 12", "b 20"));

    server.sql("UPDATE minutes SET sum_amount = 0");
    assertThat(
        Cli.run("verify --sinks", out()).exits(3).err(),
        containsString(" --window=1m --by=shop --to="));
    assertThat(
        Cli.run("export --to=" + table("minutes"), out()).exits(2).err(),
        containsString("keeps other rows"));
    Cli.ok("export --window=1m --by=shop --to=" + table("minutes"), out());
    Cli.ok("verify --sinks", out());
  }

  @Test
  void rowBecomesFinalWithNoNewPartAndMergesProvisionalOnes() throws Exception {
    String job =
        "--incremental --allowedLateness=30s --aggregate=avg:amount,distinct:id " + minutes();
    String values = "key_shop, avg_amount::int, distinct_id, timing, final";
    night("00:01,a,1,x,1 00:02,a,2,y,1 00:11,a,9,x,1 00:25,a,4,z,1 00:58,b,1,x,1", job).exits(0);
    assertThat(select(values, "minutes"), contains("a 4 3 EARLY f"));
    night("01:05,c,1,x,1", job).exits(0);
    assertThat(select(values, "minutes"), containsInAnyOrder("a 4 3 ON_TIME f", "b 1 1 ON_TIME f"));
    night("01:06,c,1,x,1 00:59,b,5,y,1", job).exits(0);
    assertThat(select(values, "minutes"), containsInAnyOrder("a 4 3 ON_TIME f", "b 3 2 LATE f"));
    night("01:31,d,1,x,1", job).exits(0);

    assertThat(
        select(values, "minutes"),
        containsInAnyOrder("a 4 3 ON_TIME t", "b 3 2 LATE t", "c 1 1 EARLY f"));
    Cli.ok("verify --sinks", out());
  }

  @Test
  void rollUpThatIsAddedOrChangedIsFilledAndHasNoWrongAverage() throws Exception {
    String job = "--incremental --allowedLateness=30s --aggregate=sum:amount,avg:amount";
    String values = "sum_amount, coalesce(avg_amount::int, -1)";
    night("00:01,a,1,x,1 00:02,a,2,y,1 00:11,a,9,x,1 00:25,b,2,x,1", job).exits(0);
    run(dir.resolve("in"), job, minutes()).exits(0);
    assertThat(select(values, "minutes"), contains("12 -1"));
    night("05:00,c,1,x,1", job, minutes()).exits(0);
    assertThat(select(values, "minutes"), containsInAnyOrder("12 4", "2 2"));

    run(dir.resolve("in"), job, minutes(), "--rollUps.m.by=").exits(0);
    assertThat(select(values, "minutes"), contains("14 4"));
    Cli.ok("verify --sinks", out());
  }

  @Test
  void streamKeepsARollUpCurrentBesideAReconcile() throws Exception {
    sales("in/1.csv", "time,shop,amount", "00:01,a,1 00:11,a,2 00:30,b,4");
    try (Background stream =
        follow(dir.resolve("in"), "--watch --runner=DirectRunner", minutes())) {
      stream.until(() -> select("key_shop, sum_amount, final", "minutes"), contains("a 3 f"));
      sales("in/2.csv", "time,shop,amount", "02:00,c,8 00:02,b,16");
      stream.until(
          () -> select("key_shop, sum_amount, final", "minutes"),
          containsInAnyOrder("a 3 t", "b 4 t"));
      stream.until(() -> Cli.ok("reconcile", out()).err(), containsString("Restated 1 row"));
      assertThat(select("key_shop, sum_amount", "minutes"), containsInAnyOrder("a 3", "b 20"));
    }
    Cli.ok("verify --sinks", out());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--rollUps.m.window=15s | do not fit into",
        "--rollUps.m.by=shoop | did you mean shop",
        "--rollUps.m.window= | would merge no rows",
        "--rollUps.m.size=1d | is not an option",
        "--rollUps.m.resultsTo= | is required",
        "--rollUps.m.resultsTo=jdbc:postgresql://127.0.0.1/d?token=hunter2 | may be a secret",
        "--window= --sessionGap=5s | sessions cannot be rolled up",
        "--slide=5s | windows overlap",
        "--resultsTo=MINUTES | of its own"
      })
  void rollUpThatCannotBeRightIsRefusedBeforeAnythingIsRead(String mistake, String message)
      throws Exception {
    Cli run = run(sales("00:01,a,1"), minutes(), mistake.replace("MINUTES", table("minutes")));
    assertThat(run.exits(2).err(), allOf(containsString(message), not(containsString("hunter2"))));
    assertThat(Files.exists(out().resolve("job.json")), is(false));
  }

  @Test
  void adjustmentsComeVanishAndArePostedAndASlowSenderRestoresNone() throws Exception {
    String job = VERSIONS + " " + minutes() + " --adjustmentsTo=" + table("moved");
    String values = "key_shop, cause, difference_count, difference_sum_amount, after, \"postedIn\"";
    night("00:01,a,1,1,1 00:02,b,2,2,1 01:10,a,4,3,1 03:00,open,8,4,1", job).exits(0);
    Cli.ok(JANUARY, out());
    night("00:03,c,16,5,1 00:02,b,7,2,2 00:04,b,32,6,1", job).exits(0);
    Cli.ok("reconcile", out());
    assertThat(
        select(values, "moved"),
        containsInAnyOrder("c late 1 16 first", "b amended 0 5 first", "b late 1 32 first"));
    JobFolder before = JobFolder.open(out().toString());

    night("00:03,c,0,5,2", job).exits(0);
    Cli.ok("reconcile", out());
    for (JobSink sink : JobSink.allOf(before.job())) {
      try (SinkFeed slow = new SinkFeed(sink, before.storage(), PipelineOptionsFactory.create())) {
        slow.send(
            Claims.in(before.storage()).on(sink).orElseThrow().owner(),
            before,
            rows -> sink.readRowsToSend(before, 0, rows));
      }
    }
    assertThat(select("key_shop, sum_amount", "minutes"), containsInAnyOrder("a 1", "b 39", "a 4"));
    assertThat(
        select(values, "moved"), containsInAnyOrder("b amended 0 5 first", "b late 1 32 first"));

    Cli.ok("close --name=second --through=2024-01-01T00:02:00Z", out());
    assertThat(
        select(values, "moved"),
        containsInAnyOrder("b amended 0 5 first second", "b late 1 32 first second"));
    night("00:01,a,0,1,2", job).exits(0);
    Cli.ok("reconcile --retain=0", out());
    assertThat(select(values, "moved"), hasItem("a withdrawn -1 -1 second"));
    Cli.ok("verify --sinks", out());
    server.sql("DELETE FROM moved WHERE cause = 'late'");
    assertThat(
        Cli.run("verify --sinks", out()).exits(3).err(), containsString(" --adjustments --to="));
    Cli.ok("export --adjustments --to=" + table("moved"), out());
    assertThat(select(values, "moved"), hasSize(3));
  }

  @Test
  void migratedJobSendsItsAdjustmentsToItsOwnSinkAndLeavesTheOldRollUp() throws Exception {
    run(sales("00:01,a,1 00:02,a,20 03:00,b,4"), minutes()).exits(0);
    Cli.ok(JANUARY, out());
    Path next = dir.resolve("next");

    Cli.ok(
        "migrate",
        out(),
        "--where=amount<10 --output=" + next,
        "--adjustmentsTo=" + table("moved"));

    assertThat(select("cause, difference_sum_amount", "moved"), contains("reread -20"));
    assertThat(select("sum_amount", "minutes"), containsInAnyOrder("21", "4"));
    Cli.ok("verify --sinks", next);
  }

  @Test
  void tableThatTheJobMayNotAlterGoesOnUntilItsOwnerAddsTheColumns() throws Exception {
    String job = "--incremental --resultsTo=" + table("sales");
    night("00:01,a,1,1,1 00:30,b,2,2,1", job).exits(0);
    server.sql(
        "ALTER TABLE sales DROP commit, DROP \"writtenAt\", DROP \"windowDate\"; COMMENT ON TABLE"
            + " sales IS NULL; CREATE ROLE clerk LOGIN; GRANT ALL ON sales TO clerk");
    String asClerk = job.replace("user=test", "user=clerk");

    String said = night("01:00,c,4,3,1", asClerk).exits(0).err();
    assertThat(select("key_shop", "sales"), containsInAnyOrder("a", "b"));
    Cli.ok("verify --sinks", out());

    server.sql(said.replaceFirst("(?s).*as its owner, run: ([^\n]*).*", "$1"));
    Cli.ok("reconcile", out());
    assertThat(
        select("key_shop, \"windowDate\"", "sales"),
        containsInAnyOrder("a 2024-01-01", "b 2024-01-01"));
  }

  @Test
  void manualsIncrementalModelTakesOnlyTheDaysThatLateRowsAndWithdrawalsChange() throws Exception {
    String job = VERSIONS + " --window=1h --resultsTo=" + table("sales");
    night(onDays("1,a,1,1,1 1,b,2,2,1 2,a,4,3,1 3,a,8,4,1 4,a,16,5,1 9,open,1,6,1"), job).exits(0);
    assertThat(buildModel(false), hasSize(4));
    assertThat(buildModel(true), is(empty()));

    night(onDays("1,b,0,2,2 2,a,32,7,1 3,a,0,4,2"), job).exits(0);
    Cli.ok("reconcile", out());

    assertThat(buildModel(true), containsInAnyOrder("2024-01-01", "2024-01-02"));
    assertThat(
        select("day, shop, amount", "daily"),
        containsInAnyOrder("2024-01-01 a 1", "2024-01-02 a 36", "2024-01-04 a 16"));
  }

  private static String onDays(String events) {
    return events.replaceAll("(?<=^| )(\\d),", "2024-01-0$1T12:00:00Z,");
  }

  /** Does with the model what dbt's delete+insert does. Returns the days that it took. */
  private List<String> buildModel(boolean isIncremental) throws Exception {
    String model =
        Files.readString(Cli.ROOT.resolve("docs/sinks.md"))
            .replaceFirst("(?s).*```sql\n(\\{\\{ config.*?)```.*", "$1")
            .replace("{{ this }}", "daily")
            .replace("{{ source(\"latecomer\", \"sales\") }}", "sales")
            .replaceFirst(
                "(?s)\\{% if is_incremental\\(\\) %}(.*)\\{% endif %}", isIncremental ? "$1" : "");
    Matcher parts =
        Pattern.compile("(?s).*unique_key='(\\w+)'.*post_hook='(.*?)'\\) }}(.*)").matcher(model);
    assertThat(model, parts.matches(), is(true));
    server.sql("DROP TABLE IF EXISTS taken; CREATE TABLE taken AS " + parts.group(3));
    server.sql(
        isIncremental
            ? "DELETE FROM daily WHERE %1$s IN (SELECT %1$s FROM taken); INSERT INTO daily TABLE taken"
                .formatted(parts.group(1))
            : "CREATE TABLE daily AS TABLE taken");
    server.sql(parts.group(2));
    return server.sql("SELECT DISTINCT day FROM taken");
  }
}
