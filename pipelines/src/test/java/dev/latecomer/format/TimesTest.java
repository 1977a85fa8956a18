package dev.latecomer.format;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;

import dev.latecomer.format.value.BadValue;
import dev.latecomer.format.value.TimeFormat;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimesTest extends InputTest {
  private static String csv(String... times) {
    return Stream.of(times)
        .map(time -> time + ",a,1\n")
        .collect(Collectors.joining("", "time,shop,amount\n", ""));
  }

  private static TimeFormat format(String name) {
    return new TimeFormat(name, false, true);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          UTC                 | 2024-05-06 12:00:00 CEST | 10:00
          UTC                 | 2024-05-06 12:00:00 CET  | 11:00
          UTC                 | 2024-05-06 12:00:00 EST  | 17:00
          UTC                 | 2024-05-06 12:00:00 CST  | 18:00
          Europe/Oslo         | 2024-05-06 12:00:00 UTC  | 12:00
          Europe/Oslo         | 2024-05-06 12:00:00 Asia/Tokyo | 03:00
          America/New_York    | 2024-11-03 01:30:00 EDT  | 05:30
          America/New_York    | 2024-11-03 01:30:00 EST  | 06:30
          Asia/Shanghai       | 2024-05-06 12:00:00 CST  | 04:00
          Asia/Shanghai       | 2024-05-06 12:00:00 CDT  | 17:00
          Asia/Manila         | 2024-05-06 12:00:00 PST  | 04:00
          America/Havana      | 2024-05-06 12:00:00 CDT  | 16:00
          America/Chihuahua   | 2021-01-06 12:00:00 CST  | 18:00
          Asia/Kolkata        | 2024-05-06 12:00:00 IST  | 06:30
          Asia/Jerusalem      | 2024-01-06 12:00:00 IST  | 10:00
          Europe/Dublin       | 2024-05-06 12:00:00 IST  | 11:00
          Europe/London       | 2024-01-06 12:00:00 BST  | 11:00
          Europe/London       | 2024-05-06 12:00:00 GMT  | 12:00
          Europe/Moscow       | 2012-05-06 12:00:00 MSK  | 08:00
          """)
  void zoneNameGivesItsOwnOffset(ZoneId zone, String text, String utc) throws BadValue {
    long expected = Instant.parse(text.substring(0, 10) + "T" + utc + ":00Z").toEpochMilli();
    assertThat(format("iso").parser(zone).parse(text), is(expected));
    assertThat(format("yyyy-MM-dd HH:mm:ss z").parser(zone).parse(text), is(expected));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          iso                    | 2024-05-06 12:00:00 +0200 CEST
          iso                    | 2024-05-06 12:00:00.000 +0200 CEST m=+0.000102
          iso                    | 2024-05-06 15:30:00 +0530 IST
          iso                    | 2024-05-06 18:00:00 +0800 CST
          iso                    | 2024-05-06 18:00:00 CST +08:00
          iso                    | 2024-05-06 14:00:00 +0400 +04
          iso                    | 2024-05-06 06:00:00 AMT -0400
          iso                    | 2024-05-06T12:00:00[Europe/Oslo]
          iso                    | 2024-05-06 6:00 AM (EDT)
          monthName              | Mon May  6 12:00:00 CEST 2024
          monthName              | Mon, 6 May 2024 03:00:00 PDT
          dayFirst               | 06.05.2024 12:00 MESZ
          yyyy-MM-dd HH:mm Z z   | 2024-05-06 15:30 +0530 IST
          yyyy-MM-dd HH:mm z     | 2024-05-06 12:00 GMT+02:00
          yyyy-MM-dd HH:mm[ z]   | 2024-05-06 10:00
          EEE MMM d HH:mm z yyyy | Mon May 6 06:00 EDT 2024
          """)
  void offsetWinsAndANameIsReadWhereverItStands(String format, String text) throws BadValue {
    assertThat(
        Instant.ofEpochMilli(format(format).parser(ZoneOffset.UTC).parse(text)).toString(),
        is("2024-05-06T10:00:00Z"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"IST", "BST", "AST", "XYZT"})
  void anyOtherNameIsUnreadableAndNamesTheTimeZone(String name) throws IOException {
    String text = "2024-05-06 12:00 " + name;
    assertThat(refusal(csv(text)), containsString("set --timeZone"));
    assertThat(
        read(csv("2024-05-06 12:00 UTC", text), "timeFormat=yyyy-MM-dd HH:mm z").get(1),
        allOf(containsString("set --timeZone"), not(containsString("--timeFormat"))));
  }

  @Test
  void twoDigitYearCouldComeFirstUnlessAValueSettlesIt() throws IOException {
    assertThat(
        refusal(csv("17/06/09")), endsWith("set --timeFormat=dayFirst or --timeFormat=yearFirst"));
    assertThat(refusal(csv("01-02-03")), containsString("the day or the month or the year first"));
    assertThat(read(csv("17/06/09", "17/06/45")).get(0), startsWith("2009-06-17"));
    assertThat(read(csv("17/06/09", "99/06/09")).get(0), startsWith("2017-06-09"));
    assertThat(read(csv("17/06/09"), "timeFormat=yearFirst").get(0), startsWith("2017-06-09"));
    assertThat(read(csv("06/17/09")).get(0), startsWith("2009-06-17"));
  }

  @Test
  void tenDigitsCouldBeAnHourUnlessAValueSettlesIt() throws IOException {
    assertThat(
        refusal(csv("2024050610", "2024050611")),
        allOf(
            startsWith("in:2: \"2024050610\""),
            endsWith("set --timeFormat=compact or --timeFormat=epochSeconds")));
    assertThat(
        read(csv("2024050610"), "timeFormat=compact").get(0), startsWith("2024-05-06T10:00"));
    assertThat(read(csv("2024050610", "2024050699")).get(0), startsWith("2034-"));
    assertThat(read(csv("1704010110")).get(0), startsWith("2023-12-31"));
    assertThat(read(csv("202405061030")).get(0), startsWith("2024-05-06T10:30"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          YYYY-MM-dd HH:mm:ss     | write yyyy-MM-dd HH:mm:ss
          YYYY-MM-DD HH:MM:SS     | write yyyy-MM-dd HH:mm:ss
          yyyy-MM-DD HH:mm:ss     | write yyyy-MM-dd HH:mm:ss
          yyyy-mm-dd HH:mm:ss     | write yyyy-MM-dd HH:mm:ss
          yyyy-mm-dd HH:MM:ss     | write yyyy-MM-dd HH:mm:ss
          yyyy-MM-dd HH:MM:ss     | write yyyy-MM-dd HH:mm:ss
          yyyy-MM-dd hh:mm:ss     | write yyyy-MM-dd HH:mm:ss
          yyyy-MM-dd HH:mm:SS     | write yyyy-MM-dd HH:mm:ss
          yyyymmddHHMMss          | write yyyyMMddHHmmss
          mm/dd/yyyy hh:mm A      | write MM/dd/yyyy hh:mm a
          MM/dd/yyyy HH:mm a      | write MM/dd/yyyy hh:mm a
          yyyy-MM-dd HH:mm:ss.sss | write yyyy-MM-dd HH:mm:ss.SSS
          yyyy-MM-ddTHH:mm:ss     | as in 'T'
          yyyy-MM-dd HH:mm:ssZ    | XXX reads +02:00 or Z
          %Y-%m-%d                | strftime
          MMM d HH:mm:ss          | it has no year
          epochSecond             | is not one of iso
          """)
  void slipInAPatternIsNamed(String pattern, String hint) {
    assertThat(refusal(csv("2024-05-06 10:05:00"), "timeFormat=" + pattern), containsString(hint));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          YYYY-'W'ww-e HH:mm       | 2024-W19-2 10:05
          yyyy-DDD HH:mm           | 2024-127 10:05
          yyyyMMddHHmm             | 202405061005
          HHmmddMMyyyy             | 100506052024
          HH:mm-dd/MM/yyyy         | 10:05-06/05/2024
          d MMMM yyyy 'Year' h:mma | 6 May 2024 Year 10:05AM
          """)
  void unusualPatternIsNoSlip(String pattern, String text) throws IOException {
    assertThat(read(csv(text), "timeFormat=" + pattern), contains("2024-05-06T10:05:00Z a 1"));
  }

  @ParameterizedTest
  @CsvSource({
    "iso,2024-05-06,2024-05-06T21:59:59.999Z",
    "iso,2024-10-27,2024-10-27T22:59:59.999Z",
    "iso,2024-05-06 00:00,2024-05-05T22:00:00Z",
    "compact,20240506,2024-05-06T21:59:59.999Z",
    "compact,2024050610,2024-05-06T08:59:59.999Z",
    "monthName,6 May 2024,2024-05-06T21:59:59.999Z",
    "dd.MM.yyyy,06.05.2024,2024-05-06T21:59:59.999Z"
  })
  void arrivalCoversTheWholeDayOrHourThatItNames(String format, String text, Instant last)
      throws BadValue {
    assertThat(
        format(format).arrivalParser(ZoneId.of("Europe/Oslo")).parse(text),
        is(last.toEpochMilli()));
  }
}
