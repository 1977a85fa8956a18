package dev.latecomer.stream;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.closeTo;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;

import com.fasterxml.jackson.databind.JsonNode;
import dev.latecomer.broker.LocalBroker;
import dev.latecomer.harness.Background;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.Kafka;
import dev.latecomer.harness.Postgres;
import dev.latecomer.harness.Spawned;
import dev.latecomer.row.Json;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.progress.SavedCheckpoint;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A JobManager and a TaskManager as separate processes, with nothing but Flink's jars. */
@Timeout(900)
class ClusterTest extends FaultTest {
  private static final String FLINK_JARS =
      Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
          .filter(
              jar ->
                  new File(jar)
                      .getName()
                      .matches(
                          "(flink|frocksdbjni|snakeyaml-engine|slf4j|kryo|minlog|objenesis|chill|commons|javassist|lz4|snappy|async-profiler|jsr305)-.*"))
          .collect(Collectors.joining(File.pathSeparator));

  private static final Path JOB_JAR = Cli.ROOT.resolve("dist/target/latecomer-job.jar");

  /** Over a table of results, it makes one with the same sums under the same names. */
  private static final String SUMS_AGAIN =
      "--timeField=windowStart --fields.amount=ROUND(sum_amount) --aggregate=sum:amount"
          + " --window=10s --watermarkDelay=0 --allowedLateness=0";

  static List<String> backends() {
    return LONG ? List.of("rocksdb", "filesystem") : List.of("rocksdb");
  }

  private Process flink(String name, String main, Object... arguments) throws IOException {
    return java(
        name,
        FLINK_JARS,
        Map.of("FLINK_CONF_DIR", dir.resolve("conf").toString()),
        "-Djava.io.tmpdir=" + dir,
        "org.apache.flink." + main,
        Cli.words(arguments));
  }

  private Process taskManager() throws IOException {
    return flink(
        "taskmanager",
        "runtime.taskexecutor.TaskManagerRunner",
        "--configDir",
        dir.resolve("conf"));
  }

  /** Returns the REST port. */
  private int jobManager() throws IOException {
    int port = LocalBroker.freePort();
    write(
        "conf/config.yaml",
        Files.readString(Cli.ROOT.resolve("src/test/resources/flink-cluster-config.yaml"))
            + "rest.port: "
            + port
            + "\njobmanager.rpc.port: "
            + LocalBroker.freePort()
            + "\n");
    flink(
        "jobmanager",
        "runtime.entrypoint.StandaloneSessionClusterEntrypoint",
        "--configDir",
        dir.resolve("conf"));
    return port;
  }

  private static JsonNode ask(int port, String path) throws IOException {
    return Json.MAPPER.readTree(URI.create("http://127.0.0.1:" + port + path).toURL());
  }

  private static void awaitSlots(int port, int slots) {
    Background.patiently()
        .until(() -> ask(port, "/overview").get("slots-total").asInt(), is(slots));
  }

  @ParameterizedTest
  @MethodSource("backends")
  void jobSurvivesItsTaskManagerAndTheBrokerAndResumesAtAnotherParallelism(String backend)
      throws Exception {
    int port = jobManager();
    Process taskManager = taskManager();
    awaitSlots(port, 2);
    List<String> onCluster =
        slowJob(
            "--config=" + Cli.ROOT.resolve("runner-configs/flink-cluster.yaml"),
            "--stateBackend=" + backend);

    Process job =
        latecomer(
            Cli.words(
                onCluster,
                "--stopTimeout=0 --parallelism=2 --flinkMaster=127.0.0.1:" + port,
                LONG && backend.equals("filesystem") ? "" : "--filesToStage=" + JOB_JAR));
    awaitProgress(job, 0.1);
    taskManager.destroyForcibly().waitFor();
    Kafka.BROKER.restart();
    taskManager();
    awaitProgress(job, 0.4);
    job.destroy();
    assertEnds(job);
    assertThat(log(), containsString("Flink is restarting the job"));

    Path checkpoint = SavedCheckpoint.newestIn(out()).orElseThrow().folder().toPath();
    assertEnds(
        flink(
            "job",
            "client.cli.CliFrontend",
            "run -t remote -p 1 -s",
            checkpoint,
            JOB_JAR,
            onCluster,
            "--flinkMaster=[auto] --parallelism=1"));
    assertThat(log(), containsString("The ledger balances"));
    assertSameAsUndisturbed();
  }

  @Test
  void flinkRunDetachesAndRefusesAnOlderCheckpointAndSaysWhyAJobRestarts() throws Exception {
    int port = jobManager();
    taskManager();
    awaitSlots(port, 2);
    sales("in/a.csv", "time,shop,amount", "00:01,a,1");
    List<String> job =
        Cli.words(JOB_JAR, "run --runner=FlinkRunner", SUMS, "--input=" + dir.resolve("in"));
    String client = "client.cli.CliFrontend";

    assertEnds(
        flink("job", client, "run -t remote -d", job, "--flinkConf.a.b=c --output=" + out()));
    assertThat(
        log(),
        allOf(
            containsString("Submitted."),
            containsString("--flinkConf.a.b has no effect under flink run")));
    Background.patiently().until(() -> Cli.ledger(out()), is("1 1 0 0 0 0 0"));

    Path watched = dir.resolve("watched");
    List<String> stream = Cli.words(job, "--watch --output=" + watched);
    Path old = dir.resolve("latecomer-old/" + "0".repeat(32) + "/chk-1");
    assertThat(flink("job", client, "run -t remote -s", old, stream).waitFor(), is(2));
    assertThat(log(), containsString("leave it out"));

    flink("job", client, "run -t remote", stream);
    Background.patiently()
        .until(() -> JobFolder.open(watched.toString()).lanes().get(0).read(), is(1L));

    write("watched/records", "in the way");
    sales("in/b.csv", "time,shop,amount", "00:02,a,1 junk");
    Background.patiently().until(this::log, containsString("Flink is restarting the job"));
  }

  /**
   * Both jobs are left to the cluster, so its workers alone read and write the tables. Each has a
   * class loader of its own there, and the second reads what the first writes.
   */
  @Test
  void jobsReadAndWriteTablesWhicheverWayTheyAreSubmitted() throws Exception {
    int port = jobManager();
    taskManager();
    String catalog =
        "--iceberg.uri=" + Postgres.shared().url() + " --iceberg.warehouse=" + dir.resolve("lake");
    String iceberg = "iceberg://n" + port + ".";
    String delta = "delta:" + dir + "/";
    run(sales("00:01,a,1 00:02,a,2 00:11,a,4 00:21,a,8 00:31,a,16"), "--resultsTo=" + delta + "a")
        .exits(0);
    Path jar = dir.resolve("job.jar");
    launch("jar iceberg delta --to=" + jar);
    awaitSlots(port, 2);
    String job = "run --watch --runner=FlinkRunner --parallelism=1 " + SUMS_AGAIN + " " + catalog;

    launch(
        job,
        "--attachedMode=false --flinkMaster=127.0.0.1:" + port,
        "--input=" + delta + "a --output=" + dir.resolve("first"),
        "--resultsTo=" + iceberg + "b?commitEvery=1s");
    // A stream's last window stays open.
    awaitRows(iceberg + "b", catalog, "00:00 3", "00:10 4", "00:20 8");

    assertEnds(
        flink(
            "job",
            "client.cli.CliFrontend",
            "run -t remote -d",
            jar,
            job,
            "--input=" + iceberg + "b --output=" + dir.resolve("second"),
            "--resultsTo=" + iceberg + "c?commitEvery=1s," + delta + "d?commitEvery=1s"));
    awaitRows(iceberg + "c", catalog, "00:00 3", "00:10 4");
    awaitRows(delta + "d", "", "00:00 3", "00:10 4");
  }

  /** The workers have only the folder to take the table from, and must not keep the old one. */
  @Test
  void streamTakesInACorrectedAndALateRowOfItsLookupTable() throws Exception {
    int port = jobManager();
    taskManager();
    sales("rates/1.csv", "shop,factor", "a,2");
    sales("in/1.csv", "time,shop,amount", "00:01,a,1 00:02,b,10 00:11,a,100");
    awaitSlots(port, 2);

    latecomer(
        Cli.words(
            "run --watch --runner=FlinkRunner --parallelism=2",
            SUMS,
            "--allowedLateness=1h --fields.amount=amount*rate.factor --lookups.rate.keyField=shop",
            "--lookups.rate.input=" + dir.resolve("rates"),
            "--input=" + dir.resolve("in"),
            "--output=" + out(),
            "--filesToStage=" + JOB_JAR,
            "--flinkMaster=127.0.0.1:" + port));
    Background.patiently().until(this::results, contains("a 00:00 1 0 2"));
    sales("rates/2.csv", "shop,factor", "a,3 b,4");
    Background.patiently().until(this::results, contains("a 00:00 1 1 3", "b 00:00 1 1 40"));
    sales("in/2.csv", "time,shop,amount", "00:12,b,1000 00:21,a,1");

    Background.patiently()
        .until(
            this::results,
            contains("a 00:00 1 1 3", "b 00:00 1 1 40", "a 00:10 1 0 300", "b 00:10 1 0 4000"));
  }

  /** The launcher starts with no module, unlike the tests' own class path. */
  private static void launch(Object... arguments) throws Exception {
    try (Spawned command =
        new Spawned(
            Map.of("LATECOMER_FAST_START", "off", "JAVA_OPTS", "-XX:TieredStopAtLevel=1"),
            Cli.ROOT.resolve("latecomer"),
            Cli.words(arguments))) {
      int exit = command.exitCode();
      assertThat(command.said(), exit, is(0));
    }
  }

  private void awaitRows(String table, String catalog, String... rows) {
    Path copy = dir.resolve("copy");
    Background.patiently()
        .pollInterval(Duration.ofSeconds(2))
        .until(
            () -> {
              Cli read =
                  Cli.run(
                      "run --overwrite",
                      SUMS_AGAIN,
                      catalog,
                      "--input=" + table,
                      "--output=" + copy);
              return read.exit() == 0
                  ? shortened(Cli.pick(Cli.rows("results", copy), "windowStart sum_amount"))
                  : List.of(read.err());
            },
            contains(rows));
  }

  /** It prints each task's share, for docs/sizing.md. */
  @Test
  void eightTasksInFourProcessesShareTheRecordsEvenly() throws Exception {
    int port = jobManager();
    for (int process = 0; process < 4; process++) {
      taskManager();
    }
    Kafka sales = Kafka.topic(8);
    for (int lane = 0; lane < 8; lane++) {
      int first = lane;
      sales.send(
          lane,
          IntStream.iterate(first, i -> i < 400_000, i -> i + 8)
              .mapToObj(
                  i ->
                      String.format(
                          "{\"time\":%d,\"id\":\"e%d\",\"shop\":\"s%d\",\"amount\":1}",
                          1_704_067_200 + i / 2000, i, i * 7919L % 10_007))
              .toArray(String[]::new));
    }
    awaitSlots(port, 8);
    assertEnds(
        latecomer(
            Cli.words(
                "run",
                SUMS,
                "--window=1m --idField=id --stopAt=latest --idleTimeout=1h --runner=FlinkRunner"
                    + " --parallelism=8",
                "--input=" + sales.url(),
                "--output=" + out(),
                "--filesToStage=" + JOB_JAR,
                "--flinkMaster=127.0.0.1:" + port)));
    assertThat(Cli.ledger(out()), is("400000 400000 0 0 0 0 0"));

    String job = "/jobs/" + ask(port, "/jobs").at("/jobs/0/id").asText();
    Background.patiently().until(() -> ask(port, job).get("state").asText(), is("FINISHED"));
    for (String step :
        List.of(
            "Source write-bytes",
            "DeduplicateIds read-bytes",
            "Combine read-bytes",
            "StoreResults read-bytes")) {
      List<Long> tasks = countsOf(port, job, step.split(" ")[0], step.split(" ")[1]);
      double total = tasks.stream().mapToLong(Long::longValue).sum();
      List<Double> percents =
          tasks.stream().map(count -> Math.round(1000 * count / total) / 10.0).toList();
      System.out.println(step + ", % in each task: " + percents);
      assertThat(step, percents, hasSize(8));
      assertThat(step, percents, everyItem(closeTo(12.5, 4)));
    }
    long updates = Collections.max(countsOf(port, job, "KeepStatus", "read-records"));
    System.out.println("Updates of the status: " + updates);
    assertThat(updates, allOf(greaterThan(0L), lessThan(4000L)));
  }

  /** One of Flink's counts for each task of a step. */
  private static List<Long> countsOf(int port, String job, String step, String count)
      throws IOException {
    for (JsonNode vertex : ask(port, job).get("vertices")) {
      if (vertex.get("name").asText().contains(step)) {
        return ask(port, job + "/vertices/" + vertex.get("id").asText())
            .get("subtasks")
            .findValues(count)
            .stream()
            .map(JsonNode::asLong)
            .toList();
      }
    }
    throw new AssertionError("The job has no step " + step);
  }
}
