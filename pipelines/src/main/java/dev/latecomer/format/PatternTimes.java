package dev.latecomer.format;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;

/** Times in a user's {@code java.time} pattern. A bare date is local midnight. */
final class PatternTimes implements TimeParser {
  private final String pattern;
  private final DateTimeFormatter formatter;
  private final ZoneId zone;

  PatternTimes(String pattern, ZoneId zone) {
    this.pattern = pattern;
    // Strict, so that 30 February is an error. That needs an era to go with yyyy.
    DateTimeFormatterBuilder builder =
        new DateTimeFormatterBuilder().parseCaseInsensitive().appendPattern(pattern);
    if (pattern.contains("y")) {
      builder.parseDefaulting(ChronoField.ERA, 1);
    }
    this.formatter = builder.toFormatter(Locale.ENGLISH).withResolverStyle(ResolverStyle.STRICT);
    this.zone = zone;
  }

  @Override
  public long parse(CharSequence text) throws BadValue {
    try {
      TemporalAccessor parsed = formatter.parse(text.toString());
      if (parsed.isSupported(ChronoField.INSTANT_SECONDS)) {
        return Instant.from(parsed).toEpochMilli();
      }
      LocalTime time = parsed.query(TemporalQueries.localTime());
      if (time == null
          && (parsed.isSupported(ChronoField.HOUR_OF_AMPM)
              || parsed.isSupported(ChronoField.MINUTE_OF_HOUR))) {
        throw new BadValue(
            "has no clear hour in the pattern " + pattern + "; use HH, or hh with a");
      }
      ZoneId own = parsed.query(TemporalQueries.zone());
      return LocalDate.from(parsed)
          .atTime(time == null ? LocalTime.MIDNIGHT : time)
          .atZone(own == null ? zone : own)
          .toInstant()
          .toEpochMilli();
    } catch (DateTimeException | ArithmeticException e) {
      throw new BadValue("does not fit the pattern " + pattern);
    }
  }
}
