package dev.latecomer.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latecomer.config.FormatSpec;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.config.StreamSpec;
import dev.latecomer.config.Topic;
import dev.latecomer.event.Original;
import dev.latecomer.event.Reading;
import dev.latecomer.format.EventParser;
import dev.latecomer.format.Fields;
import dev.latecomer.format.FormatDetector;
import dev.latecomer.format.Layout;
import dev.latecomer.format.LayoutDetector;
import dev.latecomer.format.ValueFormats;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.store.SourcePlan;
import java.io.IOException;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
      Charset charset =
          Charset.forName(Objects.requireNonNullElse(source.format().encoding(), "UTF-8"));
      List<SourcePlan.Offsets> partitions = new ArrayList<>();
      List<Original> sample = new ArrayList<>();
      long bytes = 0;
      for (int i = 0; i < starts.size(); i++) {
        partitions.add(
            new SourcePlan.Offsets(
                starts.get(i),
                stream.stopAt() == null ? null : Math.max(starts.get(i), ends.get(i))));
        long from =
            Math.max(oldest.get(i), ends.get(i) - FormatDetector.SAMPLE / starts.size() - 2);
        for (Iterator<ConsumerRecord<byte[], byte[]>> records =
                client.records(i, from, ends.get(i));
            bytes < 4 * Feed.MOST_BYTES && records.hasNext(); ) {
          ConsumerRecord<byte[], byte[]> record = records.next();
          if (record.value() != null) {
            sample.add(
                TopicValues.original(
                    topic.name() + "-" + i, record.offset(), record.value(), charset));
            bytes += record.value().length;
          }
        }
      }
      if (sample.isEmpty() && stream.stopAt() == null && !source.format().needsNoSample()) {
        return Optional.empty();
      }
      return Optional.of(
          describe(
              source,
              topic,
              new SourcePlan.TopicPlan(
                  layout(source, topic, sample, charset)
                      .forTopic(charset.name(), source.fields().all(), sample),
                  partitions,
                  client.id().orElse(null),
                  countBehindTheStop(client, stream, partitions)),
              sample,
              say));
    }
  }

  /**
   * Producers set timestamps, so earlier ones can follow the first that is at or after the stop.
   */
  private static long countBehindTheStop(
      TopicClient client, StreamSpec stream, List<SourcePlan.Offsets> partitions) {
    String stopAt = stream.stopAt();
    if (stopAt == null || stopAt.equals("earliest") || stopAt.equals("latest")) {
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

  private static Survey describe(
      SourceSpec source,
      Topic topic,
      SourcePlan.TopicPlan plan,
      List<Original> sample,
      Consumer<String> say) {
    Fields fields = plan.layout().fields(source.fields().all());
    FormatDetector detector = new FormatDetector(source);
    sample.forEach(record -> detector.observe(plan.layout(), fields, record));
    ValueFormats formats = detector.result(topic.toString());
    EventParser parser = new EventParser(source, formats);
    List<Reading> readings =
        sample.stream().map(record -> parser.parse(fields, record, OptionalLong.empty())).toList();
    Survey.refuseIfHopeless(readings);
    Survey.warn(detector, say);
    String what =
        topic
            + ", "
            + Words.count(plan.partitions().size(), "partition")
            + ": "
            + plan.layout().describe().replace("JSON Lines", "JSON");
    return new Survey(
        new SourcePlan(source.name(), formats, List.of(), plan),
        what + Survey.describe(source, formats),
        Survey.estimateKeys(readings));
  }

  private static Layout layout(
      SourceSpec source, Topic topic, List<Original> sample, Charset charset) throws IOException {
    FormatSpec format = source.format();
    List<String> values =
        sample.stream()
            .limit(100)
            .map(record -> new String(record.bytes(), UTF_8).strip())
            .toList();
    if (format.columns().isEmpty()) {
      if (Boolean.FALSE.equals(format.isJson())
          || (format.isJson() == null
              && !values.isEmpty()
              && values.stream().noneMatch(value -> value.startsWith("{")))) {
        throw new UserError(
            topic
                + " does not hold JSON objects; for CSV values, name their fields with"
                + " --columns=time,shop,amount");
      }
      return Layout.jsonLines(charset.name());
    }
    String head =
        Stream.concat(
                values.stream().filter(value -> value.chars().noneMatch(c -> c < '\t')),
                Stream.of(String.join(",", format.columns())))
            .collect(Collectors.joining("\n"));
    return LayoutDetector.detect(topic.toString(), head.getBytes(charset), format, source.fields());
  }
}
