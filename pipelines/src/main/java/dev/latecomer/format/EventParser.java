package dev.latecomer.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latecomer.config.FieldSpec;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.event.Event;
import dev.latecomer.event.Keys;
import dev.latecomer.event.Original;
import dev.latecomer.event.Reading;
import dev.latecomer.event.Unreadable;
import dev.latecomer.problem.Words;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Turns a record into an event, or says why it is not one. Not thread-safe. */
public final class EventParser {
  private final int firstKey;
  private final int firstId;
  private final int firstValue;
  private final List<String> names;
  private final ValueFormats formats;
  private final NumberStyle[] styles;
  private final TimeParser times;
  private final @Nullable TimeParser arrivals;

  public EventParser(SourceSpec source, ValueFormats formats) {
    FieldSpec spec = source.fields();
    this.firstKey = spec.firstKey();
    this.firstId = spec.firstId();
    this.firstValue = spec.firstValue();
    this.names = spec.all();
    this.formats = formats;
    this.styles = formats.numbers().toArray(NumberStyle[]::new);
    this.times = formats.time().parser(source.format().zone());
    this.arrivals =
        formats.arrival() == null ? null : formats.arrival().arrivalParser(source.format().zone());
  }

  /** The arrival field, if there is one, takes the place of the transport's arrival time. */
  public Reading parse(Fields fields, Original record, OptionalLong transportArrival) {
    if (record.isCut()) {
      return new Unreadable(record, Limits.TOO_LARGE);
    }
    try {
      fields.load(record);
      long time = time(fields, 0, times);
      OptionalLong arrival =
          arrivals == null ? transportArrival : OptionalLong.of(time(fields, 1, arrivals));
      String key = joined(fields, firstKey, firstId, false);
      String id = joined(fields, firstId, firstValue, true);
      @Nullable BigDecimal[] values = new BigDecimal[styles.length];
      for (int i = 0; i < values.length; i++) {
        values[i] = number(fields, firstValue + i, styles[i]);
      }
      return new Event(time, arrival, key, id, values, record);
    } catch (BadValue e) {
      return new Unreadable(record, e.reason());
    }
  }

  private long time(Fields fields, int field, TimeParser parser) throws BadValue {
    CharSequence text = fields.text(field);
    if (text.isEmpty()) {
      throw new BadValue("it has no time in " + names.get(field));
    }
    try {
      return parser.parse(stripped(text));
    } catch (BadValue e) {
      TimeFormat format = field == 0 ? formats.time() : requireNonNull(formats.arrival());
      String fix =
          (format.isGuessed() ? " (the format was guessed); set " : "; see ")
              + (field == 0 ? JobOption.TIME_FORMAT : JobOption.ARRIVAL_FORMAT).flag();
      throw new BadValue(
          Words.quote(text)
              + " in "
              + names.get(field)
              + " "
              + e.reason()
              + (e.blamesFormat() ? fix : ""));
    }
  }

  static CharSequence stripped(CharSequence text) {
    return !text.isEmpty() && (text.charAt(0) <= ' ' || text.charAt(text.length() - 1) <= ' ')
        ? text.toString().strip()
        : text;
  }

  private @Nullable BigDecimal number(Fields fields, int field, NumberStyle style) throws BadValue {
    CharSequence text = fields.text(field);
    try {
      return Numbers.parse(text, fields.isTypedNumber(field) ? NumberStyle.POINT : style);
    } catch (BadValue e) {
      throw new BadValue(Words.quote(text) + " in " + names.get(field) + " " + e.reason());
    }
  }

  private String joined(Fields fields, int from, int to, boolean emptyIfAllAre) throws BadValue {
    if (to - from <= 1) {
      return from == to ? "" : label(fields, from);
    }
    List<String> parts = new ArrayList<>();
    for (int field = from; field < to; field++) {
      parts.add(label(fields, field));
    }
    return emptyIfAllAre && parts.stream().allMatch(String::isEmpty) ? "" : Keys.join(parts);
  }

  private String label(Fields fields, int field) throws BadValue {
    CharSequence written = fields.text(field);
    if (written instanceof Utf8View ascii && ascii.length() <= Limits.KEY_CHARS) {
      return field < firstId ? ascii.shared() : ascii.toString();
    }
    String text = written.toString();
    if (text.length() > Limits.KEY_CHARS) {
      throw new BadValue(
          Words.quote(text)
              + " in "
              + names.get(field)
              + " is over the limit of "
              + Words.number(Limits.KEY_CHARS)
              + " characters");
    }
    for (int i = 0; i < text.length(); i++) {
      // JSON can spell half a character. Encoding would turn it into "?" and merge different keys.
      if (Character.isSurrogate(text.charAt(i)) && !UTF_8.newEncoder().canEncode(text)) {
        throw new BadValue(names.get(field) + " holds half of a surrogate pair");
      }
    }
    return text;
  }
}
