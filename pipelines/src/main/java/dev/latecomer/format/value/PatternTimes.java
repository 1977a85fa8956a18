package dev.latecomer.format.value;

import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Times in a user's {@code java.time} pattern. */
final class PatternTimes implements TimeParser {
  /** Takes an abbreviation's place in pattern and text, as {@link ZoneNames} says what it means. */
  private static final String NAME_MARK = "\0";

  private static final Pattern WORD = Pattern.compile("(?<![A-Za-z/_])[A-Za-z]{2,5}(?![A-Za-z/_])");

  private final String misfit;
  private final DateTimeFormatter formatter;
  private final @Nullable DateTimeFormatter withMarkedName;
  private final boolean hasMinutes;
  private final LocalTimes local;
  private final ZoneNames names;

  PatternTimes(String pattern, LocalTimes local) {
    PatternLetters letters = new PatternLetters(pattern);
    this.misfit =
        "does not fit the pattern "
            + pattern
            + letters.hint().map(hint -> " (" + hint + ")").orElse("");
    this.formatter = formatter(letters.withZoneName("VV").orElse(pattern));
    this.withMarkedName = letters.withZoneName(NAME_MARK).map(PatternTimes::formatter).orElse(null);
    this.hasMinutes = letters.has("mAN");
    this.local = local;
    this.names = new ZoneNames(local.zone());
  }

  private static DateTimeFormatter formatter(String pattern) {
    // Strict, so that 30 February is an error. That needs an era to go with yyyy.
    DateTimeFormatterBuilder builder =
        new DateTimeFormatterBuilder().parseCaseInsensitive().appendPattern(pattern);
    if (pattern.contains("y")) {
      builder.parseDefaulting(ChronoField.ERA, 1);
    }
    return builder.toFormatter(Locale.ENGLISH).withResolverStyle(ResolverStyle.STRICT);
  }

  @Override
  public long parse(CharSequence value) throws BadValue {
    String text = value.toString();
    try {
      if (withMarkedName != null) {
        for (MatchResult word : WORD.matcher(text).results().toList()) {
          String marked = text.substring(0, word.start()) + NAME_MARK + text.substring(word.end());
          ParsePosition end = new ParsePosition(0);
          if (withMarkedName.parseUnresolved(marked, end) != null
              && end.getIndex() == marked.length()) {
            return toMillis(withMarkedName.parse(marked), word.group(), text);
          }
        }
      }
      return toMillis(formatter.parse(text), null, text);
    } catch (DateTimeException | ArithmeticException e) {
      throw new BadValue(misfit);
    }
  }

  private long toMillis(TemporalAccessor parsed, @Nullable String zoneName, String text)
      throws BadValue {
    LocalTime time = parsed.query(TemporalQueries.localTime());
    if (time == null
        && Stream.of(ChronoField.values())
            .anyMatch(field -> field.isTimeBased() && parsed.isSupported(field))) {
      throw new BadValue(misfit + ": it gives only a part of the time of day");
    }
    LocalDateTime written = LocalDate.from(parsed).atTime(time == null ? LocalTime.MIDNIGHT : time);
    ZoneId zone = parsed.query(TemporalQueries.offset());
    if (zone == null && zoneName != null) {
      zone = names.resolve(zoneName, written);
    } else if (zone == null) {
      zone = Objects.requireNonNullElse(parsed.query(TemporalQueries.zoneId()), local.zone());
      if (text.contains("Standard Time")) {
        // Of an hour that a clock change repeats, the second is the standard one.
        zone = written.atZone(zone).withLaterOffsetAtOverlap().getOffset();
      }
    }
    return local.toMillis(
        written,
        zone,
        time == null ? ChronoUnit.DAYS : hasMinutes ? ChronoUnit.MILLIS : ChronoUnit.HOURS);
  }
}
