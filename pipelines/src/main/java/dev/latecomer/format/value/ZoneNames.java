package dev.latecomer.format.value;

import dev.latecomer.problem.Words;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import java.util.stream.IntStream;

/**
 * Gives a zone's abbreviation its own offset. {@code java.time} would pick a region for it, which
 * guesses at IST and cannot tell EST from EDT in the hour that a clock change repeats.
 */
final class ZoneNames {
  /** The names that have one meaning, and RFC 2822's for North America. */
  private static final Map<String, ZoneOffset> KNOWN =
      table(
          "Z UT UTC GMT WET=+00:00, WEST CET MET MEZ WAT=+01:00, CEST MEST MESZ EET CAT"
              + " SAST=+02:00, EEST EAT TRT IDT=+03:00, PKT=+05:00, NPT=+05:45, WIB ICT=+07:00, HKT"
              + " SGT PHT MYT AWST WITA=+08:00, JST KST WIT=+09:00, ACST=+09:30, AEST CHST=+10:00,"
              + " ACDT=+10:30, AEDT=+11:00, NZST=+12:00, NZDT=+13:00, BRST=-02:00, NDT=-02:30, BRT"
              + " ART=-03:00, NST=-03:30, EDT=-04:00, EST CDT=-05:00, CST MDT=-06:00, MST"
              + " PDT=-07:00, PST AKDT=-08:00, AKST HDT=-09:00, HST=-10:00");

  /** Names that the time zone database gives these zones, and that not every Java does. */
  private static final Map<String, String> ALSO_STANDARD =
      Map.of("Asia/Manila", "PST", "Asia/Dhaka", "BST");

  /** Java knows a zone's latest names only, which go with its latest offset. */
  private static final Instant AFTER_ALL_CHANGES = Instant.parse("2200-01-01T00:00:00Z");

  private final ZoneId zone;
  private final Set<String> standard = new HashSet<>();
  private final Set<String> daylight = new HashSet<>();

  ZoneNames(ZoneId zone) {
    this.zone = zone;
  }

  private static Map<String, ZoneOffset> table(String groups) {
    Map<String, ZoneOffset> table = new HashMap<>();
    for (String group : groups.split(", ", -1)) {
      int equals = group.indexOf('=');
      for (String name : group.substring(0, equals).split(" ", -1)) {
        table.put(name, ZoneOffset.of(group.substring(equals + 1)));
      }
    }
    return Map.copyOf(table);
  }

  /** What an abbreviation, or a region such as Europe/Oslo, means beside this local time. */
  ZoneId resolve(String written, LocalDateTime local) throws BadValue {
    if (written.contains("/")) {
      return region(written);
    }
    String name = written.toUpperCase(Locale.ROOT);
    Instant moment = local.atZone(zone).toInstant();
    // Moscow kept its name when it moved its clocks, in 2011 and in 2014.
    ZoneOffset known =
        name.equals("MSK")
            ? ZoneId.of("Europe/Moscow").getRules().getStandardOffset(moment)
            : KNOWN.get(name);
    Optional<Duration> savings = ownSavings(name, moment);
    if (savings.isPresent() && !ownOffset(AFTER_ALL_CHANGES, savings.get()).equals(known)) {
      return ownOffset(moment, savings.get());
    }
    if (known == null) {
      throw BadValue.inAnyFormat(
          "has the zone name "
              + Words.quote(written)
              + ", which has no single meaning and is not a name of "
              + (zone.equals(ZoneOffset.UTC) ? "UTC" : zone.getId())
              + "; set --timeZone to the region that uses it, such as Asia/Kolkata for IST");
    }
    return known;
  }

  static ZoneId region(String written) throws BadValue {
    try {
      return ZoneId.of(written);
    } catch (DateTimeException e) {
      throw BadValue.inAnyFormat(
          "names the zone " + Words.quote(written) + ", which is not a known --timeZone");
    }
  }

  private ZoneOffset ownOffset(Instant moment, Duration savings) {
    return ZoneOffset.ofTotalSeconds(
        zone.getRules().getStandardOffset(moment).getTotalSeconds() + (int) savings.toSeconds());
  }

  /** How far ahead of standard time the name is, if it is one of the zone's own. */
  private Optional<Duration> ownSavings(String name, Instant moment) {
    if (standard.isEmpty()) {
      loadOwnNames();
    }
    if (standard.contains(name)) {
      return Optional.of(Duration.ZERO);
    }
    // Java names a summer time even for zones that keep none: CDT in Shanghai means Chicago's.
    ZoneRules rules = zone.getRules();
    return daylight.contains(name)
        ? IntStream.of(0, -90, 90, -180, 180)
            .mapToObj(days -> rules.getDaylightSavings(moment.plus(Duration.ofDays(days))))
            .filter(savings -> !savings.isZero())
            .findFirst()
        : Optional.empty();
  }

  /** Locale data is slow to load, and most inputs name no zone. */
  private void loadOwnNames() {
    TimeZone named = TimeZone.getTimeZone(zone);
    for (int style : List.of(TimeZone.SHORT, TimeZone.LONG)) {
      standard.add(named.getDisplayName(false, style, Locale.US).toUpperCase(Locale.ROOT));
      daylight.add(named.getDisplayName(true, style, Locale.US).toUpperCase(Locale.ROOT));
    }
    Optional.ofNullable(ALSO_STANDARD.get(zone.getId())).ifPresent(standard::add);
  }
}
