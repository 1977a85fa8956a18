package dev.latecomer.connector.kafka;

import static java.util.Objects.requireNonNull;

import dev.latecomer.connector.Input;
import dev.latecomer.connector.LaneOutput;
import dev.latecomer.connector.Records;
import dev.latecomer.connector.SourceReader;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.Cursor;
import dev.latecomer.row.LaneStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Follows some partitions. It uses Kafka's own consumer: KafkaIO's checkpoint pairs an offset with
 * an older watermark, and does not tell of backlogs or of what retention took.
 */
final class TopicReader implements SourceReader {
  private static final Duration LONGEST_POLL = Duration.ofMillis(20);
  private static final Duration PATIENCE = Duration.ofSeconds(1);
  private static final long CHECK_EVERY_MILLIS = 500;
  private static final long AWAY_AFTER_MILLIS = 15_000;

  private static final class Partition {
    final TopicPartition id;
    final LaneOutput lane;
    final long stop;

    /** Fetched, and not yet handed to the lane. */
    List<ConsumerRecord<byte[], byte[]>> fetched = List.of();

    long fetchedAt = System.currentTimeMillis();

    /** When the broker last confirmed that there was nothing more to read. */
    long caughtUpAt;

    Partition(TopicPartition id, LaneOutput lane, long stop) {
      this.id = id;
      this.lane = lane;
      this.stop = stop;
    }
  }

  private final Topic topic;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final RecordParser parser;
  private final Map<Integer, Partition> partitions = new TreeMap<>();
  private final boolean hasIdleTimeout;
  private final GroupOffsets group;
  private long checkedAt;

  /** The size of a record of the last fetch, and a guess before that. */
  private long recordBytes = 100;

  TopicReader(Input input, List<? extends LaneOutput> lanes) {
    topic = KafkaConnector.topic(input);
    parser = new RecordParser(input);
    hasIdleTimeout = input.source().idleTimeout().isPresent();
    for (LaneOutput lane : lanes) {
      Long stop = KafkaConnector.log(input).partitions().get(lane.index()).stop();
      partitions.put(
          lane.index(),
          new Partition(
              new TopicPartition(topic.name(), lane.index()),
              lane,
              Objects.requireNonNullElse(stop, Long.MAX_VALUE)));
    }
    consumer = TopicClient.consumer(topic);
    group = new GroupOffsets(topic, consumer);
    consumer.assign(partitions.values().stream().map(partition -> partition.id).toList());
    partitions
        .values()
        .forEach(partition -> consumer.seek(partition.id, partition.lane.cursor().offset()));
  }

  @Override
  public void poll(int most) throws IOException {
    try {
      if (partitions.values().stream().allMatch(partition -> partition.fetched.isEmpty())) {
        fetch();
      }
      int left = most;
      for (Partition partition : partitions.values()) {
        if (left > 0 && !partition.fetched.isEmpty()) {
          Records records =
              parser.parse(
                  partition.id.partition(),
                  partition.fetched.iterator(),
                  Math.min(left, partition.fetched.size()));
          partition.fetched =
              partition.fetched.subList(records.events().size(), partition.fetched.size());
          left -= records.events().size();
          partition.lane.accept(records);
        }
        if (partition.fetched.isEmpty()) {
          passEmptyOffsets(partition);
        }
      }
      checkBacklog();
    } catch (KafkaException e) {
      throw new IOException(topic + " could not be read: " + e.getMessage(), e);
    }
  }

  private void fetch() {
    for (Partition partition : partitions.values()) {
      if (partition.lane.isHeldBack() || partition.lane.hasEnded()) {
        consumer.pause(List.of(partition.id));
      } else {
        consumer.resume(List.of(partition.id));
      }
    }
    ConsumerRecords<byte[], byte[]> records;
    try {
      records = consumer.poll(LONGEST_POLL);
    } catch (OffsetOutOfRangeException e) {
      e.offsetOutOfRangePartitions().forEach(this::skipLost);
      return;
    }
    for (TopicPartition id : records.partitions()) {
      Partition partition = requireNonNull(partitions.get(id.partition()));
      List<ConsumerRecord<byte[], byte[]>> own = records.records(id);
      recordBytes = Math.max(1, own.get(0).serializedValueSize());
      int count = own.size();
      while (count > 0 && own.get(count - 1).offset() >= partition.stop) {
        count--;
      }
      partition.fetched = List.copyOf(own).subList(0, count);
      partition.fetchedAt = System.currentTimeMillis();
      partition.caughtUpAt = 0;
    }
  }

  /** A transaction's marker, or a record that compaction removed, is no loss. */
  private void passEmptyOffsets(Partition partition) {
    try {
      partition.lane.skipTo(
          new Cursor(
              0,
              Math.min(
                  consumer.position(partition.id, Duration.ZERO),
                  Math.max(partition.stop, partition.lane.cursor().offset())),
              0));
    } catch (TimeoutException e) {
      // The position is being checked with a new leader, and the lane's own still holds.
    }
    if (partition.lane.cursor().offset() >= partition.stop) {
      partition.lane.end();
    }
  }

  /** Asked of the broker, because while that is away the consumer's own lag stays at zero. */
  private void checkBacklog() {
    long now = System.currentTimeMillis();
    if (now - checkedAt < CHECK_EVERY_MILLIS
        || !(hasIdleTimeout
            || partitions.values().stream()
                .anyMatch(
                    partition ->
                        !partition.lane.hasEnded()
                            && now - partition.fetchedAt > LaneStatus.SILENCE_MILLIS / 2))) {
      return;
    }
    try {
      Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment(), PATIENCE);
      partitions
          .values()
          .forEach(
              partition ->
                  partition.caughtUpAt =
                      partition.lane.cursor().offset()
                              >= ends.getOrDefault(partition.id, Long.MAX_VALUE)
                          ? now
                          : 0);
    } catch (TimeoutException e) {
      // Nothing is known, so no lane counts as caught up for long.
    }
    checkedAt = System.currentTimeMillis();
  }

  private void skipLost(TopicPartition id, long wanted) {
    long oldest = requireNonNull(consumer.beginningOffsets(List.of(id)).get(id));
    if (oldest <= wanted) {
      throw new UserError(
          id
              + " ends before offset "
              + wanted
              + ", which the job had reached, so the topic was recreated or truncated; start a new"
              + " job in another folder");
    }
    Partition partition = requireNonNull(partitions.get(id.partition()));
    partition.lane.lose(Math.max(0, Math.min(oldest, partition.stop) - wanted));
    consumer.seek(id, oldest);
  }

  @Override
  public boolean hasNoBacklog(int lane) {
    return System.currentTimeMillis() - requireNonNull(partitions.get(lane)).caughtUpAt
        < 3 * CHECK_EVERY_MILLIS;
  }

  /** A partition whose broker is away is not, or it would stop the others. */
  @Override
  public boolean isCatchingUp(int lane) {
    Partition partition = requireNonNull(partitions.get(lane));
    return System.currentTimeMillis() - partition.fetchedAt < AWAY_AFTER_MILLIS
        && unread(partition).orElse(0) >= LARGE_BACKLOG;
  }

  private OptionalLong unread(Partition partition) {
    OptionalLong unfetched = consumer.currentLag(partition.id);
    return unfetched.isEmpty()
        ? unfetched
        : OptionalLong.of(
            Math.min(
                unfetched.getAsLong() + partition.fetched.size(),
                partition.stop - partition.lane.cursor().offset()));
  }

  @Override
  public OptionalLong backlogBytes() {
    long records = 0;
    for (Partition partition : partitions.values()) {
      if (!partition.lane.hasEnded()) {
        OptionalLong unread = unread(partition);
        if (unread.isEmpty()) {
          return unread;
        }
        records += unread.getAsLong();
      }
    }
    return OptionalLong.of(records * recordBytes);
  }

  @Override
  public Optional<String> publishPositions(boolean isLastTime) {
    return group.commit(
        partitions.values().stream()
            .collect(
                Collectors.toMap(
                    partition -> partition.id,
                    partition -> new OffsetAndMetadata(partition.lane.cursor().offset()))),
        isLastTime);
  }

  @Override
  public void close() {
    consumer.close(Duration.ZERO);
  }
}
