package dev.latecomer.connector.kafka;

import static java.util.Objects.requireNonNull;

import dev.latecomer.columnar.Original;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.config.StreamSpec;
import dev.latecomer.connector.Survey;
import dev.latecomer.format.Envelope;
import dev.latecomer.format.FormatDetector;
import dev.latecomer.format.Formats;
import dev.latecomer.format.MessageParser;
import dev.latecomer.problem.Words;
import dev.latecomer.store.SourcePlan;
import java.io.IOException;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.record.TimestampType;

/** A first look at a topic: its offsets, and how its newest records are written. */
final class TopicSurvey {
  private TopicSurvey() {}

  /** Nothing if the topic is followed and has no record yet to detect a format from. */
  static Optional<Survey> of(
      SourceSpec source, StreamSpec stream, Topic topic, Consumer<String> say) throws IOException {
    try (TopicClient client = new TopicClient(topic)) {
      List<Long> oldest = client.offsetsAt("earliest");
      List<Long> starts = client.offsetsAt(stream.startAt());
      List<Long> ends = client.offsetsAt(Objects.requireNonNullElse(stream.stopAt(), "latest"));
      Charset charset = Charset.forName(MessageParser.encodingOf(source));
      List<SourcePlan.Offsets> partitions = new ArrayList<>();
      List<Original> sample = new ArrayList<>();
      IdentityHashMap<Original, Envelope> envelopes = new IdentityHashMap<>();
      long bytes = 0;
      for (int i = 0; i < starts.size(); i++) {
        partitions.add(
            new SourcePlan.Offsets(
                starts.get(i),
                stream.stopAt() == null || stream.isIncremental()
                    ? null
                    : Math.max(starts.get(i), ends.get(i))));
        long from =
            Math.max(oldest.get(i), ends.get(i) - FormatDetector.SAMPLE / starts.size() - 2);
        for (Iterator<ConsumerRecord<byte[], byte[]>> records =
                client.records(i, from, ends.get(i));
            bytes < Survey.SAMPLE_BYTES && records.hasNext(); ) {
          ConsumerRecord<byte[], byte[]> record = records.next();
          if (record.value() != null) {
            sample.add(
                MessageParser.original(
                    new Original().at(topic.laneName(i), record.offset(), 0),
                    record.value(),
                    charset));
            envelopes.put(
                sample.get(sample.size() - 1), new Envelope(record.timestamp(), record.key()));
            bytes += record.value().length;
          }
        }
      }
      if (sample.isEmpty() && !source.isBounded() && !source.format().needsNoSample()) {
        return Optional.empty();
      }
      SourcePlan.LogPlan log =
          new SourcePlan.LogPlan(
              Formats.detectMessages(topic.toString(), sample, source),
              partitions,
              client.id().orElse(null),
              countBehindTheStop(client, stream, partitions));
      return Optional.of(
          Survey.ofLog(
              source,
              log,
              topic + ", " + Words.count(partitions.size(), "partition"),
              sample,
              envelopes::get,
              say));
    }
  }

  /**
   * Producers set timestamps, so earlier ones can follow the first that is at or after the stop.
   */
  private static long countBehindTheStop(
      TopicClient client, StreamSpec stream, List<SourcePlan.Offsets> partitions) {
    String stopAt = stream.stopAt();
    if (stopAt == null
        || stream.isIncremental()
        || stopAt.equals("earliest")
        || stopAt.equals("latest")) {
      return 0;
    }
    long stop = Instant.parse(stopAt).toEpochMilli();
    List<Long> ends = client.offsetsAt("latest");
    long count = 0;
    for (int i = 0; i < partitions.size(); i++) {
      for (Iterator<ConsumerRecord<byte[], byte[]>> records =
              client.records(i, requireNonNull(partitions.get(i).stop()), ends.get(i));
          records.hasNext(); ) {
        ConsumerRecord<byte[], byte[]> record = records.next();
        if (record.timestampType() == TimestampType.LOG_APPEND_TIME) {
          break;
        }
        count += record.timestamp() < stop ? 1 : 0;
      }
    }
    return count;
  }
}
