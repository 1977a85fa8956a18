package dev.latecomer.connector.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.latecomer.format.value.Limits;
import dev.latecomer.row.Json;
import dev.latecomer.sink.Owner;
import dev.latecomer.sink.Shape;
import dev.latecomer.sink.SinkRow;
import dev.latecomer.sink.Unfit;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Makes a sink's records. Those of a job name their owner. */
final class ToRecord implements SinkRow.Conversion<ProducerRecord<byte[], byte[]>> {
  static final String OWNER = "job";

  private static final long serialVersionUID = 1;

  /** A broker takes about 1 MB by default, and most of a dead letter is better than none. */
  private static final int LARGEST_VALUE = 900_000;

  private final Topic topic;
  private final Shape shape;
  private final @Nullable Owner owner;
  private final long revisionOffset;
  private transient @Nullable RecordLimit limit;

  ToRecord(Topic topic, Shape shape, @Nullable Owner owner) {
    this.topic = topic;
    this.shape = shape;
    this.owner = owner;
    this.revisionOffset = owner == null ? 0 : owner.revisionOffset();
  }

  @Override
  public ProducerRecord<byte[], byte[]> convert(SinkRow row) throws Unfit, IOException {
    limit = limit == null ? RecordLimit.of(topic) : limit;
    ProducerRecord<byte[], byte[]> record;
    if (shape.isAudit()) {
      record = deadLetter(row.json);
    } else if (revisionOffset == 0) {
      record = result(row.json, row.line.getBytes(UTF_8));
    } else {
      row.json.put("revision", row.json.path("revision").asLong() + revisionOffset);
      record = result(row.json, Json.bytes(row.json));
    }
    limit.check(signed(record));
    return record;
  }

  /** What outranks all that earlier runs have sent under a key. */
  ProducerRecord<byte[], byte[]> removal(byte[] key) throws IOException {
    if (shape.isAudit()) {
      return signed(new ProducerRecord<>(topic.name(), key, null));
    }
    ObjectNode row = ((ObjectNode) Json.MAPPER.readTree(key)).put("count", 0).put("lateCount", 0);
    return signed(result(row, Json.bytes(row.put("final", true).put("revision", revisionOffset))));
  }

  private ProducerRecord<byte[], byte[]> signed(ProducerRecord<byte[], byte[]> record) {
    if (owner != null) {
      record.headers().add(OWNER, owner.line().getBytes(UTF_8));
    }
    return record;
  }

  private ProducerRecord<byte[], byte[]> result(ObjectNode json, byte[] value) {
    byte[] key =
        Json.bytes(
            json.deepCopy().retain("source", "key", "windowStart", "windowEnd", "cause", "after"));
    var record = new ProducerRecord<>(topic.name(), key, value);
    record.headers().add("revision", json.path("revision").asText().getBytes(UTF_8));
    return record;
  }

  private ProducerRecord<byte[], byte[]> deadLetter(ObjectNode json) {
    byte[] original =
        json.has("record")
            ? json.path("record").asText().getBytes(UTF_8)
            : Base64.getDecoder().decode(json.path("recordBase64").asText());
    if (original.length > LARGEST_VALUE) {
      json.put("recordCut", true);
      original = Arrays.copyOf(original, LARGEST_VALUE);
    }
    var record =
        new ProducerRecord<>(topic.name(), json.path("id").asText().getBytes(UTF_8), original);
    Map<String, String> headers = shape.valuesIn(json);
    headers.keySet().removeAll(Set.of("record", "recordBase64"));
    headers.replaceAll(
        (name, value) -> value.substring(0, Math.min(value.length(), Limits.KEY_CHARS)));
    headers.forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
    return record;
  }
}
