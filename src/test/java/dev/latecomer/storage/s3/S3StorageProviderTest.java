package dev.latecomer.storage.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.latecomer.broker.LocalBroker;
import dev.latecomer.config.AwsAddress;
import dev.latecomer.connector.file.InputFiles;
import dev.latecomer.harness.Background;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.Duck;
import dev.latecomer.harness.Gate;
import dev.latecomer.harness.S3;
import dev.latecomer.harness.Spawned;
import dev.latecomer.problem.UserError;
import dev.latecomer.storage.Storage;
import dev.latecomer.storage.StorageTest;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The suite of every storage, and what only a store that is far away can do wrong. */
@Tag("lake")
@Tag("servers")
class S3StorageProviderTest extends StorageTest {
  private S3 s3;

  @Override
  protected String root() {
    try {
      s3 = s3 == null ? S3.newFolder() : s3;
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
    return s3.url("out");
  }

  private List<String> sums() {
    return Cli.pick(Cli.rows("results", root()), "sum_amount");
  }

  private void deliver(String name, String rows) throws IOException {
    s3.put(name, sales(rows));
  }

  @Test
  void jobWithItsInputAndFolderThereIsKilledResumedAndReconciled() throws Exception {
    List<String> job =
        Cli.words(
            "run", SUMS, S3.option(), "--watch --input=" + s3.url("in/"), "--output=" + root());
    deliver("in/1.csv", "00:01,a,1 00:12,a,2 00:02,a,4");
    try (Spawned first =
        Spawned.latecomer(Map.of(), job, Cli.FLINK, "--checkpointingInterval=500")) {
      first.until(this::sums, contains("5"));
      assertThat(Cli.run(job).exits(2).err(), containsString("another run is using"));
      s3.put(
          "in/2.parquet",
          Duck.parquet(
              dir.resolve("2.parquet"),
              "FROM (VALUES (TIMESTAMP '2024-01-01 00:00:23', 'a', 8), (TIMESTAMP '2024-01-01"
                  + " 00:00:03', 'a', 16)) t(time, shop, amount)",
              ""));
      first.until(this::sums, contains("5", "2"));
    }
    deliver("in/3.csv", "00:13,a,32 00:40,a,64");

    try (Background second = new Background(job)) {
      second.until(this::sums, contains("5", "34", "8"));
    }
    Cli.ok(job.stream().filter(word -> !word.equals("--watch")).toList(), "--incremental --finish");
    Cli.ok("reconcile --strategy=replay", root(), S3.option());

    assertThat(sums(), contains("21", "34", "8", "64"));
    assertThat(
        Cli.pick(Cli.rows("verify", root()), "read onTime late tooLate reconciled"),
        contains("7 4 2 1 1"));
  }

  @Test
  void lookupTableThereAmendsOpenAndFinalWindowsOfAFolderThere() throws Exception {
    List<String> night =
        Cli.words(
            "run --incremental",
            SUMS,
            S3.option(),
            "--fields.amount=amount*rate.factor --lookups.rate.keyField=shop",
            "--lookups.rate.input=" + s3.url("rates/"),
            "--input=" + s3.url("in/"),
            "--output=" + root());
    s3.put("rates/1.csv", "shop,factor\na,2\n".getBytes(UTF_8));
    deliver("in/1.csv", "00:01,a,1 00:12,b,10 00:21,a,100");
    Cli.ok(night);
    assertThat(sums(), contains("2"));

    s3.put("rates/1.csv", "shop,factor\na,3\n".getBytes(UTF_8));
    s3.put("rates/2.csv", "shop,factor\nb,4\n".getBytes(UTF_8));
    Cli.ok(night, "--finish");
    assertThat(sums(), contains("2", "40", "300"));
    Cli.ok("reconcile", root(), S3.option());

    assertThat(sums(), contains("3", "40", "300"));
    Cli.ok("verify", root());
  }

  @Test
  void storeThatGoesAwayForAWhileLosesNothing() throws Exception {
    deliver("in/1.csv", "00:01,a,1 00:12,a,2");
    try (Gate gate = new Gate(S3.port());
        Spawned job =
            Spawned.latecomer(
                Map.of(),
                "run",
                SUMS,
                "--watch --runner=DirectRunner --aws.endpoint=" + gate.url(),
                "--input=" + s3.url("in"),
                "--output=" + root())) {
      job.until(this::sums, contains("1"));
      gate.shut();
      deliver("in/2.csv", "00:02,a,4 00:40,a,8");
      job.until(gate::turnedAway, greaterThan(40));
      gate.reopen();
      job.until(this::sums, contains("5", "2"));
    }
  }

  @Test
  void readGoesOnWhereItsConnectionBrokeAndNoticesAReplacedObject() throws Exception {
    byte[] bytes = new byte[1 << 20];
    new Random(18).nextBytes(bytes);
    s3.put("out/big", bytes);
    try (Gate gate = new Gate(S3.port())) {
      gate.breakAfter(100_000);
      new AwsAddress(gate.url(), "").use();
      try (InputStream in = Storage.at(root()).open("big")) {
        assertThat(in.readAllBytes(), is(bytes));
      }
      try (InputStream in = Storage.at(root()).open("big")) {
        s3.put("out/big", new byte[1 << 20]);
        assertThat(
            assertThrows(IOException.class, in::readAllBytes).getMessage(),
            containsString("was replaced while"));
      }
    }
  }

  @Test
  void listingsArePagedAndGlobsChoose() throws Exception {
    IntStream.range(0, 1010).parallel().forEach(i -> s3.put("in/" + i + ".csv", new byte[] {1}));
    s3.put("in/day=1/a [1] +%.csv", new byte[] {1});

    assertThat(Storage.at(s3.url("in")).list(""), hasSize(1010));
    assertThat(InputFiles.match(s3.url("in")), hasSize(1011));
    assertThat(InputFiles.match(s3.url("in/10?.csv")), hasSize(10));
    assertThat(InputFiles.match(s3.url("**/day=*/*.csv")).get(0).isAtItsVersion(), is(true));
  }

  @Test
  void eachPartOfATableIsRefusedByName() throws Exception {
    root();
    deliver("lake/sales/day=1/part-0.csv", "00:01,a,1");
    deliver("lake/orders/data/part-0.csv", "00:01,a,1");
    deliver("lake/sales-export/part-0.csv", "00:01,a,1");
    s3.put("lake/sales/_delta_log/00000000000000000000.json", new byte[] {1});
    s3.put("lake/orders/metadata/v1.metadata.json", new byte[] {1});

    for (String input :
        List.of("sales/day=1/", "sales/day=1/part-0.csv", "s*/day=*/*.csv", "orders/data")) {
      assertThat(
          run(s3.url("lake/" + input), S3.option()).exits(2).err(),
          containsString(input.startsWith("orders") ? "the Iceberg table" : "the Delta table"));
    }
    assertThat(InputFiles.match(s3.url("lake/sales*/*.csv")), hasSize(1));
  }

  @Test
  void ownerWhoseLockWasTakenWritesNoMoreAndACommitIsMadeOnce() throws Exception {
    Storage storage = Storage.at(root());
    for (int writer = 0; writer < 2; writer++) {
      s3.put("out/tmp/commit", new byte[] {(byte) writer});
      assertThat(storage.publishIfAbsent("tmp/commit", "1.json"), is(writer == 0));
    }
    try (Closeable held = storage.lock("run").orElseThrow()) {
      s3.put("out/run.lock", "another's".getBytes(UTF_8));

      Background.patiently()
          .untilAsserted(
              () ->
                  assertThat(
                      assertThrows(UserError.class, () -> storage.create("row").close())
                          .getMessage(),
                      containsString("another run has taken")));
    }
    assertThat(new String(s3.get("out/run.lock"), UTF_8), is("another's"));
  }

  @Test
  void mistakesAreNamedBeforeAnythingIsWritten() throws Exception {
    Path input = sales("00:01,a,1");

    assertThat(
        run("s3://no-such-bucket/in.csv").exits(2).err(),
        containsString("s3://no-such-bucket/in.csv"));
    assertThat(
        run(input, "--output=s3://no-such-bucket/out").exits(2).err(),
        containsString("NoSuchBucket"));
    assertThat(run(s3.url("nothing")).exits(2).err(), containsString("matches no file"));
    assertThat(
        run(input, "--aws.endpoint=http://me:hunter2@host").exits(2).err(),
        not(containsString("hunter2")));
    try (Spawned job =
        Spawned.latecomer(
            Map.of("AWS_SECRET_ACCESS_KEY", "hunter2"),
            "run",
            SUMS,
            S3.option(),
            "--input=" + input,
            "--output=" + root())) {
      assertThat(job.exitCode(), is(2));
      assertThat(
          job.said(),
          allOf(
              containsString(root()),
              containsString("check the credentials"),
              not(containsString("hunter2"))));
    }
    assertThat(Storage.at(root()).holdsAny(name -> true) || Files.exists(out()), is(false));
    assertThat(
        Cli.run("results", root(), "--aws.endpoint=http://127.0.0.1:" + LocalBroker.freePort())
            .exits(2)
            .err(),
        containsString("check --aws.endpoint"));
  }
}
