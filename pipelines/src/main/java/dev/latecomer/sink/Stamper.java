package dev.latecomer.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.store.JobFolder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Adds to printed rows the commit that they are read at, the present time, and their windows' local
 * dates.
 */
final class Stamper {
  private static final int LAST_YEAR = 9999;

  private final ZoneId zone;
  private final String shared;

  Stamper(JobFolder folder) {
    zone = folder.zone();
    shared =
        ",\""
            + Shape.COMMIT
            + "\":"
            + folder.version()
            + ",\""
            + Shape.WRITTEN_AT
            + "\":\""
            + Instant.now().truncatedTo(ChronoUnit.MILLIS)
            + '"';
  }

  byte[] stamp(byte[] row, long windowStart) {
    return stamp(row, Instant.ofEpochMilli(windowStart));
  }

  /** A date that some table could not hold is left out, so that it never costs a row. */
  byte[] stamp(byte[] row, @Nullable Instant windowStart) {
    LocalDate date = windowStart == null ? null : LocalDate.ofInstant(windowStart, zone);
    boolean isHeld = date != null && date.getYear() >= 1 && date.getYear() <= LAST_YEAR;
    byte[] end =
        (shared + (isHeld ? ",\"" + Shape.WINDOW_DATE + "\":\"" + date + "\"}" : "}"))
            .getBytes(UTF_8);
    byte[] stamped = Arrays.copyOf(row, row.length - 1 + end.length);
    System.arraycopy(end, 0, stamped, row.length - 1, end.length);
    return stamped;
  }
}
