package dev.latecomer.source;

import static java.util.Objects.requireNonNull;

import dev.latecomer.config.StreamSpec;
import dev.latecomer.row.Cursor;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.io.kafka.KafkaRecord;
import org.apache.beam.sdk.io.kafka.KafkaTimestampType;
import org.apache.beam.sdk.options.PipelineOptions;

/** A lane for each of some partitions. */
final class KafkaFeed implements Feed {
  private static final long LONGEST_FILL_MILLIS = 50;
  private static final long FRESH_MILLIS = 3 * IdleLanes.STEP_MILLIS;

  private final class Partition {
    final int number;
    final String name;
    final long stop;
    final Lane lane;
    final Queue<WatchedConsumer.Loss> losses;
    long next;

    Partition(SourceContext context, LaneState state, long now) {
      number = state.status().index();
      name = state.status().name();
      stop =
          Objects.requireNonNullElse(
              requireNonNull(context.plan().topic()).partitions().get(number).stop(),
              Long.MAX_VALUE);
      next = state.cursor().offset();
      losses = news.lossesOf(number);
      lane = new Lane(context, state, () -> new Cursor(0, next, 0), now);
    }

    /** Moves on to an offset, noting any that retention took on the way. */
    void passTo(long offset) {
      for (WatchedConsumer.Loss loss = losses.peek();
          loss != null && loss.to() <= offset;
          loss = losses.peek()) {
        lane.lose(Math.max(0, Math.min(loss.to(), stop) - loss.from()));
        losses.remove();
      }
      next = Math.max(next, offset);
    }
  }

  private final WatchedConsumer.News news;
  private final Map<Integer, Partition> partitions = new TreeMap<>();
  private final List<Lane> lanes;
  private final TopicValues values;
  private final UnboundedSource.UnboundedReader<KafkaRecord<byte[], byte[]>> reader;
  private boolean isStarted;

  KafkaFeed(SourceContext context, List<LaneState> states, PipelineOptions options, long now)
      throws IOException {
    StreamSpec stream = requireNonNull(context.source().stream());
    news = new WatchedConsumer.News(stream.idleTimeout() != null);
    SortedMap<Integer, Long> offsets = new TreeMap<>();
    for (LaneState state : states) {
      partitions.put(state.status().index(), new Partition(context, state, now));
      offsets.put(state.status().index(), state.cursor().offset());
    }
    lanes = partitions.values().stream().map(partition -> partition.lane).toList();
    values =
        new TopicValues(
            context.source(),
            requireNonNull(context.plan().topic()).layout(),
            context.plan().formats());
    reader = KafkaIoReader.create(requireNonNull(stream.topic()), offsets, options);
  }

  @Override
  public List<Lane> lanes() {
    return lanes;
  }

  @Override
  public void fill(Block block, int records, long now) throws IOException {
    for (int polled = 1; block.size() < records && block.bytes < MOST_BYTES; polled++) {
      boolean hasRecord = isStarted ? reader.advance() : KafkaIoReader.start(reader, news);
      isStarted = true;
      if (hasRecord) {
        accept(reader.getCurrent(), block, now);
      }
      if ((!hasRecord || polled % 256 == 0)
          && System.currentTimeMillis() - now >= LONGEST_FILL_MILLIS) {
        break;
      }
    }
    for (Partition partition : partitions.values()) {
      WatchedConsumer.Progress progress = news.progress.get(partition.number);
      if (progress != null && partition.next >= progress.afterLastRecord()) {
        partition.passTo(progress.position());
      }
      if (partition.next >= partition.stop) {
        partition.lane.end();
      }
    }
  }

  private void accept(KafkaRecord<byte[], byte[]> record, Block block, long now) {
    Partition partition = requireNonNull(partitions.get(record.getPartition()));
    partition.passTo(record.getOffset() + 1);
    if (record.getOffset() < partition.stop) {
      OptionalLong arrival =
          record.getTimestampType() == KafkaTimestampType.LOG_APPEND_TIME
              ? OptionalLong.of(record.getTimestamp())
              : OptionalLong.empty();
      partition.lane.accept(
          values.read(partition.name, record.getOffset(), record.getKV().getValue(), arrival),
          block,
          now);
    }
  }

  @Override
  public boolean hasNoBacklog(Lane lane) {
    WatchedConsumer.Progress progress = news.progress.get(lane.index());
    return progress != null
        && requireNonNull(partitions.get(lane.index())).next >= progress.afterLastRecord()
        && System.currentTimeMillis() - progress.caughtUpAt() < FRESH_MILLIS;
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
