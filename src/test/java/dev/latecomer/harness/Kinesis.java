package dev.latecomer.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.primitives.Bytes;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import dev.latecomer.broker.LocalBroker;
import dev.latecomer.config.AwsAddress;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * A new stream on one kinesalite for all tests. It is reached through a proxy that lists one shard
 * to a page, as the service may.
 */
public final class Kinesis implements AutoCloseable {
  /** The hash keys of the upper half of a stream start here. */
  public static final BigInteger HALF = BigInteger.TWO.pow(127);

  /** Until then, kinesalite dates a new shard's records in the future. */
  private static final long RESHARDING_MILLIS = 1000;

  private static int port;

  public final AwsProxy proxy;
  public final String name = "s" + UUID.randomUUID().toString().substring(0, 8);

  public Kinesis(int shards) throws Exception {
    proxy = new AwsProxy("http://127.0.0.1:" + start(), "Kinesis_20131202");
    act((action, request) -> null);
    create(shards);
    new AwsAddress(proxy.url(), "").use();
  }

  private static synchronized int start() throws Exception {
    Path home = Tools.require("kinesalite", "Kinesis").toRealPath().getParent();
    if (port == 0) {
      int free = LocalBroker.freePort();
      Spawned server =
          new Spawned(
              Map.of(),
              "node -e",
              List.of(
                  "require(process.argv[1])({ssl: false, createStreamMs: 0, updateStreamMs: 0,"
                      + " deleteStreamMs: 0, shardLimit: 999}).listen("
                      + free
                      + ", '127.0.0.1', () => console.log('listening'))",
                  home));
      server.until(server::said, containsString("listening"));
      port = free;
    }
    return port;
  }

  public void create(int shards) throws Exception {
    change("CreateStream", Map.of("ShardCount", shards));
  }

  public void act(AwsProxy.Rule rule) {
    proxy.act(
        (action, request) -> {
          if (action.equals("ListShards")) {
            return page(request, rule);
          }
          ObjectNode answer = rule.answer(action, request);
          return answer == null && request.has("Timestamp") ? iteratorAt(request) : answer;
        });
  }

  private ObjectNode page(ObjectNode request, AwsProxy.Rule rule) throws Exception {
    if (request.has("NextToken") && request.has("StreamName")) {
      return AwsProxy.refusal("InvalidArgumentException");
    }
    ObjectNode all = rule.answer("ListShards", request);
    all = all == null ? call("ListShards", Map.of()) : all;
    if (all.has("Shards")) {
      int at = request.path("NextToken").asInt(0);
      JsonNode shards = all.get("Shards");
      all.putArray("Shards").add(shards.get(at));
      all.put("NextToken", at + 1 < shards.size() ? Integer.toString(at + 1) : null);
    }
    return all;
  }

  /** kinesalite never answers if no record is at or after the time. */
  private ObjectNode iteratorAt(ObjectNode request) throws Exception {
    ObjectNode other = request.deepCopy().put("ShardIteratorType", "TRIM_HORIZON");
    other.remove("Timestamp");
    for (JsonNode record :
        proxy.call("GetRecords", proxy.call("GetShardIterator", other)).get("Records")) {
      if (record
              .get("ApproximateArrivalTimestamp")
              .decimalValue()
              .compareTo(request.get("Timestamp").decimalValue())
          >= 0) {
        return null;
      }
    }
    return proxy.call("GetShardIterator", other.put("ShardIteratorType", "LATEST"));
  }

  public String url() {
    return "kinesis://" + name;
  }

  public String option() {
    return "--aws.endpoint=" + proxy.url();
  }

  public ObjectNode call(String action, Map<String, ?> more) throws Exception {
    Map<String, Object> request = new HashMap<>(more);
    request.put("StreamName", name);
    return proxy.call(action, request);
  }

  /** To the shard of the lower half of the keys, which is 0, or of the upper. */
  public void send(int half, String... values) throws Exception {
    for (String value : values) {
      send(half, value.getBytes(UTF_8));
    }
  }

  public void send(int half, byte[] value) throws Exception {
    assertThat(
        call(
                "PutRecord",
                Map.of(
                    "PartitionKey",
                    "k",
                    "ExplicitHashKey",
                    HALF.multiply(BigInteger.valueOf(half)).toString(),
                    "Data",
                    value))
            .has("SequenceNumber"),
        is(true));
  }

  public void split(int shard) throws Exception {
    change("SplitShard", Map.of("ShardToSplit", id(shard), "NewStartingHashKey", HALF.toString()));
    Thread.sleep(RESHARDING_MILLIS);
  }

  public void merge(int lower, int upper) throws Exception {
    change("MergeShards", Map.of("ShardToMerge", id(lower), "AdjacentShardToMerge", id(upper)));
    Thread.sleep(RESHARDING_MILLIS);
  }

  public static String id(int shard) {
    return String.format(Locale.ROOT, "shardId-%012d", shard);
  }

  private void change(String action, Map<String, ?> request) throws Exception {
    assertThat(call(action, request).toString(), is("{}"));
    Background.patiently()
        .until(
            () ->
                call("DescribeStreamSummary", Map.of())
                    .at("/StreamDescriptionSummary/StreamStatus")
                    .asText(),
            is("ACTIVE"));
  }

  @Override
  public void close() {
    proxy.close();
  }

  /**
   * As the Kinesis Producer Library packs them. Each value has a key in the lower half of the
   * stream, which is 0, or the upper.
   */
  public static byte[] packed(Map<String, Integer> halves) {
    UnknownFieldSet.Field.Builder records = UnknownFieldSet.Field.newBuilder();
    new TreeMap<>(halves)
        .forEach(
            (value, half) ->
                records.addLengthDelimited(
                    UnknownFieldSet.newBuilder()
                        .addField(1, UnknownFieldSet.Field.newBuilder().addVarint(half).build())
                        .addField(3, texts(value))
                        .build()
                        .toByteString()));
    // The MD5 of "a" starts with 0c, and that of "b" with 92.
    byte[] message =
        UnknownFieldSet.newBuilder()
            .addField(1, texts("a", "b"))
            .addField(3, records.build())
            .build()
            .toByteArray();
    return Bytes.concat(HexFormat.of().parseHex("f3899ac2"), message, DigestUtils.md5(message));
  }

  private static UnknownFieldSet.Field texts(String... values) {
    UnknownFieldSet.Field.Builder field = UnknownFieldSet.Field.newBuilder();
    Stream.of(values).map(ByteString::copyFromUtf8).forEach(field::addLengthDelimited);
    return field.build();
  }
}
