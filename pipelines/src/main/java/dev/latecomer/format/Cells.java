package dev.latecomer.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.DecimalColumn;
import dev.latecomer.columnar.Original;
import dev.latecomer.columnar.TextSlices;
import dev.latecomer.format.value.BadValue;
import dev.latecomer.format.value.Limits;
import dev.latecomer.format.value.NumberStyle;
import dev.latecomer.format.value.Numbers;
import dev.latecomer.format.value.Utf8View;
import dev.latecomer.problem.Words;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The wanted fields of a batch of records, found but not yet read as times, keys or numbers. */
final class Cells {
  /** Few enough for all of a batch's columns to stay in the processor's cache. */
  static final int ROWS = 512;

  private final List<String> names;
  private final NumberStyle[] styles;

  /** The fields in which a point is no decimal mark, unless the format's own grammar says so. */
  private final int[] withoutDecimalPoint;

  private final byte[][] records = new byte[ROWS][];
  private final TextSlices[] columns;
  private final @Nullable String[] faults = new String[ROWS];

  // By cell. Only the long way adds to these two.
  private final Map<Integer, String> unusable = new HashMap<>();
  private final BitSet typedNumbers = new BitSet();

  private final int[] bounds;
  private final ByteWriter copy = new ByteWriter();
  private final Utf8View view = new Utf8View();
  private int size;

  /** There is a style for each name. */
  Cells(List<String> names, List<NumberStyle> styles) {
    this.names = names;
    this.styles = styles.toArray(NumberStyle[]::new);
    this.withoutDecimalPoint =
        IntStream.range(0, names.size())
            .filter(
                field ->
                    styles.get(field) == NumberStyle.COMMA
                        || styles.get(field) == NumberStyle.UNKNOWN)
            .toArray();
    this.bounds = new int[2 * names.size()];
    this.columns = new TextSlices[names.size()];
    Arrays.setAll(columns, field -> TextSlices.ofCells(records));
  }

  int size() {
    return size;
  }

  void clear() {
    Arrays.fill(faults, 0, size, null);
    unusable.clear();
    typedNumbers.clear();
    size = 0;
  }

  int[] bounds() {
    return bounds;
  }

  /**
   * Adds the record whose fields are at {@link #bounds}, unless only its format can say what they
   * mean.
   */
  boolean addPlain(byte[] record) {
    // It may be a blank line.
    if (bounds[0] == bounds[1]) {
      return false;
    }
    for (int field : withoutDecimalPoint) {
      view.set(record, bounds[2 * field], bounds[2 * field + 1]);
      if (view.contains('.')) {
        return false;
      }
    }
    for (int field = 0; field < columns.length; field++) {
      columns[field].setBounds(size, bounds[2 * field], bounds[2 * field + 1]);
    }
    records[size++] = record;
    return true;
  }

  /** Adds any record, the long way. */
  void add(Fields fields, Original record) {
    copy.clear();
    try {
      if (record.isCut()) {
        throw new BadValue(Limits.TOO_LARGE);
      }
      fields.load(record);
    } catch (BadValue e) {
      faults[size] = e.reason();
    }
    for (int field = 0; field < columns.length; field++) {
      int start = copy.size();
      if (faults[size] == null) {
        copy(fields, field);
      }
      columns[field].setBounds(size, start, copy.size());
    }
    records[size++] = copy.toByteArray();
  }

  private void copy(Fields fields, int field) {
    try {
      CharSequence text = fields.text(field);
      typedNumbers.set(cell(size, field), fields.isTypedNumber(field));
      if (text instanceof Utf8View ascii) {
        copy.put(ascii.bytes(), ascii.from(), ascii.to());
        return;
      }
      for (int i = 0; i < text.length(); i++) {
        // JSON can spell half a character. Encoding would turn it into "?" and merge different
        // keys.
        if (Character.isSurrogate(text.charAt(i))) {
          if (!UTF_8.newEncoder().canEncode(text)) {
            throw new BadValue(names.get(field) + " holds half of a surrogate pair");
          }
          break;
        }
      }
      copy.put(text.toString().getBytes(UTF_8));
    } catch (BadValue e) {
      unusable.put(cell(size, field), e.reason());
    }
  }

  @Nullable String fault(int row) {
    return faults[row];
  }

  /** Makes a record unreadable. Its first fault is the one that is told. */
  public void fail(int row, String cause) {
    faults[row] = faults[row] == null ? cause : faults[row];
  }

  /** A field's texts. Those of these rows that have none that can be used fail. */
  public TextSlices texts(int field, int[] rows) {
    for (int i = 0; !unusable.isEmpty() && i < rows.length; i++) {
      String cause = unusable.get(cell(rows[i], field));
      if (cause != null) {
        fail(rows[i], cause);
      }
    }
    return columns[field];
  }

  /** Reads a field of these rows as numbers, each of which goes to its row plus the offset. */
  public void numbers(int field, int[] rows, DecimalColumn into, int offset) {
    TextSlices texts = texts(field, rows);
    NumberStyle style = styles[field];
    boolean mayBeTyped = !typedNumbers.isEmpty();
    for (int row : rows) {
      NumberStyle own =
          mayBeTyped && typedNumbers.get(cell(row, field)) ? NumberStyle.POINT : style;
      view.set(texts.buffer(row), texts.start(row), texts.end(row));
      if (!Numbers.setIfPlain(view, own, into, offset + row)) {
        number(texts.get(row), names.get(field), own, row, into, offset);
      }
    }
  }

  private void number(
      String text, String name, NumberStyle style, int row, DecimalColumn into, int offset) {
    try {
      Numbers.parse(text, style, into, offset + row);
    } catch (BadValue e) {
      into.set(offset + row, null);
      fail(row, Words.quote(text) + " in " + name + " " + e.reason());
    }
  }

  private int cell(int row, int field) {
    return row * columns.length + field;
  }
}
