package dev.latecomer.format.value;

import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;

/**
 * Places a written date and time on the time line.
 *
 * @param zone for a time that names none
 * @param takesLastMoment whether a bare date or hour stands for its last millisecond, not its first
 */
record LocalTimes(ZoneId zone, boolean takesLastMoment) {
  /** The span is how much time the text covers: a day, an hour, or a millisecond. */
  long toMillis(LocalDateTime local, ZoneId in, ChronoUnit span) {
    ZonedDateTime start = local.atZone(in);
    if (!takesLastMoment || span == ChronoUnit.MILLIS) {
      return start.toInstant().toEpochMilli();
    }
    return local.plus(1, span).atZone(in).toInstant().toEpochMilli() - 1;
  }
}
