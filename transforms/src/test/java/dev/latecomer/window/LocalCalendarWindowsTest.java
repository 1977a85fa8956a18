package dev.latecomer.window;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import java.time.ZoneId;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.joda.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocalCalendarWindowsTest {
  @ParameterizedTest
  @CsvSource({
    "day, Europe/Oslo, 2024-03-31T12:00:00Z, 2024-03-30T23:00:00Z, 2024-03-31T22:00:00Z",
    "day, America/Sao_Paulo, 2018-11-04T12:00:00Z, 2018-11-04T03:00:00Z, 2018-11-05T02:00:00Z",
    "day, America/St_Johns, 2006-10-29T02:45:00Z, 2006-10-29T02:30:00Z, 2006-10-30T03:30:00Z",
    "day, Pacific/Apia, 2011-12-30T09:00:00Z, 2011-12-29T10:00:00Z, 2011-12-30T10:00:00Z",
    "week, Europe/Oslo, 2024-10-27T12:00:00Z, 2024-10-20T22:00:00Z, 2024-10-27T23:00:00Z",
    "week, UTC, 1969-12-31T00:00:00Z, 1969-12-29T00:00:00Z, 1970-01-05T00:00:00Z",
    "quarter, Asia/Kolkata, 2024-02-29T00:00:00Z, 2023-12-31T18:30:00Z, 2024-03-31T18:30:00Z"
  })
  void followsTheLocalCalendar(String unit, ZoneId zone, String time, String start, String end) {
    var windows =
        unit.equals("day")
            ? LocalCalendarWindows.days(1, zone)
            : unit.equals("week")
                ? LocalCalendarWindows.weeks(1, zone)
                : LocalCalendarWindows.months(3, zone);
    assertThat(
        windows.assignWindow(Instant.parse(time)),
        is(new IntervalWindow(Instant.parse(start), Instant.parse(end))));
  }
}
