package dev.latecomer.connector.kafka;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/**
 * Commits a reader's offsets to the user's consumer group, for lag tools. Nothing reads them back.
 */
final class GroupOffsets {
  private static final Duration PATIENCE = Duration.ofSeconds(8);

  private final @Nullable String group;
  private final KafkaConsumer<?, ?> consumer;
  private @Nullable Exception failure;

  GroupOffsets(Topic topic, KafkaConsumer<?, ?> consumer) {
    this.group = topic.properties().get(ConsumerConfig.GROUP_ID_CONFIG);
    this.consumer = consumer;
  }

  /** Returns a warning if the last commit that was answered failed. */
  Optional<String> commit(Map<TopicPartition, OffsetAndMetadata> offsets, boolean waits) {
    if (group == null || group.isEmpty()) {
      return Optional.empty();
    }
    try {
      if (waits) {
        consumer.commitSync(offsets, PATIENCE);
        failure = null;
      } else {
        consumer.commitAsync(
            offsets, (committed, e) -> failure = e instanceof RetriableException ? failure : e);
      }
    } catch (InterruptException e) {
      throw e;
    } catch (KafkaException e) {
      failure = e;
    }
    return Optional.ofNullable(failure)
        .map(
            e ->
                "offsets cannot be committed to --kafka.group.id="
                    + group
                    + ", so lag tools do not follow the job: "
                    + (e instanceof CommitFailedException
                        ? "other consumers are in that group; give the job its own"
                        : e.getMessage()));
  }
}
