package dev.latecomer.connector.kinesis;

import static java.util.Objects.requireNonNull;

import dev.latecomer.config.SourceSpec;
import dev.latecomer.connector.Input;
import dev.latecomer.connector.Records;
import dev.latecomer.format.MessageParser;
import java.util.Queue;

/** Turns a shard's messages into blocks. */
final class ShardParser {
  private static final String MISPLACED =
      "it was packed for a shard that its partition key does not belong to, so the Kinesis Producer"
          + " Library sends it again";

  private final SourceSpec source;
  private final MessageParser parser;

  ShardParser(Input input) {
    source = input.source();
    parser =
        new MessageParser(
            source, requireNonNull(input.plan().log()).layout(), input.plan().formats());
  }

  /** Takes up to this many from the queue, which has at least one. */
  Records parse(String lane, Queue<ShardFetcher.Message> from, int most) {
    Records records = new Records(source, Math.min(most, from.size()));
    while (!records.events().isFull() && !from.isEmpty()) {
      ShardFetcher.Message message = from.remove();
      long position = message.after().offset() - 1;
      if (message.part().isMisplaced()) {
        parser.addUnreadable(lane, position, message.part().value(), MISPLACED, records.events());
      } else {
        parser.setEnvelope(message.envelope());
        parser.add(lane, position, message.part().value(), message.arrival(), records.events());
      }
      records.mark(message.after());
    }
    parser.finish();
    return records;
  }
}
