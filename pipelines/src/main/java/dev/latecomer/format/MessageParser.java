package dev.latecomer.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.Original;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.format.value.Limits;
import dev.latecomer.format.value.ValueFormats;
import dev.latecomer.problem.UserError;
import dev.latecomer.time.TimeRules;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Parses the messages of a log, which are one record each. Nothing here throws, as that would stop
 * the read for good.
 */
public final class MessageParser {
  private final Charset charset;
  private final Fields fields;
  private final EventParser parser;
  private final boolean hasVersions;
  private final Original record = new Original();
  private @Nullable Envelope envelope;

  public MessageParser(SourceSpec source, Layout layout, ValueFormats formats) {
    this.charset = Charset.forName(layout.encoding());
    this.fields = EnvelopeFields.of(layout, source, any -> envelope);
    this.parser = new EventParser(source, formats);
    this.hasVersions = source.fields().version() != null;
  }

  public static String encodingOf(SourceSpec source) {
    return Objects.requireNonNullElse(source.format().encoding(), UTF_8.name());
  }

  /** The first of a sample, as text. */
  public static Stream<String> texts(List<Original> sample) {
    return sample.stream().limit(100).map(one -> new String(one.bytes(), UTF_8).strip());
  }

  public static UserError needsColumns(String place) {
    return new UserError(
        place
            + " does not hold JSON objects; for CSV values, name their fields with"
            + " --columns=time,shop,amount, and for Avro give --schemaRegistry");
  }

  /** Points a record at a message, as UTF-8 and within the size limit. */
  public static Original original(Original record, byte[] value, Charset charset) {
    byte[] utf8 = charset.equals(UTF_8) ? value : Encodings.asUtf8(value, charset);
    return utf8.length > Limits.RECORD_BYTES
        ? record.of(Arrays.copyOf(utf8, Limits.KEPT_BYTES), 0, Limits.KEPT_BYTES, true)
        : record.of(utf8, 0, utf8.length, false);
  }

  /** Gives the envelope of the message that is added next. */
  public void setEnvelope(Envelope next) {
    envelope = next;
  }

  /** Adds one row to the block, which is whole after {@link #finish}. */
  public void add(
      String lane, long position, byte @Nullable [] value, long arrival, EventBlock block) {
    record.at(lane, position, 0);
    if (value == null && hasVersions) {
      // In a log of changes it follows the record that tells of the deletion.
      block.setFiltered(
          block.reserve(record.of(new byte[0], 0, 0, false)),
          TimeRules.START_OF_TIME,
          EventBlock.NO_ARRIVAL);
      return;
    }
    if (value == null) {
      block.addUnreadable(
          record.of(new byte[0], 0, 0, false), "it is a tombstone, which has no value");
      return;
    }
    original(record, value, charset);
    if (!record.isCut() && parser.addPlain(fields, record, arrival, block)) {
      return;
    }
    // Bytes that are no text have no form in UTF-8, so the audit gets the value as it came.
    boolean isNoText = !charset.equals(UTF_8) && !record.isCut() && Encodings.hasUndefined(record);
    parser.add(
        fields, record, isNoText ? original(record.copy(), value, UTF_8) : record, arrival, block);
  }

  /** Adds a message that is not to be counted, for this cause. */
  public void addUnreadable(
      String lane, long position, byte[] value, String cause, EventBlock block) {
    block.addUnreadable(original(record.at(lane, position, 0), value, charset), cause);
  }

  /** Fills the rows that have been added. It must be called before their block is handed on. */
  public void finish() {
    parser.finish();
  }
}
