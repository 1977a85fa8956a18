package dev.latecomer.window;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.PartitioningWindowFn;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.joda.time.Instant;

/**
 * Days, weeks from Monday, or months in a time zone. Each starts at the first instant of a local
 * date, so a day with a clock change is 23 or 25 hours long, even where midnight is skipped.
 * Windows of several units are counted from January 1970.
 */
public final class LocalCalendarWindows extends PartitioningWindowFn<Object, IntervalWindow> {
  private static final long serialVersionUID = 1;

  private final int count;
  private final ChronoUnit unit;
  private final ZoneId zone;
  private final long offsetMillis;

  private LocalCalendarWindows(int count, ChronoUnit unit, ZoneId zone, long offsetMillis) {
    if (count < 1) {
      throw new IllegalArgumentException("a calendar window needs at least one of its " + unit);
    }
    this.count = count;
    this.unit = unit;
    this.zone = zone;
    this.offsetMillis = offsetMillis;
  }

  public static LocalCalendarWindows days(int count, ZoneId zone) {
    return new LocalCalendarWindows(count, ChronoUnit.DAYS, zone, 0);
  }

  public static LocalCalendarWindows weeks(int count, ZoneId zone) {
    return new LocalCalendarWindows(count, ChronoUnit.WEEKS, zone, 0);
  }

  public static LocalCalendarWindows months(int count, ZoneId zone) {
    return new LocalCalendarWindows(count, ChronoUnit.MONTHS, zone, 0);
  }

  /**
   * Moves each boundary later on the wall clock, so that 4 hours is 04:00 on every day. A time that
   * a clock change skips is passed at the change, and one that it repeats the first time.
   */
  public LocalCalendarWindows withOffset(org.joda.time.Duration offset) {
    return new LocalCalendarWindows(count, unit, zone, offset.getMillis());
  }

  @Override
  public IntervalWindow assignWindow(Instant timestamp) {
    LocalDate date =
        java.time.Instant.ofEpochMilli(timestamp.getMillis())
            .atZone(zone)
            .toLocalDateTime()
            .minus(offsetMillis, ChronoUnit.MILLIS)
            .toLocalDate();
    LocalDate start =
        switch (unit) {
          case MONTHS ->
              date.withDayOfMonth(1)
                  .minusMonths(
                      Math.floorMod(
                          (date.getYear() - 1970) * 12 + date.getMonthValue() - 1, count));
          // 1 January 1970 was a Thursday, three days after a Monday.
          case WEEKS -> date.minusDays(Math.floorMod(date.toEpochDay() + 3, 7L * count));
          default -> date.minusDays(Math.floorMod(date.toEpochDay(), count));
        };
    // Where clocks go back across midnight, the old date returns after the new one has begun.
    if (!timestamp.isBefore(firstInstant(start.plus(count, unit)))) {
      start = start.plus(count, unit);
    }
    return new IntervalWindow(firstInstant(start), firstInstant(start.plus(count, unit)));
  }

  private Instant firstInstant(LocalDate date) {
    LocalDateTime local = date.atStartOfDay().plus(offsetMillis, ChronoUnit.MILLIS);
    ZoneOffsetTransition change = zone.getRules().getTransition(local);
    return Instant.ofEpochMilli(
        (change != null && change.isGap() ? change.getInstant() : local.atZone(zone).toInstant())
            .toEpochMilli());
  }

  @Override
  @SuppressWarnings("deprecation") // Beam still requires it.
  public boolean isCompatible(WindowFn<?, ?> other) {
    return other instanceof LocalCalendarWindows that
        && count == that.count
        && unit == that.unit
        && offsetMillis == that.offsetMillis
        && zone.equals(that.zone);
  }

  @Override
  public Coder<IntervalWindow> windowCoder() {
    return IntervalWindow.getCoder();
  }
}
