package dev.latecomer.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.latecomer.config.Topic;
import dev.latecomer.format.Limits;
import dev.latecomer.row.Json;
import dev.latecomer.source.TopicClient;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.io.kafka.ProducerRecordCoder;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Results keyed by key and window, or the audit as a dead-letter topic of the original bytes. */
final class WriteToKafka extends Sink {
  private static final long serialVersionUID = 1;

  /** A broker takes about 1 MB by default, and refusing one record would stop the job for good. */
  private static final int LARGEST_VALUE = 900_000;

  private final Topic topic;
  private final Shape shape;

  WriteToKafka(Topic topic, Shape shape) {
    this.topic = topic;
    this.shape = shape;
  }

  @Override
  void check(PipelineOptions options) {
    try (TopicClient client = new TopicClient(topic)) {
      client.partitionCount();
    }
  }

  @Override
  public PCollectionList<Refusal> expand(PCollection<String> rows) {
    Topic target = topic;
    rows.apply("ToRecords", ParDo.of(new ToRecordFn(topic.name(), shape)))
        .setCoder(ProducerRecordCoder.of(ByteArrayCoder.of(), ByteArrayCoder.of()))
        .apply(
            "Produce",
            KafkaIO.<byte[], byte[]>writeRecords()
                .withBootstrapServers(topic.servers())
                .withTopic(topic.name())
                .withKeySerializer(ByteArraySerializer.class)
                .withValueSerializer(ByteArraySerializer.class)
                .withProducerFactoryFn(
                    ignored ->
                        new KafkaProducer<>(
                            target.clientConfig(
                                Map.of(
                                    "acks", "all", "linger.ms", 5, "enable.metrics.push", false)),
                            new ByteArraySerializer(),
                            new ByteArraySerializer())));
    return PCollectionList.empty(rows.getPipeline());
  }

  private static final class ToRecordFn extends DoFn<String, ProducerRecord<byte[], byte[]>> {
    private static final long serialVersionUID = 1;

    private final String topic;
    private final Shape shape;

    ToRecordFn(String topic, Shape shape) {
      this.topic = topic;
      this.shape = shape;
    }

    @ProcessElement
    public void convert(@Element String line, OutputReceiver<ProducerRecord<byte[], byte[]>> out)
        throws IOException {
      ObjectNode json = (ObjectNode) Json.MAPPER.readTree(line);
      out.output(shape.isAudit() ? deadLetter(json) : result(json, line));
    }

    private ProducerRecord<byte[], byte[]> result(ObjectNode json, String line) {
      ProducerRecord<byte[], byte[]> record =
          new ProducerRecord<>(
              topic,
              Json.bytes(json.deepCopy().retain("source", "key", "windowStart", "windowEnd")),
              line.getBytes(UTF_8));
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
      }
      ProducerRecord<byte[], byte[]> record =
          new ProducerRecord<>(
              topic,
              json.path("id").asText().getBytes(UTF_8),
              Arrays.copyOf(original, Math.min(original.length, LARGEST_VALUE)));
      for (Shape.Column column : shape.columns()) {
        String value = column.in(json);
        if (value != null && !Set.of("record", "recordBase64").contains(column.name())) {
          record
              .headers()
              .add(
                  column.name(),
                  value.substring(0, Math.min(value.length(), Limits.KEY_CHARS)).getBytes(UTF_8));
        }
      }
      return record;
    }
  }
}
