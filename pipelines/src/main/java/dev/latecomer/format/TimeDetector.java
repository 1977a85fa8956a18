package dev.latecomer.format;

import dev.latecomer.config.JobOption;
import dev.latecomer.event.Original;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the format that reads most of a field's values, and refuses to choose between equals. */
final class TimeDetector {
  /** After this many values, formats that have read none of them are no longer tried. */
  private static final int TRIAL = 200;

  private final String field;
  private final JobOption option;
  private final Map<TimeFormat, TimeParser> parsers = new LinkedHashMap<>();
  private final Map<TimeFormat, Long> read = new HashMap<>();
  private final @Nullable TimeFormat given;
  private long seen;
  private String example = "";

  /** A given format is used if it is binding, and otherwise only preferred. */
  TimeDetector(
      String field, JobOption option, @Nullable String givenName, boolean isBinding, ZoneId zone) {
    this.field = field;
    this.option = option;
    this.given = givenName != null && isBinding ? new TimeFormat(givenName, false, false) : null;
    if (givenName != null) {
      TimeFormat format = new TimeFormat(givenName, !isBinding, true);
      try {
        parsers.put(format, format.parser(zone));
      } catch (IllegalArgumentException e) {
        throw new UserError(
            option.flag()
                + "="
                + givenName
                + " is not one of "
                + String.join(", ", TimeFormat.NAMES)
                + ", nor a java.time pattern: "
                + e.getMessage(),
            e);
      }
    }
    for (String name : given == null ? TimeFormat.NAMES : List.<String>of()) {
      TimeFormat format = new TimeFormat(name, true, true);
      if (givenName == null
          || !(name.equals(TimeFormat.DAY_FIRST) || name.equals(TimeFormat.MONTH_FIRST))) {
        parsers.putIfAbsent(format, format.parser(zone));
      }
    }
  }

  void observe(CharSequence value, Original record) {
    if (value.isEmpty()) {
      return;
    }
    if (seen++ == 0) {
      example = record.place() + ": " + Words.quote(value) + " in " + field;
    }
    if (seen == TRIAL && read.values().stream().anyMatch(count -> count > TRIAL / 2)) {
      parsers.keySet().retainAll(read.keySet());
    }
    parsers.forEach(
        (format, parser) -> {
          if (reads(parser, value)) {
            read.merge(format, 1L, Long::sum);
          }
        });
  }

  /** Whether more values could still change the answer. */
  boolean isUndecided() {
    return given == null && (seen == 0 || isDayOrderAmbiguous());
  }

  TimeFormat result() {
    if (given != null) {
      return new TimeFormat(given.name(), false, count(best()) * 2 > seen);
    }
    if (seen > 0 && read.isEmpty()) {
      throw new UserError(
          example
              + " is in no time format that can be recognised; set "
              + option.flag()
              + " to epochSeconds, epochMillis or a pattern such as \"dd/MM/yyyy HH:mm\"");
    }
    if (isDayOrderAmbiguous()) {
      throw new UserError(
          example
              + " could have the day or the month first, and no other value settles it; set "
              + option.flag()
              + "=dayFirst or "
              + option.flag()
              + "=monthFirst");
    }
    return best();
  }

  private boolean isDayOrderAmbiguous() {
    return best().name().equals(TimeFormat.DAY_FIRST)
        && count(best()) == count(new TimeFormat(TimeFormat.MONTH_FIRST, true, true));
  }

  private TimeFormat best() {
    return parsers.keySet().stream()
        .reduce((first, second) -> count(second) > count(first) ? second : first)
        .orElseThrow();
  }

  private long count(TimeFormat format) {
    return read.getOrDefault(format, 0L);
  }

  static boolean reads(TimeParser parser, CharSequence value) {
    try {
      parser.parse(value);
      return true;
    } catch (BadValue e) {
      return false;
    }
  }
}
