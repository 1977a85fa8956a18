package dev.latecomer.connector.kafka;

import dev.latecomer.columnar.EventBlock;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.connector.Input;
import dev.latecomer.connector.Records;
import dev.latecomer.format.Envelope;
import dev.latecomer.format.MessageParser;
import java.util.Iterator;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.record.TimestampType;

/** Turns a topic's records into blocks. */
final class RecordParser {
  private final SourceSpec source;
  private final Topic topic;
  private final MessageParser parser;
  private final boolean readsEnvelopes;

  RecordParser(Input input) {
    source = input.source();
    readsEnvelopes = Envelope.isWanted(source);
    topic = KafkaConnector.topic(input);
    parser = new MessageParser(source, KafkaConnector.log(input).layout(), input.plan().formats());
  }

  /** Takes up to this many of one partition's records, of which there is at least one. */
  Records parse(int partition, Iterator<ConsumerRecord<byte[], byte[]>> from, int most) {
    String lane = topic.laneName(partition);
    Records records = new Records(source, most);
    while (!records.events().isFull() && from.hasNext()) {
      ConsumerRecord<byte[], byte[]> record = from.next();
      if (readsEnvelopes) {
        parser.setEnvelope(new Envelope(record.timestamp(), record.key()));
      }
      parser.add(
          lane,
          record.offset(),
          record.value(),
          record.timestampType() == TimestampType.LOG_APPEND_TIME
              ? record.timestamp()
              : EventBlock.NO_ARRIVAL,
          records.events());
      records.mark(0, record.offset() + 1, 0);
    }
    parser.finish();
    return records;
  }
}
