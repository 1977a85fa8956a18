package dev.latecomer.sink.table;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import dev.latecomer.harness.Background;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.Spark;
import dev.latecomer.harness.Spawned;
import dev.latecomer.sink.Destination;
import dev.latecomer.sink.JobSink;
import dev.latecomer.sink.SendRows;
import dev.latecomer.sink.Shape;
import dev.latecomer.sink.SinkTest;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What both kinds of lake table must do, as Spark reads them. */
@Tag("lake")
@Tag("servers")
public abstract class LakeSinkTest extends SinkTest {
  private static final String RESULTS = "key/shop windowStart count sum_amount revision";

  /** A table of this test, as a sink's URL with no query. */
  protected abstract String url(String table);

  /** The same in Spark's SQL. */
  protected abstract String sql(String table) throws IOException;

  protected abstract int commits(String table) throws IOException;

  protected abstract Path folder(String table);

  /** Makes the table look as a release left it, when its notes were in its own folder. */
  protected void forgetSideFolder(String table) throws IOException {}

  @Override
  protected Urls create() {
    return new Urls(url("results") + "?commitEvery=1s", url("audit") + "?commitEvery=1s");
  }

  @Override
  protected void lose() throws IOException {
    Spark.sql("DELETE FROM " + sql("results"));
    drop("audit");
  }

  protected abstract void drop(String table) throws IOException;

  @Override
  protected Destination asEarlier(Destination sink, Shape shape) {
    return new LakeDestination(
        ((LakeDestination) sink).table(), new TableRows(shape, TableRows.SCALE), sink.pace());
  }

  @Override
  protected Collection<String> stampsSeen(JobSink sink) throws IOException {
    return select(
        "key_shop, if(writtenAt IS NULL, '', commit), windowDate", sink.shape().kind().toString());
  }

  protected List<String> select(String values, String table) throws IOException {
    return Cli.pick(
        Spark.sql("SELECT concat_ws(' ', " + values + ") AS line FROM " + sql(table)), "line");
  }

  @Override
  protected Collection<String> resultsSeen() throws IOException {
    return select("key_shop, count, bigint(sum_amount), revision", "results");
  }

  @Override
  protected Collection<String> auditSeen() throws IOException {
    return recordsIn("audit");
  }

  private List<String> recordsIn(String table) throws IOException {
    return select("id, reason, coalesce(resolution_outcome, '-'), record", table);
  }

  protected void assertTablesAreWhatTheCommandsPrint() throws IOException {
    assertThat(
        select(
            "key_shop, date_format(windowStart, \"yyyy-MM-dd'T'HH:mm:ssX\"), count,"
                + " decimal(sum_amount * 100), revision",
            "results"),
        containsInAnyOrder(
            Cli.rows("results", out()).stream()
                .map(
                    row ->
                        ((ObjectNode) row)
                            .put(
                                "sum_amount",
                                row.get("sum_amount")
                                    .decimalValue()
                                    .movePointRight(2)
                                    .longValueExact()))
                .map(row -> Cli.pick(List.of(row), RESULTS).get(0))
                .toArray()));
    assertThat(
        auditSeen(),
        containsInAnyOrder(
            Cli.pick(Cli.rows("audit", out()), "id reason resolution/outcome record").toArray()));
  }

  protected List<JsonNode> files(String table) throws IOException {
    return Spark.sql("SELECT DISTINCT input_file_name() FROM " + sql(table));
  }

  @Test
  void rowsThatThePaceHeldBackAtAKillAreCommittedByTheNextRunAndAReconcileFollows()
      throws Exception {
    String job =
        SUMS
            + " --watch --input="
            + dir.resolve("in")
            + " --output="
            + out()
            + " "
            + beamOptions()
            + " --resultsTo="
            + url("results")
            + "?commitEvery=1h --auditTo="
            + url("audit")
            + " --lateTo="
            + url("late");
    sales(
        "in/1.csv",
        "time,shop,amount",
        "00:01,a,1.25 00:12,a,2 00:02,a,4 00:21,b,8 00:03,a,16 soon,a,1");
    try (Spawned killed =
        Spawned.latecomer(Map.of(), "run", job, Cli.FLINK, "--checkpointingInterval=500")) {
      killed.until(this::finalRows, hasSize(1));
    }
    assertThat("The pace holds commits back", resultsSeen(), is(empty()));
    write("in/2.csv", "time,shop,amount\n2024-02-01T00:00:00Z,b,-32\n");

    try (Background resumed =
        new Background("run", job, Cli.FLINK, "--checkpointingInterval=500")) {
      resumed.until(this::finalRows, hasSize(3));
    }
    assertTablesAreWhatTheCommandsPrint();
    Cli.ok("reconcile", out());

    assertTablesAreWhatTheCommandsPrint();
    assertThat(
        recordsIn("late"),
        is(Cli.pick(Cli.rows("late", out()), "id reason resolution/outcome record")));
  }

  @Test
  void nightlyCommitsLeaveOneFileAMonthAndARepeatedOneAddsNothing() throws Exception {
    for (int night = 0; night < 11; night++) {
      write(
          "in/" + night + ".csv",
          "time,shop,amount\n2024-0%d-%02dT00:00:00Z,a,1\n2024-01-01T00:00:00Z,b,1\n"
              .formatted(1 + night / 6, 2 + night));
      run(dir.resolve("in"), options(), "--incremental").exits(0);
    }
    int commits = commits("results");

    Cli.ok("export --to=" + url("results"), out());

    assertThat(commits("results"), is(commits));
    assertThat(files("results"), hasSize(2));
    assertTablesAreWhatTheCommandsPrint();
    assertThat(
        "Bounds let a reader skip files, and no row",
        Spark.sql("SELECT * FROM " + sql("results") + " WHERE windowStart = '2024-02-08'"),
        hasSize(1));
  }

  @Test
  void withdrawnRowLeavesTheTableAndALowerRevisionDoesNotBringItBack() throws Exception {
    Path input =
        sales("in.csv", "time,shop,amount,id,version", "00:01,a,1,p,1 00:30,b,2,q,1 00:01,a,0,p,2");
    run(input, options(), "--idField=id --versionField=version --where=amount>0").exits(0);
    List<String> before = printedResults();
    assertThat(resultsSeen(), hasSize(2));

    Cli.ok("reconcile", out());
    sendResults(SendRows.results(url("results")), before);

    assertThat(resultsSeen(), contains("b 1 2 6"));
  }

  @Test
  void jobForgetsOldWithdrawalsAndItsLogStillKeepsTheirRowsOut() throws Exception {
    runSessionThatWillGrow();
    List<String> before = printedResults();
    Cli.ok("reconcile", out());
    Path withdrawal = Iterables.getOnlyElement(withdrawals());
    feedResults(printedResults());
    assertThat(withdrawals(), contains(withdrawal));

    Files.move(withdrawal, withdrawal.resolveSibling("1704067200000-old.jsonl"));
    feedResults(printedResults());
    feedResults(before);

    assertThat(withdrawals(), is(empty()));
    Cli.ok("verify --sinks", out());
  }

  private List<Path> withdrawals() throws IOException {
    try (Stream<Path> files = Files.walk(dir)) {
      return files.filter(file -> file.getParent().endsWith("withdrawn")).toList();
    }
  }

  /** Trino's and Glue's tidying spares only Delta's log, and the files that a table names. */
  @Test
  void notesThatAReleaseLeftAreTakenOverAndOutlastTheRemovalOfOrphans() throws Exception {
    sendResults(SendRows.results(url("results")), List.of(row("first", "00", "10", 1, 6)));
    forgetSideFolder("results");
    Path old = dir.relativize(folder("results")).resolve("_latecomer");
    write(old + "/waiting/1704067200000-a.jsonl", row("waited", "00", "10", 1, 6) + "\n");
    write(old + "/withdrawn/1704067200000-b.jsonl", row("gone", "00", "10", 0, 9) + "\n");
    sendResults(SendRows.results(url("results")), List.of(row("first", "00", "10", 0, 9)));

    for (File child : folder("results").toFile().listFiles()) {
      if (!child.getName().matches("_delta_log|month=.*|data|metadata")) {
        FileUtils.forceDelete(child);
      }
    }
    sendResults(
        SendRows.results(url("results")),
        List.of(row("first", "00", "10", 1, 6), row("gone", "00", "10", 1, 6)));

    assertThat(resultsSeen(), contains("waited 1 1 6"));
  }

  @Test
  void writersAtOnceLoseNoRowAndRepeatNone() throws Exception {
    run(sales("00:01,first,1"), options()).exits(0);

    IntStream.range(0, 3)
        .mapToObj(i -> List.of(row("shared", "00", "10", 1, 6), row("own" + i, "00", "10", 1, 6)))
        .map(
            rows ->
                CompletableFuture.runAsync(
                    () -> sendResults(SendRows.results(url("results")), rows),
                    task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);

    assertThat(
        resultsSeen(),
        containsInAnyOrder(
            "first 1 1 6", "shared 1 1 6", "own0 1 1 6", "own1 1 1 6", "own2 1 1 6"));
  }

  @Test
  void fileThatSparkWroteIsMergedIntoAndATableWithOtherColumnsIsRefused() throws Exception {
    run(sales("00:01,a,1 00:01,b,2 00:30,a,4 00:02,a,8 00:31,huge,1e20"), options(), "--emit=final")
        .exits(3);
    assertThat(refused("key/shop"), contains("huge"));
    Spark.sql("DELETE FROM " + sql("results") + " WHERE key_shop = 'b'");
    Cli.run("reconcile", out()).exits(3);
    assertThat(resultsSeen(), containsInAnyOrder("a 2 9 11", "a 1 4 6"));

    Path input = sales("00:01,a,1");
    assertThat(
        run(input, options(), "--overwrite --aggregate=max:amount").exits(2).err(),
        containsString("needs these columns: max_amount"));
    assertThat(
        run(input, options(), "--overwrite --aggregate=count").exits(2).err(),
        containsString("has columns that these rows do not: "));
    assertThat(
        run(input, beamOptions(), "--overwrite --resultsTo=" + url("results") + "?commitEvery=soon")
            .exits(2)
            .err(),
        containsString("?commitEvery=10s"));
  }
}
