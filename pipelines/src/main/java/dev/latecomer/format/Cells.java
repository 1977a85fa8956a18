package dev.latecomer.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.DecimalColumn;
import dev.latecomer.columnar.Original;
import dev.latecomer.columnar.TextSlices;
import dev.latecomer.config.FieldSpec;
import dev.latecomer.expression.Batch;
import dev.latecomer.expression.Term;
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
final class Cells implements Batch {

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

  /** There is a style for each of the numeric fields. */
  Cells(FieldSpec fields, List<NumberStyle> numbers) {
    List<NumberStyle> styles =
        fields.all().stream()
            .map(fields.numeric()::indexOf)
            .map(index -> index < 0 ? NumberStyle.LIKELY_POINT : numbers.get(index))
            .toList();
    this.names = fields.all();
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

  @Override
  public int indexOf(String field) {
    return names.indexOf(field);
  }

  @Override
  public void fail(int row, String cause) {
    faults[row] = faults[row] == null ? cause : faults[row];
  }

  /** A field's texts. Those of these rows that have none that can be used fail. */
  @Override
  public TextSlices texts(int field, int[] rows) {
    for (int i = 0; !unusable.isEmpty() && i < rows.length; i++) {
      String cause = unusable.get(cell(rows[i], field));
      if (cause != null) {
        fail(rows[i], cause);
      }
    }
    return columns[field];
  }

  @Override
  public void numbers(int field, int[] rows, DecimalColumn into, int offset) {
    read(texts(field, rows), field, styles[field], names.get(field), rows, into, offset);
  }

  @Override
  public void numbers(
      Term term, TextSlices texts, int[] rows, DecimalColumn into, boolean othersFail) {
    int field = term.asField().map(names::indexOf).orElse(-1);
    // An expression may have replaced the decimal mark, so what could be either is not guessed at.
    boolean mayHaveCommas =
        term.fields()
            .anyMatch(
                one ->
                    Arrays.binarySearch(
                            withoutDecimalPoint, names.indexOf(one.asField().orElseThrow()))
                        >= 0);
    read(
        texts,
        field,
        field >= 0 ? styles[field] : mayHaveCommas ? NumberStyle.UNKNOWN : NumberStyle.LIKELY_POINT,
        othersFail ? term.asField().orElse(term.place()) : null,
        rows,
        into,
        0);
  }

  /** The field is -1 for computed texts. With no name, a text that is no number is no fault. */
  private void read(
      TextSlices texts,
      int field,
      NumberStyle style,
      @Nullable String name,
      int[] rows,
      DecimalColumn into,
      int offset) {
    boolean mayBeTyped = field >= 0 && !typedNumbers.isEmpty();
    for (int row : rows) {
      NumberStyle own =
          mayBeTyped && typedNumbers.get(cell(row, field)) ? NumberStyle.POINT : style;
      view.set(texts.buffer(row), texts.start(row), texts.end(row));
      if (!Numbers.setIfPlain(view, own, into, offset + row)) {
        readUnusual(texts.get(row), name, own, row, into, offset);
      }
    }
  }

  private void readUnusual(
      String text,
      @Nullable String name,
      NumberStyle style,
      int row,
      DecimalColumn into,
      int offset) {
    try {
      Numbers.parse(text, style, into, offset + row);
    } catch (BadValue e) {
      into.set(offset + row, null);
      if (name != null) {
        fail(row, Words.quote(text) + " in " + name + " " + e.reason());
      }
    }
  }

  private int cell(int row, int field) {
    return row * columns.length + field;
  }
}
