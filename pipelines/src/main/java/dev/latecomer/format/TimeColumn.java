package dev.latecomer.format;

import dev.latecomer.columnar.TextSlices;
import dev.latecomer.config.JobOption;
import dev.latecomer.format.value.BadValue;
import dev.latecomer.format.value.TimeFormat;
import dev.latecomer.format.value.TimeParser;
import dev.latecomer.format.value.Utf8View;
import dev.latecomer.problem.Words;
import java.time.ZoneId;

/** Reads one field of a batch as times. Not thread-safe. */
final class TimeColumn {
  private final String name;
  private final TimeParser parser;
  private final String fix;
  private final Utf8View view = new Utf8View();

  private TimeColumn(String name, TimeFormat format, TimeParser parser, JobOption option) {
    this.name = name;
    this.parser = parser;
    this.fix = (format.isGuessed() ? " (the format was guessed); set " : "; see ") + option.flag();
  }

  static TimeColumn ofEvents(String name, TimeFormat format, ZoneId zone) {
    return new TimeColumn(name, format, format.parser(zone), JobOption.TIME_FORMAT);
  }

  static TimeColumn ofArrivals(String name, TimeFormat format, ZoneId zone) {
    return new TimeColumn(name, format, format.arrivalParser(zone), JobOption.ARRIVAL_FORMAT);
  }

  static CharSequence stripped(CharSequence text) {
    return !text.isEmpty() && (text.charAt(0) <= ' ' || text.charAt(text.length() - 1) <= ' ')
        ? text.toString().strip()
        : text;
  }

  void read(TextSlices texts, int[] rows, long[] into, Cells cells) {
    for (int row : rows) {
      view.set(texts.buffer(row), texts.start(row), texts.end(row));
      if (view.isEmpty()) {
        cells.fail(row, "it has no time in " + name);
        continue;
      }
      try {
        into[row] = parser.parse(view);
      } catch (BadValue maybePaddedOrBeyondAscii) {
        into[row] = readDecoded(view.toString(), row, cells);
      }
    }
  }

  private long readDecoded(String text, int row, Cells cells) {
    try {
      return parser.parse(stripped(text));
    } catch (BadValue e) {
      cells.fail(
          row,
          Words.quote(text) + " in " + name + " " + e.reason() + (e.blamesFormat() ? fix : ""));
      return 0;
    }
  }
}
