package dev.latecomer.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.Keys;
import dev.latecomer.columnar.Original;
import dev.latecomer.columnar.TextSlices;
import dev.latecomer.format.value.BadValue;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Writes the {@linkplain Join#fields fields that an event keeps}, and reads them as they first
 * were.
 */
final class KeptFields implements Fields {

  private static final char TEXT = '-';
  private static final char NUMBER = 'n';
  private static final char TIME = 't';

  private final List<String> names;

  /** Each wanted field's place among those that are kept, or -1. */
  private final int[] places;

  private final int count;
  private List<String> parts = List.of();

  KeptFields(List<String> wanted, List<String> kept) {
    this.names = wanted;
    this.places = wanted.stream().mapToInt(kept::indexOf).toArray();
    this.count = kept.size();
  }

  /** Writes them from a batch. */
  static final class Writer {

    private final Cells cells;
    private final int[] fields;
    private final TextSlices[] texts;
    private final ByteWriter out = new ByteWriter();

    Writer(Cells cells, List<String> kept) {
      this.cells = cells;
      this.fields = kept.stream().mapToInt(cells::indexOf).toArray();
      this.texts = new TextSlices[fields.length];
    }

    /** Gives these rows of the batch theirs, in a block that has it from a row on. */
    void write(int[] rows, EventBlock block, int first) {
      Arrays.setAll(texts, i -> cells.asWritten(fields[i], rows));
      for (int row : rows) {
        out.clear();
        boolean hasTypes = false;
        for (int i = 0; i < fields.length; i++) {
          if (i > 0) {
            Keys.separate(out);
          }
          Keys.append(texts[i].buffer(row), texts[i].start(row), texts[i].end(row), 2, out);
          hasTypes |= typeOf(row, fields[i]) != TEXT;
        }
        // With no bytes at all, the row would not count as joined.
        if (hasTypes || out.size() == 0) {
          Keys.separate(out);
          IntStream.of(fields).forEach(field -> out.put(typeOf(row, field)));
        }
        block.setKeptFields(first + row, out.array(), 0, out.size());
      }
    }

    private char typeOf(int row, int field) {
      return cells.isTypedNumber(row, field) ? NUMBER : cells.isTypedTime(row, field) ? TIME : TEXT;
    }
  }

  @Override
  public void load(Original kept) throws BadValue {
    parts = Keys.split(new String(kept.bytes(), UTF_8), 2);
    if (parts.size() < count) {
      throw new BadValue("its kept fields are damaged");
    }
  }

  @Override
  public CharSequence text(int field) {
    return places[field] < 0 ? "" : parts.get(places[field]);
  }

  @Override
  public boolean isTypedNumber(int field) {
    return typeOf(field) == NUMBER;
  }

  @Override
  public boolean isTypedTime(int field) {
    return typeOf(field) == TIME;
  }

  private char typeOf(int field) {
    return places[field] < 0 || parts.size() == count
        ? TEXT
        : parts.get(count).charAt(places[field]);
  }

  @Override
  public Match match(int field) {
    return places[field] < 0 ? Match.NONE : Match.EXACT;
  }

  @Override
  public List<String> names() {
    return names;
  }
}
