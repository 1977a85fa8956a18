package dev.latecomer.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.DecimalColumn;
import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.Keys;
import dev.latecomer.columnar.Original;
import dev.latecomer.config.FieldSpec;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.format.value.BadValue;
import dev.latecomer.format.value.Limits;
import dev.latecomer.format.value.NumberStyle;
import dev.latecomer.format.value.Numbers;
import dev.latecomer.format.value.TimeFormat;
import dev.latecomer.format.value.TimeParser;
import dev.latecomer.format.value.Utf8View;
import dev.latecomer.format.value.ValueFormats;
import dev.latecomer.problem.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns a record into a row of a block: an event, or the reason why it is not one. Not thread-safe.
 */
public final class EventParser {
  private final int firstKey;
  private final int firstId;
  private final int firstValue;
  private final List<String> names;
  private final ValueFormats formats;
  private final NumberStyle[] styles;
  private final ByteWriter scratch = new ByteWriter();
  private final Utf8View joined = new Utf8View();
  private final int[] bounds;
  private final TimeParser times;
  private final @Nullable TimeParser arrivals;

  public EventParser(SourceSpec source, ValueFormats formats) {
    FieldSpec spec = source.fields();
    this.firstKey = spec.firstKey();
    this.firstId = spec.firstId();
    this.firstValue = spec.firstValue();
    this.names = spec.all();
    this.bounds = new int[2 * names.size()];
    this.formats = formats;
    this.styles = formats.numbers().toArray(NumberStyle[]::new);
    this.times = formats.time().parser(source.format().zone());
    this.arrivals =
        formats.arrival() == null ? null : formats.arrival().arrivalParser(source.format().zone());
  }

  /**
   * Adds one row to the block. The arrival field, if there is one, takes the place of the
   * transport's arrival time.
   */
  public void add(Fields fields, Original record, long transportArrival, EventBlock block) {
    String fault = tryToAdd(fields, record, transportArrival, block);
    if (fault != null) {
      block.addUnreadable(record, fault);
    }
  }

  /** Where {@link Fields#findPlain} is to put the bounds for {@link #addPlain}. */
  public int[] bounds() {
    return bounds;
  }

  /**
   * Adds an ordinary record whose fields have been found. False if it must take the long way, which
   * alone says what is wrong with one.
   */
  public boolean addPlain(Original record, long transportArrival, EventBlock block) {
    byte[] bytes = record.buffer();
    long time;
    long arrival;
    try {
      time = times.parse(plain(bytes, 0));
      arrival = arrivals == null ? transportArrival : arrivals.parse(plain(bytes, 1));
    } catch (BadValue e) {
      return false;
    }
    for (int i = 0; i < styles.length; i++) {
      if (!Numbers.setIfPlain(
          plain(bytes, firstValue + i), styles[i], block.values(i), block.size())) {
        return false;
      }
    }
    if (!joinPlain(bytes, firstKey, firstId)) {
      return false;
    }
    int keyCode = block.keys().codeOf(joined.bytes(), joined.from(), joined.to());
    if (firstId < firstValue) {
      if (!joinPlain(bytes, firstId, firstValue) || joined.length() < firstValue - firstId) {
        return false;
      }
      block.setId(joined.bytes(), joined.from(), joined.to());
    }
    block.addEvent(record, time, arrival, keyCode);
    return true;
  }

  private Utf8View plain(byte[] bytes, int field) {
    joined.set(bytes, bounds[2 * field], bounds[2 * field + 1]);
    return joined;
  }

  private boolean joinPlain(byte[] bytes, int from, int to) {
    if (to - from == 1) {
      return plain(bytes, from).length() <= Limits.KEY_CHARS;
    }
    scratch.clear();
    for (int field = from; field < to; field++) {
      if (field > from) {
        Keys.separate(scratch);
      }
      Keys.append(bytes, bounds[2 * field], bounds[2 * field + 1], to - from, scratch);
    }
    joined.set(scratch.array(), 0, scratch.size());
    return scratch.size() <= Limits.KEY_CHARS;
  }

  /** Adds the event, or else returns why the record is not one. */
  @Nullable String tryToAdd(
      Fields fields, Original record, long transportArrival, EventBlock block) {
    if (record.isCut()) {
      return Limits.TOO_LARGE;
    }
    try {
      fields.load(record);
      long time = time(fields, 0, times);
      long arrival = arrivals == null ? transportArrival : time(fields, 1, arrivals);
      Utf8View key = joined(fields, firstKey, firstId, false);
      int keyCode = block.keys().codeOf(key.bytes(), key.from(), key.to());
      if (firstId < firstValue) {
        Utf8View id = joined(fields, firstId, firstValue, true);
        block.setId(id.bytes(), id.from(), id.to());
      }
      for (int i = 0; i < styles.length; i++) {
        number(fields, firstValue + i, styles[i], block.values(i), block.size());
      }
      block.addEvent(record, time, arrival, keyCode);
      return null;
    } catch (BadValue e) {
      return e.reason();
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

  private void number(Fields fields, int field, NumberStyle style, DecimalColumn column, int row)
      throws BadValue {
    CharSequence text = fields.text(field);
    try {
      Numbers.parse(text, fields.isTypedNumber(field) ? NumberStyle.POINT : style, column, row);
    } catch (BadValue e) {
      throw new BadValue(Words.quote(text) + " in " + names.get(field) + " " + e.reason());
    }
  }

  /** The fields' texts as one, valid until the next call. */
  private Utf8View joined(Fields fields, int from, int to, boolean emptyIfAllAre) throws BadValue {
    if (to - from == 1
        && fields.text(from) instanceof Utf8View ascii
        && ascii.length() <= Limits.KEY_CHARS) {
      return ascii;
    }
    scratch.clear();
    for (int field = from; field < to; field++) {
      if (field > from) {
        Keys.separate(scratch);
      }
      CharSequence text = fields.text(field);
      if (text instanceof Utf8View ascii && ascii.length() <= Limits.KEY_CHARS) {
        Keys.append(ascii.bytes(), ascii.from(), ascii.to(), to - from, scratch);
      } else {
        byte[] utf8 = label(text.toString(), field).getBytes(UTF_8);
        Keys.append(utf8, 0, utf8.length, to - from, scratch);
      }
    }
    joined.set(
        scratch.array(), 0, emptyIfAllAre && scratch.size() < to - from ? 0 : scratch.size());
    return joined;
  }

  private String label(String text, int field) throws BadValue {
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
