package dev.latecomer.report;

import dev.latecomer.row.Cause;
import dev.latecomer.row.KeptEvent;
import dev.latecomer.store.result.Causes;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Writes amounts, and times in a job's zone, for people. */
record Typeset(ZoneId zone) {
  /** With its thousands grouped, and at least this many places. */
  static String amount(BigDecimal amount, int places) {
    return String.format(
        Locale.ROOT, "%,." + Math.max(0, Math.max(places, amount.scale())) + "f", amount);
  }

  static String signed(BigDecimal amount, int places) {
    return (amount.signum() > 0 ? "+" : "") + amount(amount, places);
  }

  static String cause(Cause cause) {
    return switch (cause) {
      case LATE -> "Late records";
      case AMENDED -> "Amendments";
      case WITHDRAWN -> "Withdrawals";
      case LOOKUP -> "Lookup changes";
      case REREAD -> "Input read again";
      case MANUAL -> "Manual repairs";
    };
  }

  /** Where it is, and its id. */
  static String record(KeptEvent record) {
    return record.event().lane()
        + ":"
        + record.event().position()
        + (record.id().isEmpty() ? "" : " (" + record.id() + ")");
  }

  /** The table's row that it was joined with or lacks, to follow other words. */
  static String lookup(KeptEvent record) {
    String row = Causes.lookupOf(record);
    return row == null ? "" : ": " + row;
  }

  /** No finer than it needs to be. */
  String time(long millis) {
    LocalDateTime local = Instant.ofEpochMilli(millis).atZone(zone).toLocalDateTime();
    return local.toLocalTime().equals(LocalTime.MIDNIGHT)
        ? local.toLocalDate().toString()
        : local.toString().replace('T', ' ');
  }

  String moment(long millis) {
    return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT)
        .format(Instant.ofEpochMilli(millis).atZone(zone));
  }

  /**
   * A calendar month or day by its name, whole days by the first and the last, and any other
   * stretch by its ends.
   */
  String period(long start, long end) {
    LocalDateTime from = Instant.ofEpochMilli(start).atZone(zone).toLocalDateTime();
    LocalDateTime to = Instant.ofEpochMilli(end).atZone(zone).toLocalDateTime();
    if (from.getDayOfMonth() == 1
        && from.toLocalTime().equals(LocalTime.MIDNIGHT)
        && to.equals(from.plusMonths(1))) {
      return DateTimeFormatter.ofPattern("MMMM uuuu", Locale.ENGLISH).format(from);
    } else if (from.toLocalTime().equals(LocalTime.MIDNIGHT) && to.equals(from.plusDays(1))) {
      return time(start);
    } else if (from.toLocalTime().equals(LocalTime.MIDNIGHT)
        && to.toLocalTime().equals(LocalTime.MIDNIGHT)) {
      return time(start) + " through " + to.toLocalDate().minusDays(1);
    }
    return from.toLocalDate().equals(to.toLocalDate())
        ? from.toString().replace('T', ' ') + " to " + to.toLocalTime()
        : time(start) + " to " + time(end);
  }
}
