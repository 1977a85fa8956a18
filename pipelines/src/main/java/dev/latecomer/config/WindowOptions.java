package dev.latecomer.config;

import dev.latecomer.problem.Problems;
import dev.latecomer.window.LimitedSessions;
import dev.latecomer.window.LocalCalendarWindows;
import dev.latecomer.window.WindowPolicy;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.transforms.windowing.WindowFn;

/** Builds the window policy from the options. */
public final class WindowOptions {
  private static final Pattern CALENDAR = Pattern.compile("([1-9]\\d{0,3})(d|w|mo)");

  private WindowOptions() {}

  /** Throws {@link UserError} with every mistake. */
  public static WindowPolicy parse(Settings settings) {
    Problems problems = new Problems();
    OptionReader options = new OptionReader(settings, problems, "");
    Optional<WindowPolicy> policy = read(options, FormatSpec.zone(options));
    problems.throwIfAny();
    return policy.orElseThrow();
  }

  static Optional<WindowPolicy> read(OptionReader options, ZoneId zone) {
    options.require(
        JobOption.ALLOWED_LATENESS,
        "how long a closed window takes corrections, such as 10m; latecomer profile measures it");
    Optional<org.joda.time.Duration> lateness =
        options.given(JobOption.ALLOWED_LATENESS, org.joda.time.Duration.class);
    Optional<WindowFn<?, IntervalWindow>> windows =
        options.has(JobOption.SESSION_GAP) ? sessions(options) : windows(options, zone);
    boolean finalOnly = options.is(JobOption.EMIT, "final");
    Optional<Duration> early = options.duration(JobOption.EARLY_EVERY);
    Duration late = options.value(JobOption.LATE_EVERY, Duration.class);
    Duration slack = options.value(JobOption.RUNNER_SLACK, Duration.class);
    if (finalOnly && (early.isPresent() || !late.isZero())) {
      options.problem(
          "--earlyEvery and --lateEvery pace provisional rows, and --emit=final has none; remove"
              + " one or the other");
      return Optional.empty();
    }
    if (windows.isEmpty()) {
      return Optional.empty();
    }
    try {
      WindowPolicy policy =
          WindowPolicy.of(windows.get(), lateness.orElse(joda(Duration.ZERO)))
              .withRunnerSlack(joda(slack));
      policy = early.isPresent() ? policy.withEarlyEvery(joda(early.get())) : policy;
      policy = late.isZero() ? policy : policy.withLateEvery(joda(late));
      return Optional.of(finalOnly ? policy.withFinalOnly() : policy);
    } catch (IllegalArgumentException e) {
      options.problem("--window and --slide do not fit: " + e.getMessage());
      return Optional.empty();
    }
  }

  static boolean isCalendar(String size) {
    return CALENDAR.matcher(size).matches();
  }

  private static Optional<WindowFn<?, IntervalWindow>> sessions(OptionReader options) {
    for (JobOption other : List.of(JobOption.WINDOW, JobOption.SLIDE, JobOption.WINDOW_OFFSET)) {
      if (options.has(other)) {
        options.problem("--sessionGap cannot go with " + other.flag() + "; remove one");
      }
    }
    return options
        .duration(JobOption.SESSION_GAP)
        .map(WindowOptions::joda)
        .flatMap(
            gap ->
                options.has(JobOption.MAX_SESSION_LENGTH)
                    ? options.<WindowFn<?, IntervalWindow>>parsed(
                        JobOption.MAX_SESSION_LENGTH,
                        text -> LimitedSessions.of(gap, joda(Durations.parse(text))))
                    : Optional.of(Sessions.withGapDuration(gap)));
  }

  private static Optional<WindowFn<?, IntervalWindow>> windows(OptionReader options, ZoneId zone) {
    options.require(JobOption.WINDOW, "a size such as 10m or 1d, unless you give --sessionGap");
    if (options.has(JobOption.MAX_SESSION_LENGTH)) {
      options.problem("--maxSessionLength needs --sessionGap");
    }
    Optional<Duration> slide = options.duration(JobOption.SLIDE);
    Duration offset = options.value(JobOption.WINDOW_OFFSET, Duration.class);
    return options.parsed(
        JobOption.WINDOW,
        text ->
            slide.isPresent()
                ? sliding(text, slide.get(), offset, zone)
                : tumbling(text, offset, zone));
  }

  /**
   * Windows that do not overlap. Throws {@link IllegalArgumentException} with the cause and the
   * fix.
   */
  public static WindowFn<?, IntervalWindow> tumbling(String size, Duration offset, ZoneId zone) {
    Matcher calendar = CALENDAR.matcher(size);
    if (!calendar.matches()) {
      Duration length = Durations.parsePositive(size);
      requireShorter(offset, length, "window");
      return FixedWindows.of(joda(length)).withOffset(joda(offset));
    }
    int count = Integer.parseInt(calendar.group(1));
    int days =
        switch (calendar.group(2)) {
          case "d" -> 1;
          case "w" -> 7;
          default -> 28;
        };
    requireShorter(offset, Duration.ofDays((long) count * days), "window");
    LocalCalendarWindows windows =
        switch (days) {
          case 1 -> LocalCalendarWindows.days(count, zone);
          case 7 -> LocalCalendarWindows.weeks(count, zone);
          default -> LocalCalendarWindows.months(count, zone);
        };
    return windows.withOffset(joda(offset));
  }

  private static WindowFn<?, IntervalWindow> sliding(
      String size, Duration slide, Duration offset, ZoneId zone) {
    Matcher calendar = CALENDAR.matcher(size);
    // In UTC a day is always 24 hours, so nothing is lost by sliding over it.
    if (calendar.matches()
        && (calendar.group(2).equals("mo") || !zone.normalized().equals(ZoneOffset.UTC))) {
      throw new IllegalArgumentException(
          "a calendar window cannot slide; give a fixed size such as 24h");
    }
    requireShorter(offset, slide, "slide");
    return SlidingWindows.of(joda(Durations.parsePositive(size)))
        .every(joda(slide))
        .withOffset(joda(offset));
  }

  private static void requireShorter(Duration offset, Duration step, String name) {
    if (offset.compareTo(step) >= 0) {
      throw new IllegalArgumentException(
          "--windowOffset must be shorter than the "
              + name
              + ", so under "
              + Durations.format(step.toMillis()));
    }
  }

  static org.joda.time.Duration parseLateness(String text) {
    return text.equals("forever") ? WindowPolicy.FOREVER : joda(Durations.parse(text));
  }

  private static org.joda.time.Duration joda(Duration duration) {
    return org.joda.time.Duration.millis(duration.toMillis());
  }

  /** Whether an event is in several windows, so that their rows cannot be added up. */
  public static boolean overlap(WindowPolicy policy) {
    return policy.windowFn() instanceof SlidingWindows sliding
        && !sliding.getSize().equals(sliding.getPeriod());
  }
}
