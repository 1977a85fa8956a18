package dev.latecomer.combine;

import dev.latecomer.time.TimeRules;
import dev.latecomer.window.WindowPolicy;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.joda.time.Instant;

/**
 * The times that this package's event-time timers are set for. A timer fires once the watermark is
 * past its time.
 */
final class Timers {
  static final long LATEST = GlobalWindow.INSTANCE.maxTimestamp().getMillis();

  private Timers() {}

  /** Fires when nothing more can come for a window with this end. */
  static long atExpiry(WindowPolicy policy, long windowEnd) {
    return Math.min(
        TimeRules.plus(
                TimeRules.expiry(windowEnd, policy.allowedLateness().getMillis()),
                policy.runnerSlack().getMillis())
            - 1,
        LATEST);
  }

  /** Sets a timer that only clears state, and so holds no watermark back. */
  static void cleanUpAt(Timer timer, long time) {
    timer.withNoOutputTimestamp().set(Instant.ofEpochMilli(time));
  }
}
