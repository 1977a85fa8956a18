package dev.latecomer.connector.kafka;

import static java.util.Objects.requireNonNull;

import dev.latecomer.connector.Records;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import java.io.Closeable;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Looks at a topic from outside a pipeline. A broker that cannot be used is a {@link UserError}.
 */
public final class TopicClient implements Closeable {
  private static final int PATIENCE_SECONDS = 8;

  private final Topic topic;
  private final KafkaConsumer<byte[], byte[]> consumer;

  public TopicClient(Topic topic) {
    this.topic = topic;
    this.consumer = consumer(topic);
  }

  static KafkaConsumer<byte[], byte[]> consumer(Topic topic) {
    Map<String, Object> config =
        topic.clientConfig(
            Map.of(
                "isolation.level",
                "read_committed",
                "fetch.max.wait.ms",
                100,
                "max.poll.records",
                Records.MOST,
                "receive.buffer.bytes",
                1 << 20,
                "enable.metrics.push",
                false,
                "default.api.timeout.ms",
                PATIENCE_SECONDS * 1000));
    // The ledger depends on these, so a user's settings cannot replace them.
    config.putAll(
        Map.of(
            "auto.offset.reset",
            "none",
            "enable.auto.commit",
            false,
            "allow.auto.create.topics",
            false));
    return ask(
        topic,
        () ->
            new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer()));
  }

  public int partitionCount() {
    int count = ask(topic, () -> consumer.partitionsFor(topic.name())).size();
    if (count == 0) {
      Set<String> topics = ask(topic, consumer::listTopics).keySet();
      throw new UserError(
          topic
              + " does not exist"
              + Words.nearest(topic.name(), topics)
                  .map(near -> "; did you mean " + near + "?")
                  .orElse("; create the topic, or correct its name"));
    }
    return count;
  }

  /** Kafka's id of the topic, which brokers before version 2.8 do not have. */
  public Optional<String> id() {
    partitionCount();
    Map<String, Object> config =
        topic.clientConfig(
            Map.of(
                "default.api.timeout.ms",
                PATIENCE_SECONDS * 1000,
                "request.timeout.ms",
                PATIENCE_SECONDS * 1000,
                "enable.metrics.push",
                false));
    return ask(
        topic,
        () -> {
          Admin admin = Admin.create(config);
          try {
            Uuid id =
                requireNonNull(
                        admin
                            .describeTopics(List.of(topic.name()))
                            .topicNameValues()
                            .get(topic.name()))
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join()
                    .topicId();
            return Optional.ofNullable(id)
                .filter(known -> !known.equals(Uuid.ZERO_UUID))
                .map(Uuid::toString);
          } catch (CompletionException e) {
            throw e.getCause() instanceof KafkaException failure ? failure : e;
          } finally {
            admin.close(Duration.ZERO);
          }
        });
  }

  /**
   * Throws if the topic is not the one that a job began on, whose offsets mean nothing in another.
   */
  public void requireId(@Nullable String expected) {
    if (expected != null && !id().orElse(expected).equals(expected)) {
      throw new UserError(
          topic
              + " was deleted and made again since the job began, so the job's offsets are not its"
              + " own; start a new job in another folder to read it");
    }
  }

  /** Each partition's offset at earliest, latest or an instant. */
  public List<Long> offsetsAt(String position) {
    List<TopicPartition> partitions =
        IntStream.range(0, partitionCount())
            .mapToObj(number -> new TopicPartition(topic.name(), number))
            .toList();
    Map<TopicPartition, Long> offsets =
        new HashMap<>(
            ask(
                topic,
                () ->
                    position.equals("earliest")
                        ? consumer.beginningOffsets(partitions)
                        : consumer.endOffsets(partitions)));
    if (!position.equals("earliest") && !position.equals("latest")) {
      Instant time = Instant.parse(position);
      if (time.isAfter(Instant.now())) {
        throw new UserError(
            position
                + " is in the future, so it has no offsets yet; give --startAt and --stopAt a time"
                + " that has passed");
      }
      ask(
              topic,
              () ->
                  consumer.offsetsForTimes(
                      partitions.stream()
                          .collect(
                              Collectors.toMap(
                                  partition -> partition,
                                  partition -> Math.max(0, time.toEpochMilli())))))
          .forEach(
              (partition, found) -> {
                if (found != null) {
                  offsets.put(partition, found.offset());
                }
              });
    }
    return partitions.stream().map(partition -> requireNonNull(offsets.get(partition))).toList();
  }

  /** A partition's records from one offset up to but not including another. */
  public Iterator<ConsumerRecord<byte[], byte[]>> records(int number, long from, long to) {
    TopicPartition partition = new TopicPartition(topic.name(), number);
    consumer.assign(List.of(partition));
    consumer.seek(partition, from);
    return new Iterator<>() {
      private Iterator<ConsumerRecord<byte[], byte[]>> batch = Collections.emptyIterator();

      @Override
      public boolean hasNext() {
        return batch.hasNext() || ask(topic, this::fetch);
      }

      private boolean fetch() {
        long giveUpAt = System.currentTimeMillis() + PATIENCE_SECONDS * 4000L;
        while (!batch.hasNext() && consumer.position(partition) < to) {
          if (System.currentTimeMillis() > giveUpAt) {
            throw new TimeoutException();
          }
          batch =
              consumer.poll(Duration.ofMillis(200)).records(partition).stream()
                  .filter(record -> record.offset() < to)
                  .iterator();
        }
        return batch.hasNext();
      }

      @Override
      public ConsumerRecord<byte[], byte[]> next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        return batch.next();
      }
    };
  }

  @Override
  public void close() {
    consumer.close(Duration.ZERO);
  }

  static boolean isNoAnswer(UserError e) {
    return e.getCause() instanceof TimeoutException;
  }

  /** Makes a call to Kafka, and explains its failure. */
  public static <T> T ask(Topic topic, Supplier<T> call) {
    try {
      return call.get();
    } catch (TimeoutException e) {
      throw new UserError(
          topic
              + " did not answer; check the address, and --kafka.security.protocol if the broker"
              + " uses TLS or SASL",
          e);
    } catch (OffsetOutOfRangeException e) {
      throw new UserError(
          topic + " no longer has the offsets " + e.offsetOutOfRangePartitions(), e);
    } catch (KafkaException e) {
      Throwable root = e;
      while (root.getCause() != null) {
        root = root.getCause();
      }
      // A JAAS syntax error quotes the words near it, and one of them may be the password.
      String cause =
          root instanceof IllegalArgumentException || root instanceof SecurityException
              ? "its security settings cannot be parsed"
              : root.getMessage();
      throw new UserError(
          topic + " cannot be used: " + cause + "; check the address and the --kafka.* options");
    }
  }
}
