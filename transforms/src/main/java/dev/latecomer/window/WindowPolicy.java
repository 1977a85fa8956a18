package dev.latecomer.window;

import dev.latecomer.time.TimeRules;
import dev.latecomer.time.Verdict;
import java.io.Serializable;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.windowing.AfterPane;
import org.apache.beam.sdk.transforms.windowing.AfterProcessingTime;
import org.apache.beam.sdk.transforms.windowing.AfterWatermark;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.Never;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.transforms.windowing.Trigger;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Windows, how long each accepts late events, and when provisional results fire. Immutable.
 *
 * <p>Limits: the windows are intervals; the only merging ones are Beam's {@code Sessions} and
 * {@link LimitedSessions}; and an event may be in at most {@value #MAX_WINDOWS_PER_EVENT} sliding
 * windows.
 */
public final class WindowPolicy implements Serializable {
  /** The largest ratio of a sliding window's size to its slide. Work and audit grow with it. */
  public static final int MAX_WINDOWS_PER_EVENT = 1000;

  /** An allowed lateness under which no window expires before a bounded input ends. */
  public static final Duration FOREVER =
      Duration.millis(TimeRules.END_OF_TIME - TimeRules.START_OF_TIME);

  private static final long serialVersionUID = 1;

  private final WindowFn<?, IntervalWindow> windowFn;
  private final Duration allowedLateness;
  private final @Nullable Duration earlyEvery;
  private final @Nullable Duration lateEvery;
  private final boolean finalOnly;
  private final Duration runnerSlack;

  // Read for every event.
  private final boolean isSessions;
  private final long latenessMillis;

  private WindowPolicy(
      WindowFn<?, IntervalWindow> windowFn,
      Duration allowedLateness,
      @Nullable Duration earlyEvery,
      @Nullable Duration lateEvery,
      boolean finalOnly,
      Duration runnerSlack) {
    if (finalOnly && (earlyEvery != null || lateEvery != null)) {
      throw new IllegalArgumentException(
          "withEarlyEvery and withLateEvery pace provisional results, and withFinalOnly has none;"
              + " remove one or the other");
    }
    this.windowFn = windowFn;
    this.allowedLateness = allowedLateness;
    this.earlyEvery = earlyEvery;
    this.lateEvery = lateEvery;
    this.finalOnly = finalOnly;
    this.runnerSlack = runnerSlack;
    this.isSessions = !windowFn.isNonMerging();
    this.latenessMillis = allowedLateness.getMillis();
  }

  /** Fires when a window closes, at once for each correction, and a last time when it expires. */
  public static WindowPolicy of(WindowFn<?, IntervalWindow> windowFn, Duration allowedLateness) {
    if (!windowFn.isNonMerging()
        && !(windowFn instanceof Sessions || windowFn instanceof LimitedSessions)) {
      throw new IllegalArgumentException(
          windowFn.getClass().getName()
              + " merges windows by its own rule, so a late event could reopen an expired one; use"
              + " Sessions or LimitedSessions");
    }
    if (windowFn instanceof SlidingWindows sliding) {
      long size = sliding.getSize().getMillis();
      long slide = sliding.getPeriod().getMillis();
      if (slide > size) {
        throw new IllegalArgumentException(
            "the slide is longer than the window, so events between windows would be in none;"
                + " shorten the slide");
      }
      if ((size - 1) / slide >= MAX_WINDOWS_PER_EVENT) {
        throw new IllegalArgumentException(
            "each event would be in "
                + ((size - 1) / slide + 1)
                + " windows, and the limit is "
                + MAX_WINDOWS_PER_EVENT
                + "; lengthen the slide");
      }
    }
    return new WindowPolicy(
        windowFn, capped("allowedLateness", allowedLateness), null, null, false, Duration.ZERO);
  }

  /**
   * Also fires before a window closes, this long in processing time after a pane's first element.
   */
  public WindowPolicy withEarlyEvery(Duration pace) {
    return new WindowPolicy(
        windowFn, allowedLateness, capped("earlyEvery", pace), lateEvery, finalOnly, runnerSlack);
  }

  /** Gathers corrections for this long in processing time, instead of firing for each. */
  public WindowPolicy withLateEvery(Duration pace) {
    return new WindowPolicy(
        windowFn, allowedLateness, earlyEvery, capped("lateEvery", pace), finalOnly, runnerSlack);
  }

  /** Fires once, when a window expires. It cannot go with a pace for provisional results. */
  public WindowPolicy withFinalOnly() {
    return new WindowPolicy(windowFn, allowedLateness, earlyEvery, lateEvery, true, runnerSlack);
  }

  /**
   * Keeps windows this much longer than the allowed lateness, for a runner whose watermark may
   * overtake a late element between two steps. It changes no verdict, and delays the final result.
   */
  public WindowPolicy withRunnerSlack(Duration slack) {
    return new WindowPolicy(
        windowFn, allowedLateness, earlyEvery, lateEvery, finalOnly, capped("runnerSlack", slack));
  }

  public WindowFn<?, IntervalWindow> windowFn() {
    return windowFn;
  }

  public Duration allowedLateness() {
    return allowedLateness;
  }

  public Duration runnerSlack() {
    return runnerSlack;
  }

  public boolean isSessions() {
    return isSessions;
  }

  /** Whether results fire before a window closes. */
  public boolean firesEarly() {
    return earlyEvery != null;
  }

  public boolean isFinalOnly() {
    return finalOnly;
  }

  /** When an event's window closes. A session has no end yet, so the event's own time stands in. */
  public long closesAt(IntervalWindow window, long eventMillis) {
    return isSessions() ? eventMillis + 1 : window.end().getMillis();
  }

  /** Where the session of one event ends, if no other joins it. Only for a policy of sessions. */
  public long sessionEnd(long eventMillis) {
    return windowFn instanceof LimitedSessions limited
        ? limited.endOf(eventMillis)
        : eventMillis + ((Sessions) windowFn).getGapDuration().getMillis();
  }

  /** Judges an event for one of its windows. */
  public Verdict judge(IntervalWindow window, long eventMillis, long watermark) {
    return TimeRules.judge(watermark, closesAt(window, eventMillis), latenessMillis);
  }

  /** The watermark at which the window's result is final. */
  public long finalAt(IntervalWindow window) {
    return TimeRules.expiry(window.end().getMillis(), allowedLateness.getMillis());
  }

  /** A new assigner, for use on one thread. */
  public WindowAssigner newAssigner() {
    return WindowAssigner.of(windowFn);
  }

  /** Beam's windowing under this policy, for elements that already know their window. */
  public <T> Window<T> into(SerializableFunction<T, IntervalWindow> windowOf) {
    return Window.<T>into(
            isSessions()
                ? new AssignedSessions<T>(windowOf)
                : new AssignedWindows<T>(windowFn, windowOf))
        .triggering(trigger())
        // Without FIRE_ALWAYS a window whose last event was already reported gets no last pane.
        .withAllowedLateness(allowedLateness.plus(runnerSlack), Window.ClosingBehavior.FIRE_ALWAYS)
        .accumulatingFiredPanes();
  }

  private Trigger trigger() {
    if (finalOnly) {
      return Never.ever();
    }
    AfterWatermark.AfterWatermarkEarlyAndLate trigger =
        AfterWatermark.pastEndOfWindow()
            .withLateFirings(
                lateEvery == null ? AfterPane.elementCountAtLeast(1) : after(lateEvery));
    return earlyEvery == null ? trigger : trigger.withEarlyFirings(after(earlyEvery));
  }

  private static Trigger.OnceTrigger after(Duration pace) {
    return AfterProcessingTime.pastFirstElementInPane().plusDelayOf(pace);
  }

  private static Duration capped(String name, Duration duration) {
    if (duration.getMillis() < 0) {
      throw new IllegalArgumentException(name + " is negative: " + duration);
    }
    return duration.isLongerThan(FOREVER) ? FOREVER : duration;
  }
}
