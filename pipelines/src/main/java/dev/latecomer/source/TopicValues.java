package dev.latecomer.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.config.SourceSpec;
import dev.latecomer.event.Original;
import dev.latecomer.event.Reading;
import dev.latecomer.event.Unreadable;
import dev.latecomer.format.Encodings;
import dev.latecomer.format.EventParser;
import dev.latecomer.format.Fields;
import dev.latecomer.format.Layout;
import dev.latecomer.format.Limits;
import dev.latecomer.format.ValueFormats;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.OptionalLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * Turns the values of Kafka records into readings. Nothing here throws, as that would stop the read
 * for good.
 */
final class TopicValues {
  private final Charset charset;
  private final Fields fields;
  private final EventParser parser;

  TopicValues(SourceSpec source, Layout layout, ValueFormats formats) {
    this.charset = Charset.forName(layout.encoding());
    this.fields = layout.fields(source.fields().all());
    this.parser = new EventParser(source, formats);
  }

  Reading read(String lane, long offset, byte @Nullable [] value, OptionalLong logAppendTime) {
    if (value == null) {
      return new Unreadable(
          Original.whole(lane, offset, new byte[0]), "it is a tombstone, which has no value");
    }
    Original record = original(lane, offset, value, charset);
    Reading reading = parser.parse(fields, record, logAppendTime);
    // Bytes that are no text have no form in UTF-8, so the audit gets the value as it came.
    return reading instanceof Unreadable bad && !record.isCut() && Encodings.hasUndefined(record)
        ? new Unreadable(original(lane, offset, value, UTF_8), bad.cause())
        : reading;
  }

  Reading read(ConsumerRecord<byte[], byte[]> record) {
    return read(
        record.topic() + "-" + record.partition(),
        record.offset(),
        record.value(),
        record.timestampType() == TimestampType.LOG_APPEND_TIME
            ? OptionalLong.of(record.timestamp())
            : OptionalLong.empty());
  }

  static Original original(String lane, long offset, byte[] value, Charset charset) {
    byte[] utf8 = charset.equals(UTF_8) ? value : Encodings.asUtf8(value, charset);
    return utf8.length > Limits.RECORD_BYTES
        ? new Original(
            lane, offset, 0, Arrays.copyOf(utf8, Limits.KEPT_BYTES), 0, Limits.KEPT_BYTES, true)
        : Original.whole(lane, offset, utf8);
  }
}
