package dev.latecomer.connector.kafka;

import dev.latecomer.connector.Input;
import dev.latecomer.connector.LaneReader;
import dev.latecomer.connector.Records;
import dev.latecomer.store.SourcePlan;
import java.util.Iterator;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** One partition, from an offset up to the job's stop, or else to where it ends now. */
final class PartitionReader implements LaneReader {
  private final TopicClient client;
  private final RecordParser parser;
  private final SourcePlan.LogPlan log;
  private final int partition;
  private final long from;
  private @Nullable Iterator<ConsumerRecord<byte[], byte[]>> records;

  PartitionReader(Input input, int partition, long from) {
    this.client = new TopicClient(KafkaConnector.topic(input));
    this.parser = new RecordParser(input);
    this.log = KafkaConnector.log(input);
    this.partition = partition;
    this.from = from;
  }

  @Override
  public @Nullable Records read(int most) {
    if (records == null) {
      client.requireId(log.id());
      Long stop = log.partitions().get(partition).stop();
      records =
          client.records(
              partition, from, stop != null ? stop : client.offsetsAt("latest").get(partition));
    }
    return records.hasNext() ? parser.parse(partition, records, most) : null;
  }

  @Override
  public void close() {
    client.close();
  }
}
