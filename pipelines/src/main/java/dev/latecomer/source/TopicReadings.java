package dev.latecomer.source;

import static java.util.Objects.requireNonNull;

import dev.latecomer.event.Reading;
import dev.latecomer.row.Cursor;
import java.util.Iterator;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** One partition, from an offset up to the job's stop, or else to where it ends now. */
public final class TopicReadings implements Readings {
  private final TopicClient client;
  private final TopicValues values;
  private final int partition;
  private final @Nullable String topicId;
  private final @Nullable Long stop;
  private @Nullable Iterator<ConsumerRecord<byte[], byte[]>> records;
  private long next;

  public TopicReadings(SourceContext context, int partition, long from) {
    this.client = new TopicClient(context.source().topic().orElseThrow());
    this.values =
        new TopicValues(
            context.source(),
            requireNonNull(context.plan().topic()).layout(),
            context.plan().formats());
    this.partition = partition;
    this.next = from;
    this.topicId = requireNonNull(context.plan().topic()).id();
    this.stop = requireNonNull(context.plan().topic()).partitions().get(partition).stop();
  }

  @Override
  public @Nullable Reading next() {
    if (records == null) {
      client.requireId(topicId);
      records =
          client.records(
              partition, next, stop != null ? stop : client.offsetsAt("latest").get(partition));
    }
    if (!records.hasNext()) {
      return null;
    }
    ConsumerRecord<byte[], byte[]> record = records.next();
    next = record.offset() + 1;
    return values.read(record);
  }

  @Override
  public Cursor cursor() {
    return new Cursor(0, next, 0);
  }

  @Override
  public void close() {
    client.close();
  }
}
