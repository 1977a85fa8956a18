package dev.latecomer.sink;

import static dev.latecomer.harness.Kafka.sale;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.latecomer.broker.LocalBroker;
import dev.latecomer.harness.Background;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.Kafka;
import dev.latecomer.harness.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Create;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class PostgresSinkTest extends SinkTest {
  private static Path home;
  private static Path bin;
  private static int port;

  @BeforeAll
  static void startServer() throws Exception {
    bin = Tools.require("pg_ctl", "the PostgreSQL sink").getParent();
    port = LocalBroker.freePort();
    home = Files.createTempDirectory("latecomer-postgres");
    home.toFile().setWritable(true, false);
    home.toFile().setExecutable(true, false);
    postgres("initdb", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-sync");
    control("start");
  }

  @AfterAll
  static void stopServer() throws Exception {
    if (home != null) {
      control("stop");
      FileUtils.deleteDirectory(home.toFile());
    }
  }

  private static void control(String action) throws Exception {
    postgres(
        "pg_ctl",
        action,
        "-w",
        "-m",
        "fast",
        "-l",
        home + "/log",
        "-o",
        "-p " + port + " -h 127.0.0.1 -k " + home);
  }

  /** PostgreSQL will not run as root. */
  private static void postgres(String program, String... arguments) throws Exception {
    Process process =
        new ProcessBuilder(
                Cli.words(
                    System.getProperty("user.name").equals("root")
                        ? "setpriv --reuid=65534 --regid=65534 --clear-groups"
                        : "",
                    bin.resolve(program),
                    "-D",
                    home.resolve("data"),
                    List.of(arguments)))
            .directory(home.toFile())
            .redirectErrorStream(true)
            .start();
    assertThat(
        new String(process.getInputStream().readAllBytes(), UTF_8), process.waitFor(), is(0));
  }

  private static String url() {
    return "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=test";
  }

  private static List<String> sql(String statement) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Connection connection = DriverManager.getConnection(url());
        Statement sql = connection.createStatement()) {
      for (ResultSet found = sql.execute(statement) ? sql.getResultSet() : null;
          found != null && found.next(); ) {
        rows.add(found.getString(1));
      }
    }
    return rows;
  }

  @Override
  String options() throws SQLException {
    sql("DROP TABLE IF EXISTS r, latecomer_audit");
    return "--resultsTo=" + url() + "&table=r --auditTo=" + url();
  }

  @Override
  Collection<String> resultsSeen() throws SQLException {
    return sql("SELECT concat_ws(' ', key_shop, count, sum_amount, revision) FROM r");
  }

  @Override
  Collection<String> auditSeen() throws SQLException {
    return sql(
        "SELECT concat_ws(' ', id, reason, coalesce(resolution_outcome, '-'), record) FROM"
            + " latecomer_audit");
  }

  @Test
  void wrongTableAndLiteralPasswordAreRefusedBeforeAnyDataIsRead() throws Exception {
    String options = options();
    sql("CREATE TABLE r (sum_amount real)");
    assertThat(
        run(sales("00:01,a,1"), options).exits(2).err(), containsString("sum_amount numeric"));
    assertThat(
        run(sales("00:01,a,1"), options + "&password=hunter2").exits(2).err(),
        allOf(containsString("${env:NAME}"), not(containsString("hunter2"))));
    assertThat(Files.exists(out().resolve("job.json")), is(false));
  }

  @Test
  void anotherPipelineSendsRowsThroughThePublicTransform() throws Exception {
    options();
    run(
            sales("00:01,a,1 00:08,a,2 00:20,b,4 00:05,a,8"),
            "--window= --sessionGap=5s --allowedLateness=1m")
        .exits(0);
    List<String> rows =
        new ArrayList<>(Cli.ok("results --format=json", out()).out().lines().toList());
    // An earlier part of the first session.
    rows.add(
        rows.get(0).replace("00:00:13Z", "00:00:06Z").replace("\"revision\":14", "\"revision\":5"));
    Pipeline pipeline = Pipeline.create();

    pipeline
        .apply(Create.of(rows))
        .apply(
            SendRows.results(url() + "&table=r")
                .withKeyFields("shop")
                .withAggregates("sum:amount")
                .withSessions());
    pipeline.run().waitUntilFinish();

    assertThat(resultsSeen(), containsInAnyOrder("a 3 11 14", "b 1 4 6"));
  }

  @Test
  void fieldNamesAndZeroBytesStayData() throws Exception {
    run(
            write("in.jsonl", "{\"time\":1704067201,\"x\\\";--\":\"a\\u0000\",\"amount\":1}\n"),
            options(),
            "--keyField=x\";--")
        .exits(0);
    assertThat(sql("SELECT length(key_x____) FROM r"), contains("2"));
  }

  @Test
  void serverThatIsDownFailsTheJobAndTheReconcileAndNothingIsLost() throws Exception {
    Kafka input = Kafka.topic(1);
    input.send(0, sale("00:01", 1), sale("01:00", 2), sale("00:02", 4));
    List<String> job =
        Cli.words("run", SUMS, options(), "--input=" + input.url(), "--output=" + out());
    try (var first = new Background(job)) {
      first.until(
          () -> Cli.run("reconcile --dryRun", out()).err(), containsString("restate 1 row"));
      control("stop");
      input.send(0, sale("02:00", 8));
      assertThat(first.exitCode(), is(1));
      assertThat(first.said(), containsString("failed 6 times"));
      assertThat(Cli.run("reconcile", out()).exit(), is(not(0)));
    } finally {
      control("start");
    }
    Cli.ok("reconcile", out());
    try (var second = new Background(job)) {
      second.until(this::resultsSeen, containsInAnyOrder("a 2 5 11", "a 1 2 6"));
    }
  }
}
