package dev.latecomer.stream;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;
import static org.hamcrest.Matchers.not;

import dev.latecomer.harness.Background;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.Kafka;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.lookup.StoredTables;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Orders on one topic, and on another their rates, which come late and are corrected. */
class LookupTopicsTest extends FaultTest {
  private static final int KILLS = 10;

  private final Random random = new Random(30);

  private String timeNear(int second) {
    return Instant.parse("2024-01-01T00:00:00Z")
        .plusSeconds(second - (random.nextInt(4) == 0 ? random.nextInt(60) : 0))
        .toString();
  }

  private String[] some(int count, int round, String format) {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                format.formatted(
                    timeNear(30 * round + 30 * i / count),
                    random.nextInt(4),
                    1 + random.nextInt(99)))
        .toArray(String[]::new);
  }

  private static List<String> reconciled(Path folder) {
    Cli.ok("reconcile", folder);
    Cli.ok("verify --full", folder);
    return Cli.pick(
        Cli.rows("results", folder), "key/shop windowStart count sum_amount pendingCount");
  }

  @Test
  void streamThatIsKilledEndsEqualToAnUnbrokenRun() throws Exception {
    Kafka orders = Kafka.topic(2);
    Kafka rates = Kafka.topic(1);
    List<String> job =
        Cli.words(
            "run",
            SUMS,
            "--allowedLateness=30s --fields.amount=amount*rate.factor --lookups.rate.keyField=shop",
            "--lookups.rate.timeField=since --lookups.rate.validFor=40s"
                + " --checkpointingInterval=500",
            Cli.FLINK,
            "--input=" + orders.url(),
            "--lookups.rate.input=" + rates.url());
    String rate = "{\"since\":\"%s\",\"shop\":\"s%d\",\"factor\":%d}";
    for (int round = 0; round < KILLS; round++) {
      for (int lane = 0; lane < 2; lane++) {
        orders.send(lane, some(100, round, "{\"time\":\"%s\",\"shop\":\"s%d\",\"amount\":%d}"));
      }
      rates.send(0, some(3, round, rate));
      Process stream = latecomer(Cli.words(job, "--output=" + out()));
      long sent = 200L * (round + 1);
      Background.patiently()
          .until(
              () ->
                  !stream.isAlive()
                      || JobFolder.open(out().toString()).progress().get("").read() == sent);
      int taken = StoredTables.lastCommit(JobFolder.open(out().toString()));
      rates.send(0, some(3, round, rate));
      // Some kills come just as it has amended its open windows, and others before it has looked.
      if (round % 2 == 0) {
        Background.patiently()
            .until(
                () ->
                    !stream.isAlive()
                        || StoredTables.lastCommit(JobFolder.open(out().toString())) > taken);
      }
      assertThat(log(), stream.isAlive(), is(true));
      stream.destroyForcibly().waitFor();
    }
    Cli.ok(job, "--incremental --finish --output=" + out());
    Path unbroken = dir.resolve("unbroken");
    Cli.ok(job, "--stopAt=latest --output=" + unbroken);

    List<String> expected = reconciled(unbroken);
    assertThat(expected, hasSize(greaterThan(80)));
    assertThat(reconciled(out()), is(expected));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", Cli.FLINK})
  void clicksWaitForATopicOfImpressionsThatKeepsChanging(String runner) throws Exception {
    Kafka clicks = Kafka.topic(2);
    Kafka shown = Kafka.topic(2);
    AtomicBoolean isSending = new AtomicBoolean(true);
    AtomicInteger clicksSent = new AtomicInteger();
    FutureTask<Integer> sender =
        new FutureTask<>(
            () -> {
              try (var producer = Kafka.producer(Map.of())) {
                while (isSending.get()) {
                  int sent = clicksSent.getAndIncrement();
                  String both = "{\"time\":\"%s\",\"ad\":%d,".formatted(Instant.now(), sent);
                  producer
                      .send(shown.record(sent % 2, both + "\"shop\":\"s" + sent % 3 + "\"}"))
                      .get();
                  // One partition of the clicks stays silent.
                  producer.send(clicks.record(0, both + "\"amount\":1}")).get();
                  Thread.sleep(20);
                }
              }
              return clicksSent.get();
            });
    new Thread(sender).start();
    Instant heldSince;
    String joined =
        "--timeFormat=iso --window=1s --idleTimeout=1s --fields.shop=seen.shop"
            + " --lookups.seen.keyField=ad --lookups.seen.timeField=time --lookups.seen.validFor=1m"
            + " --lookups.seen.input="
            + shown.url();
    try (Background job = follow(clicks.url(), runner, joined)) {
      job.until(() -> Cli.ok("status", out()).out(), containsString("Lookup seen keeps changing"));
      heldSince = Instant.now();
      long sent = clicksSent.get();
      job.until(this::read, greaterThan(sent + 50));
      isSending.set(false);
      job.until(this::read, is((long) sender.get()));

      job.until(() -> Cli.ok("status", out()).out(), not(containsString("keeps changing")));
    } finally {
      isSending.set(false);
    }
    run(clicks.url(), joined, "--incremental --finish").exits(0);
    assertThat(
        reconciled(out()).stream().mapToInt(row -> Integer.parseInt(row.split(" ")[2])).sum(),
        is(sender.get()));
    assertThat(
        Cli.pick(Cli.rows("audit --reason=unmatched", out()), "eventTime").stream()
            .map(Instant::parse)
            .toList(),
        everyItem(lessThan(heldSince)));
  }
}
