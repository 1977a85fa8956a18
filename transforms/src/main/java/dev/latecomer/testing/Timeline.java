package dev.latecomer.testing;

import dev.latecomer.time.Stamped;
import dev.latecomer.time.StampedCoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.testing.TestStream;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.TimestampedValue;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Events, watermarks and elapsed time, in the order in which a pipeline meets them. Times are
 * {@code "mm:ss"}, {@code "hh:mm:ss"} or either with milliseconds, counted from the epoch. The
 * input ends after the last step.
 *
 * <p>On Flink, set {@code --maxBundleSize=1}: an operator holds the watermark until its bundle
 * ends. Flink cannot run a timeline that uses {@link #elapse}.
 *
 * <pre>{@code
 * Timeline.of(StringUtf8Coder.of(), VarLongCoder.of())
 *     .event("00:05", "oslo", 1L).watermark("00:10").event("00:07", "oslo", 2L).stream();
 * }</pre>
 */
public final class Timeline<K, V> {
  private static final Pattern TIME =
      Pattern.compile("(?:(\\d+):)?(\\d+):(\\d\\d)(?:\\.(\\d{3}))?");

  private final TestStream.Builder<KV<K, V>> plain;
  private final TestStream.Builder<Stamped<KV<K, V>>> stamped;
  private final Instant watermark;
  private final long events;

  private Timeline(
      TestStream.Builder<KV<K, V>> plain,
      TestStream.Builder<Stamped<KV<K, V>>> stamped,
      Instant watermark,
      long events) {
    this.plain = plain;
    this.stamped = stamped;
    this.watermark = watermark;
    this.events = events;
  }

  public static <K, V> Timeline<K, V> of(Coder<K> keyCoder, Coder<V> valueCoder) {
    KvCoder<K, V> coder = KvCoder.of(keyCoder, valueCoder);
    return new Timeline<>(
        TestStream.create(coder),
        TestStream.create(StampedCoder.of(coder)),
        BoundedWindow.TIMESTAMP_MIN_VALUE,
        0);
  }

  /** An event that happened at the given time arrives now. */
  public Timeline<K, V> event(String time, K key, V value) {
    Instant at = at(time);
    KV<K, V> element = KV.of(key, value);
    return new Timeline<>(
        plain.addElements(TimestampedValue.of(element, at)),
        stamped.addElements(
            TimestampedValue.of(
                new Stamped<>(element, at.getMillis(), watermark.getMillis(), 0, events), at)),
        watermark,
        events + 1);
  }

  /** The watermark moves to the given time. */
  public Timeline<K, V> watermark(String time) {
    Instant at = at(time);
    return new Timeline<>(plain.advanceWatermarkTo(at), stamped.advanceWatermarkTo(at), at, events);
  }

  /** This much processing time goes by. */
  public Timeline<K, V> elapse(String length) {
    Duration elapsed = Duration.millis(at(length).getMillis());
    return new Timeline<>(
        plain.advanceProcessingTime(elapsed),
        stamped.advanceProcessingTime(elapsed),
        watermark,
        events);
  }

  /** The timeline for a transform that reads the runner's watermark. */
  public TestStream<KV<K, V>> stream() {
    return plain.advanceWatermarkToInfinity();
  }

  /** The timeline with each event stamped with the watermark before it. */
  public TestStream<Stamped<KV<K, V>>> stampedStream() {
    return stamped.advanceWatermarkToInfinity();
  }

  /** The instant that a timeline means by this text. */
  public static Instant at(String time) {
    Matcher parts = TIME.matcher(time);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "\"" + time + "\" is not a timeline time; write 01:30, 01:30.250 or 2:01:30");
    }
    return Instant.ofEpochMilli(
        ((number(parts.group(1)) * 60 + number(parts.group(2))) * 60 + number(parts.group(3)))
                * 1000
            + number(parts.group(4)));
  }

  private static long number(@Nullable String digits) {
    return digits == null ? 0 : Long.parseLong(digits);
  }
}
