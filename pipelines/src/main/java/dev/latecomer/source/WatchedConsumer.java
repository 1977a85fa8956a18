package dev.latecomer.source;

import static java.util.Objects.requireNonNull;

import dev.latecomer.problem.UserError;
import dev.latecomer.row.LaneStatus;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * KafkaIO's consumer, which also tells what KafkaIO does not: how far it has passed offsets that
 * hold no record, whether a partition has a backlog, and what retention removed before it was read.
 */
final class WatchedConsumer extends KafkaConsumer<byte[], byte[]> {
  private static final Duration LONGEST_POLL = Duration.ofMillis(100);
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  /**
   * A partition as of one poll.
   *
   * @param afterLastRecord the offset after the last record handed to KafkaIO
   * @param position the next offset to fetch, which is further on after a transaction's marker
   * @param caughtUpAt when the broker last confirmed that there was nothing beyond the position
   */
  record Progress(long afterLastRecord, long position, long caughtUpAt) {}

  /** Offsets from {@code from} up to {@code to} were gone. */
  record Loss(long from, long to) {}

  /** What the polling thread shares with the reader, by partition number. */
  static final class News {
    final Map<Integer, Progress> progress = new ConcurrentHashMap<>();
    final Map<Integer, Queue<Loss>> losses = new ConcurrentHashMap<>();
    final boolean checksBacklog;

    News(boolean checksBacklog) {
      this.checksBacklog = checksBacklog;
    }

    Queue<Loss> lossesOf(int partition) {
      return losses.computeIfAbsent(partition, added -> new ConcurrentLinkedQueue<>());
    }
  }

  private final News news;
  private final Map<TopicPartition, Long> fetchedAt = new HashMap<>();
  private long checkedAt;

  WatchedConsumer(Map<String, Object> config, News news) {
    super(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    this.news = news;
  }

  @Override
  @SuppressWarnings("deprecation") // It is the one that KafkaIO calls.
  public ConsumerRecords<byte[], byte[]> poll(long ignoredTimeout) {
    ConsumerRecords<byte[], byte[]> records;
    try {
      records = poll(LONGEST_POLL);
    } catch (OffsetOutOfRangeException e) {
      e.offsetOutOfRangePartitions().forEach(this::skipLost);
      return ConsumerRecords.empty();
    }
    long now = System.currentTimeMillis();
    Map<TopicPartition, Long> ends = ends(now);
    for (TopicPartition partition : assignment()) {
      Progress before = news.progress.getOrDefault(partition.partition(), new Progress(0, 0, 0));
      List<ConsumerRecord<byte[], byte[]>> fetched = records.records(partition);
      if (!fetched.isEmpty()) {
        fetchedAt.put(partition, now);
      }
      long afterLast =
          fetched.isEmpty()
              ? before.afterLastRecord()
              : fetched.get(fetched.size() - 1).offset() + 1;
      long position = Math.max(afterLast, positionOr(partition, before.position()));
      boolean isCaughtUp = position >= ends.getOrDefault(partition, Long.MAX_VALUE);
      news.progress.put(
          partition.partition(),
          new Progress(
              afterLast, position, isCaughtUp ? now : fetched.isEmpty() ? before.caughtUpAt() : 0));
    }
    return records;
  }

  /** Asked of the broker, because while it is away the cached lag stays at zero. */
  private Map<TopicPartition, Long> ends(long now) {
    if (!(news.checksBacklog || isAnySilent(now)) || now - checkedAt < IdleLanes.STEP_MILLIS) {
      return Map.of();
    }
    checkedAt = now;
    try {
      return endOffsets(assignment(), PATIENCE);
    } catch (TimeoutException e) {
      return Map.of();
    }
  }

  private boolean isAnySilent(long now) {
    return assignment().stream()
        .anyMatch(
            partition ->
                now - fetchedAt.computeIfAbsent(partition, added -> now)
                    > LaneStatus.SILENCE_MILLIS / 2);
  }

  private long positionOr(TopicPartition partition, long known) {
    try {
      return position(partition, Duration.ZERO);
    } catch (TimeoutException e) {
      return known;
    }
  }

  private void skipLost(TopicPartition partition, long wanted) {
    long oldest = requireNonNull(beginningOffsets(List.of(partition)).get(partition));
    if (oldest <= wanted) {
      throw new UserError(
          partition
              + " ends before offset "
              + wanted
              + ", which the job had reached, so the topic was recreated or truncated; start a new"
              + " job in another folder");
    }
    news.lossesOf(partition.partition()).add(new Loss(wanted, oldest));
    seek(partition, oldest);
  }
}
