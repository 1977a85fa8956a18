package dev.latecomer.lookup;

import dev.latecomer.time.TimeRules;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * For how long a row holds at most.
 *
 * @param longest in milliseconds
 * @param period if it is whole days or months, which go by the zone's calendar
 */
public record Validity(long longest, @Nullable Period period, ZoneId zone) implements Serializable {

  public static final Validity FOR_EVER = of(Long.MAX_VALUE);

  private static final int LONGEST_MONTH = 31;

  public static Validity of(long millis) {
    return new Validity(millis, null, ZoneOffset.UTC);
  }

  /** It allows a day for changes of the clock. */
  public static Validity of(Period period, ZoneId zone) {
    long days = period.toTotalMonths() * LONGEST_MONTH + period.get(ChronoUnit.DAYS) + 1;
    return new Validity(Duration.ofDays(days).toMillis(), period, zone);
  }

  /** When a row of this time holds no longer, if no other follows it. */
  public long expiry(long time) {
    if (TimeRules.END_OF_TIME - time <= longest) {
      return TimeRules.END_OF_TIME;
    }
    return period == null
        ? time + longest
        : Instant.ofEpochMilli(time).atZone(zone).plus(period).toInstant().toEpochMilli();
  }
}
