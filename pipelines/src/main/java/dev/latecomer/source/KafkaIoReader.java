package dev.latecomer.source;

import static java.util.Objects.requireNonNull;

import dev.latecomer.config.Topic;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.io.kafka.KafkaCheckpointMark;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.io.kafka.KafkaRecord;
import org.apache.beam.sdk.options.ExperimentalOptions;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.runners.TransformHierarchy;
import org.apache.beam.sdk.testing.CrashingRunner;
import org.apache.kafka.common.TopicPartition;

/**
 * Opens KafkaIO's own reader at given offsets. Only its records are used: its checkpoint pairs the
 * current offset with an older watermark, which would give wrong stamps after a restore.
 */
final class KafkaIoReader {
  private static final Map<String, Object> DEFAULTS =
      Map.of(
          "isolation.level",
          "read_committed",
          "fetch.max.wait.ms",
          100,
          "max.poll.records",
          10_000,
          "enable.metrics.push",
          false);

  /** KafkaIO copies its consumer factory by serializing it, so the factory cannot hold this. */
  private static final ThreadLocal<WatchedConsumer.News> STARTING = new ThreadLocal<>();

  private KafkaIoReader() {}

  /** Settings that the ledger depends on come last, so that a user's cannot replace them. */
  static Map<String, Object> consumerConfig(Topic topic) {
    Map<String, Object> config = topic.clientConfig(DEFAULTS);
    config.putAll(
        Map.of(
            "auto.offset.reset",
            "none",
            "enable.auto.commit",
            false,
            "allow.auto.create.topics",
            false));
    return config;
  }

  static UnboundedSource.UnboundedReader<KafkaRecord<byte[], byte[]>> create(
      Topic topic, SortedMap<Integer, Long> offsets, PipelineOptions options) throws IOException {
    KafkaIO.Read<byte[], byte[]> read =
        KafkaIO.readBytes()
            .withBootstrapServers(topic.servers())
            .withTopicPartitions(
                offsets.keySet().stream()
                    .map(partition -> new TopicPartition(topic.name(), partition))
                    .toList())
            .withConsumerFactoryFn(
                ignored ->
                    new WatchedConsumer(consumerConfig(topic), requireNonNull(STARTING.get())));
    List<KafkaCheckpointMark.PartitionMark> marks =
        offsets.entrySet().stream()
            .map(
                start ->
                    new KafkaCheckpointMark.PartitionMark(
                        topic.name(), start.getKey(), start.getValue(), TimeRules.START_OF_TIME))
            .toList();
    return sourceOf(read, options)
        .createReader(options, new KafkaCheckpointMark(marks, Optional.empty()));
  }

  /** Returns whether there is a first record. */
  static boolean start(UnboundedSource.UnboundedReader<?> reader, WatchedConsumer.News news)
      throws IOException {
    STARTING.set(news);
    try {
      return reader.start();
    } finally {
      STARTING.remove();
    }
  }

  /** The source is not public, but it is that of the read which the transform expands to. */
  @SuppressWarnings("unchecked")
  private static synchronized UnboundedSource<KafkaRecord<byte[], byte[]>, KafkaCheckpointMark>
      sourceOf(KafkaIO.Read<byte[], byte[]> read, PipelineOptions options) {
    PipelineOptions scratchOptions = PipelineOptionsFactory.create();
    scratchOptions.setRunner(CrashingRunner.class);
    ExperimentalOptions.addExperiment(
        scratchOptions.as(ExperimentalOptions.class), "use_deprecated_read");
    Pipeline scratch = Pipeline.create(scratchOptions);
    // Making a pipeline points the file systems at its options.
    FileSystems.setDefaultPipelineOptions(options);
    scratch.apply(read);
    List<UnboundedSource<?, ?>> found = new ArrayList<>();
    scratch.traverseTopologically(
        new Pipeline.PipelineVisitor.Defaults() {
          @Override
          public CompositeBehavior enterCompositeTransform(TransformHierarchy.Node node) {
            if (node.getTransform() instanceof Read.Unbounded<?> unbounded) {
              found.add(unbounded.getSource());
            }
            return CompositeBehavior.ENTER_TRANSFORM;
          }
        });
    return (UnboundedSource<KafkaRecord<byte[], byte[]>, KafkaCheckpointMark>) found.get(0);
  }
}
