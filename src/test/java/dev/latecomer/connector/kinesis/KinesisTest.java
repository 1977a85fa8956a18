package dev.latecomer.connector.kinesis;

import static dev.latecomer.harness.Kafka.sale;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.stringContainsInOrder;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import dev.latecomer.harness.AwsProxy;
import dev.latecomer.harness.Background;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import dev.latecomer.harness.Kinesis;
import java.nio.file.Files;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the service may do to a reader, and what a user may get wrong. */
@Tag("aws")
@Tag("servers")
class KinesisTest extends JobTest {
  private Kinesis stream;

  @BeforeEach
  void create() throws Exception {
    stream = new Kinesis(2);
  }

  @AfterEach
  void close() {
    stream.close();
  }

  private Cli read(String options) {
    return run(stream.url(), stream.option(), options);
  }

  @Test
  void expiredIteratorsThrottlingAndEmptyRepliesLoseAndRepeatNothing() throws Exception {
    stream.send(
        0,
        sale("00:01", 1),
        sale("00:02", 2),
        sale("00:03", 4),
        sale("00:04", 8),
        sale("00:05", 16));
    AtomicInteger calls = new AtomicInteger();
    stream.act(
        (action, request) -> {
          if (!action.equals("GetRecords")) {
            return null;
          }
          return switch (calls.getAndIncrement() % 7) {
            case 0 ->
                ((ObjectNode) Cli.parse("{\"Records\":[],\"MillisBehindLatest\":5000}"))
                    .set("NextShardIterator", request.get("ShardIterator"));
            case 2 -> AwsProxy.refusal("ProvisionedThroughputExceededException");
            case 4 -> AwsProxy.refusal("ExpiredIteratorException");
            default -> stream.proxy.call(action, request.put("Limit", 2));
          };
        });

    read("--stopAt=latest").exits(0);

    assertThat(results(), contains("a 00:00 5 0 31"));
    assertThat(calls.get(), greaterThan(7));
  }

  @Test
  void streamIsALookupTableThatMayBeCorrectedInAnotherShard() throws Exception {
    String rate = "{\"shop\":\"%s\",\"factor\":%d}";
    stream.send(1, rate.formatted("a", 2));
    run(
            sales("00:01,a,1 00:02,b,10"),
            stream.option(),
            "--fields.amount=amount*rate.factor --lookups.rate.keyField=shop",
            "--lookups.rate.input=" + stream.url())
        .exits(0);
    assertThat(results(), contains("a 00:00 1 0 2"));

    stream.send(0, rate.formatted("a", 3), rate.formatted("b", 4));
    Cli.ok("reconcile", out());

    assertThat(results(), contains("a 00:00 1 0 3", "b 00:00 1 0 40"));
  }

  @Test
  void packedRecordsAreCountedAndMisplacedOrDamagedOnesAudited() throws Exception {
    stream.send(
        0,
        Kinesis.packed(
            Map.of(
                sale("00:01", 1),
                0,
                sale("00:02", 2),
                0,
                sale("00:03", 4),
                1,
                sale("00:04", 8),
                0)));
    byte[] damaged = Kinesis.packed(Map.of(sale("00:05", 16), 0));
    damaged[20]++;
    stream.send(0, damaged);

    read("--stopAt=latest").exits(0);

    assertThat(results(), contains("a 00:00 3 0 11"));
    assertThat(audit(), containsInAnyOrder("unreadable 2 -", "unreadable 4 -"));
    assertThat(
        Cli.pick(Cli.rows("audit", out()), "detail"), hasItem(containsString("sends it again")));
  }

  /**
   * The producer sends a misplaced pack again whole if it does not know the shard, and otherwise
   * only the misplaced records. A night ends between a pack and its copies.
   */
  @Test
  void recordsOfAMisplacedPackCountOnceWhetherOrNotTheyAreSentAgain() throws Exception {
    String first = sale("00:01", 1);
    String second = sale("00:02", 2);
    stream.send(0, Kinesis.packed(Map.of(first, 0, second, 0, sale("00:03", 4), 1)));
    stream.send(0, Kinesis.packed(Map.of(sale("00:04", 8), 0, sale("00:05", 16), 1)));
    stream.send(0, Kinesis.packed(Map.of(first, 0)));
    read("--incremental").exits(0);

    stream.call("PutRecord", Map.of("PartitionKey", "a", "Data", second.getBytes(UTF_8)));
    stream.send(0, Kinesis.packed(Map.of(first, 0)));
    stream.send(1, Kinesis.packed(Map.of(sale("00:03", 4), 1, sale("00:05", 16), 1)));
    stream.send(0, sale("01:00", 0));
    stream.send(1, sale("01:00", 0));
    read("--incremental").exits(0);

    assertThat("The third of its kind is a sale of its own", results(), contains("a 00:00 6 0 32"));
    assertThat(
        audit(),
        containsInAnyOrder("unreadable 2 -", "unreadable 4 -", "unreadable 5 -", "unreadable 6 -"));
    Cli.ok("reconcile --strategy=replay", out());
    Cli.ok("verify --full", out());
  }

  /** From now on the stream keeps nothing for any time, and has lost its first records. */
  private void expire(int records) throws Exception {
    JsonNode all =
        stream
            .proxy
            .call(
                "GetRecords",
                stream.call(
                    "GetShardIterator",
                    Map.of("ShardId", Kinesis.id(0), "ShardIteratorType", "TRIM_HORIZON")))
            .get("Records");
    Set<JsonNode> gone = new HashSet<>();
    IntStream.range(0, records).forEach(i -> gone.add(all.get(i).get("SequenceNumber")));
    stream.act(
        (action, request) -> {
          if (action.equals("DescribeStreamSummary")) {
            ObjectNode answer = stream.call(action, Map.of());
            ((ObjectNode) answer.get("StreamDescriptionSummary")).put("RetentionPeriodHours", 0);
            return answer;
          } else if (action.equals("GetRecords")) {
            ObjectNode answer = stream.proxy.call(action, request);
            Iterables.removeIf(
                answer.get("Records"), record -> gone.contains(record.get("SequenceNumber")));
            return answer;
          }
          return null;
        });
  }

  @Test
  void whatRetentionTookUnreadIsNamedAndWhatItTookAfterwardsIsNot() throws Exception {
    stream.send(0, sale("00:01", 1), sale("00:02", 2));
    stream.send(1, sale("00:01", 0));
    read("--incremental").exits(0);
    stream.send(0, sale("00:03", 4));
    expire(1);
    read("--incremental").exits(0);
    stream.send(0, sale("00:04", 8), sale("00:05", 16));
    expire(4);

    assertThat(read("--incremental --finish").exits(3).err(), containsString("retention ran out"));

    assertThat(results(), contains("a 00:00 5 0 23"));
    assertThat(
        Cli.run("verify", out()).exits(3).err(),
        stringContainsInOrder("records may be lost", Kinesis.id(0) + ":3"));
    assertThat(
        Cli.run(
                "migrate",
                out(),
                stream.option(),
                "--finish --window=1m --output=" + dir.resolve("new"))
            .exits(2)
            .err(),
        containsString("retention has removed"));
  }

  @Test
  void shardThatExpiredUnreadIsNamedAndItsChildGoesOn() throws Exception {
    stream.send(0, sale("00:21", 1));
    stream.send(1, sale("00:22", 2));
    read("--incremental").exits(0);
    stream.merge(0, 1);
    stream.send(0, sale("00:01", 4), sale("00:23", 8));
    stream.act(
        (action, request) -> {
          if (!action.equals("ListShards")) {
            return null;
          }
          ObjectNode answer = stream.call(action, Map.of());
          Iterables.removeIf(answer.get("Shards"), shard -> !shard.has("ParentShardId"));
          return answer;
        });

    assertThat(
        read("--incremental --finish").exits(3).err(), containsString("records may be lost"));

    assertThat(results(), contains("a 00:20 3 0 11"));
    assertThat(audit(), contains("too_late 0 00:00"));
  }

  @Test
  void startAtLeavesOutWhatCameBeforeAndArrivalFindsAFutureDate() throws Exception {
    stream.send(0, sale("00:01", 1));
    Thread.sleep(5);
    Instant start = Instant.now();
    Thread.sleep(5);
    stream.send(0, sale("00:02", 2), sale("00:03", 4).replace("2024", "2124"));

    read("--stopAt=latest --startAt=" + start).exits(0);
    assertThat(Cli.ledger(out()), is("2 1 0 0 1 0 0"));

    read("--overwrite --incremental --startAt=latest").exits(0);
    stream.send(1, sale("00:04", 8));
    read("--incremental --startAt=latest --finish").exits(0);
    assertThat(results(), contains("a 00:00 1 0 8"));
  }

  @Test
  void silentShardHoldsWindowsUntilItsIdleTimeout() throws Exception {
    stream.send(0, sale("00:01", 1), sale("00:30", 2));
    try (Background job = follow(stream.url(), stream.option(), "--idleTimeout=1s")) {
      job.until(this::finalRows, contains("- 00:00 1"));
      stream.send(1, sale("00:02", 4));
      job.until(this::audit, contains("too_late 0 00:00"));
    }
  }

  @Test
  void mistakesAreRefusedBeforeAnythingIsWritten() throws Exception {
    stream.send(0, sale("00:01", 1));
    assertThat(
        run("kinesis://absent", stream.option()).exits(2).err(),
        stringContainsInOrder("kinesis://absent cannot be used", "create it"));
    assertThat(run("kinesis://host:1/name").exits(2).err(), containsString("kinesis://NAME"));
    assertThat(read("--stopAt=2999-01-01").exits(2).err(), containsString("is in the future"));
    for (String denied :
        List.of("DescribeStreamSummary", "ListShards", "GetShardIterator", "GetRecords")) {
      stream.act(
          (action, request) ->
              action.equals(denied) ? AwsProxy.refusal("AccessDeniedException") : null);
      assertThat(
          read("").exits(2).err(),
          allOf(containsString("their permissions"), not(containsString("test-secret"))));
    }
    assertThat(Files.exists(out()), is(false));
  }

  @Test
  void streamThatWasMadeAgainIsRefused() throws Exception {
    stream.send(0, sale("00:01", 1));
    read("--incremental").exits(0);
    stream.call("DeleteStream", Map.of());
    Background.patiently()
        .until(() -> stream.call("DescribeStreamSummary", Map.of()).has("__type"));
    stream.create(2);

    assertThat(read("--incremental").exits(2).err(), containsString("deleted and made again"));
  }

  @Test
  void everyKindOfThrottlingIsWaitedOut() throws Exception {
    stream.send(0, sale("00:01", 1));
    AtomicInteger calls = new AtomicInteger();
    // More in a row than AWS's own client tries.
    stream.act(
        (action, request) ->
            action.equals("GetRecords") && calls.getAndIncrement() < 6
                ? AwsProxy.refusal(
                    calls.get() % 2 == 0 ? "LimitExceededException" : "KMSThrottlingException")
                : null);

    read("--stopAt=latest").exits(0);

    assertThat(results(), contains("a 00:00 1 0 1"));
  }
}
