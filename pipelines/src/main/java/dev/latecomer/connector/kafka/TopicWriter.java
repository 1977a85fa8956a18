package dev.latecomer.connector.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latecomer.problem.UserError;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Sends sample events to a topic, which it creates if need be. */
public final class TopicWriter implements Closeable {
  private final Topic topic;
  private final KafkaProducer<byte[], byte[]> producer;
  private final int partitions;
  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();

  public TopicWriter(Topic topic, int partitionsIfNew) throws IOException {
    this.topic = topic;
    create(topic, partitionsIfNew);
    this.producer =
        new KafkaProducer<>(
            topic.clientConfig(
                Map.of("linger.ms", 5, "batch.size", 1 << 17, "enable.metrics.push", false)),
            new ByteArraySerializer(),
            new ByteArraySerializer());
    this.partitions = producer.partitionsFor(topic.name()).size();
  }

  private static void create(Topic topic, int partitions) throws IOException {
    try (Admin admin =
        TopicClient.ask(
            topic,
            () ->
                Admin.create(
                    topic.clientConfig(
                        Map.of("default.api.timeout.ms", 8000, "request.timeout.ms", 8000))))) {
      admin
          .createTopics(
              List.of(new NewTopic(topic.name(), Optional.of(partitions), Optional.empty())))
          .all()
          .get();
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof TopicExistsException)) {
        throw new UserError(
            topic + " cannot be created: " + requireNonNull(e.getCause()).getMessage(), e);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("stopped");
    }
  }

  /** Events go round the partitions in turn, so that the same seed gives the same lanes. */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback has the outcome.
  public void send(long number, String line) throws IOException {
    producer.send(
        new ProducerRecord<>(topic.name(), (int) (number % partitions), null, line.getBytes(UTF_8)),
        (sent, e) -> failure.compareAndSet(null, e));
    throwIfFailed();
  }

  @Override
  public void close() throws IOException {
    producer.close();
    throwIfFailed();
  }

  private void throwIfFailed() throws IOException {
    Exception e = failure.get();
    if (e != null) {
      throw new IOException(topic + " refused an event: " + e.getMessage(), e);
    }
  }
}
