package dev.latecomer.combine;

import dev.latecomer.columnar.Selection;
import dev.latecomer.window.WindowPolicy;
import java.util.function.BiConsumer;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.joda.time.Duration;
import org.joda.time.Instant;

/**
 * Gathers a bundle's events, and sends on what it made of them when the bundle ends or it is full.
 * A runner holds the watermark until a bundle ends.
 */
abstract class BufferingFn<OutputT> extends DoFn<Selection, OutputT> {
  private static final long serialVersionUID = 1L;

  private static final long MOST_SLOTS = 1 << 20;
  private static final long MOST_KEY_BYTES = 8 << 20;

  private long slots;
  private long keyBytes;

  abstract void add(Selection events);

  abstract void flush(BiConsumer<OutputT, Instant> out);

  /** Notes how much more is held. */
  final void grow(long moreSlots, long moreKeyBytes) {
    slots += moreSlots;
    keyBytes += moreKeyBytes;
  }

  @ProcessElement
  public final void process(@Element Selection events, OutputReceiver<OutputT> out) {
    add(events);
    if (slots > MOST_SLOTS || keyBytes > MOST_KEY_BYTES) {
      empty(out::outputWithTimestamp);
    }
  }

  @FinishBundle
  public final void finish(FinishBundleContext out) {
    empty((value, timestamp) -> out.output(value, timestamp, GlobalWindow.INSTANCE));
  }

  private void empty(BiConsumer<OutputT, Instant> out) {
    if (slots > 0) {
      slots = 0;
      keyBytes = 0;
      flush(out);
    }
  }

  /** What it sends goes back to a time in its window, or to that of its first event. */
  @Override
  @SuppressWarnings("deprecation")
  public Duration getAllowedTimestampSkew() {
    return WindowPolicy.FOREVER;
  }
}
