package dev.latecomer.report;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.TreeMap;

/**
 * Each period's figures, over all keys. Periods lengthen as needed so that there are never many.
 */
final class Periods {
  private static final int MOST = 40;
  private static final List<ChronoUnit> UNITS =
      List.of(
          ChronoUnit.MILLIS,
          ChronoUnit.MINUTES,
          ChronoUnit.HOURS,
          ChronoUnit.DAYS,
          ChronoUnit.MONTHS,
          ChronoUnit.YEARS,
          ChronoUnit.MILLENNIA);

  private final ZoneId zone;
  private final boolean overlap;
  private TreeMap<Long, Figures> byStart = new TreeMap<>();
  private int unit;

  /** Windows that overlap cannot be added up, so of those only the latest are kept. */
  Periods(ZoneId zone, boolean overlap) {
    this.zone = zone;
    this.overlap = overlap;
  }

  void add(Figures row) {
    byStart.merge(periodOf(row.window().start()), row, Figures::plus);
    if (byStart.size() > MOST && overlap) {
      byStart.pollFirstEntry();
    } else if (byStart.size() > MOST) {
      Collection<Figures> shorter = byStart.values();
      byStart = new TreeMap<>();
      unit++;
      shorter.forEach(this::add);
    }
  }

  List<Figures> all() {
    return List.copyOf(byStart.values());
  }

  private long periodOf(long start) {
    ZonedDateTime local = Instant.ofEpochMilli(start).atZone(zone);
    ZonedDateTime first =
        switch (UNITS.get(unit)) {
          case MONTHS -> local.truncatedTo(ChronoUnit.DAYS).withDayOfMonth(1);
          case YEARS -> local.truncatedTo(ChronoUnit.DAYS).withDayOfYear(1);
          case MILLENNIA ->
              local
                  .truncatedTo(ChronoUnit.DAYS)
                  .withDayOfYear(1)
                  .withYear(local.getYear() / 1000 * 1000);
          default -> local.truncatedTo(UNITS.get(unit));
        };
    return first.toInstant().toEpochMilli();
  }
}
