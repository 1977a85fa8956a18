package dev.latecomer.format;

import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.Dictionary;
import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.Keys;
import dev.latecomer.columnar.Original;
import dev.latecomer.columnar.Rows;
import dev.latecomer.columnar.TextSlices;
import dev.latecomer.config.FieldSpec;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.format.value.Limits;
import dev.latecomer.format.value.NumberStyle;
import dev.latecomer.format.value.Utf8View;
import dev.latecomer.format.value.ValueFormats;
import dev.latecomer.problem.Words;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns records into rows of a block: events, or the reasons why they are not. It finds the fields
 * of a batch of records, and then reads them a column at a time, so a block is whole only after
 * {@link #finish}. Not thread-safe.
 */
public final class EventParser {
  private static final int[] FULL_BATCH = Rows.upTo(Cells.ROWS);

  private final FieldSpec spec;
  private final List<String> names;
  private final TimeColumn times;
  private final @Nullable TimeColumn arrivals;
  private final Cells cells;
  private final long[] eventTimes = new long[Cells.ROWS];
  private final long[] arrivalTimes = new long[Cells.ROWS];
  private final int[] keyCodes = new int[Cells.ROWS];
  private final ByteWriter scratch = new ByteWriter();
  private final Utf8View joined = new Utf8View();

  /** The block that the batch is in, and its first row there. */
  private EventBlock block = new EventBlock(0, 0);

  private int first;

  public EventParser(SourceSpec source, ValueFormats formats) {
    this.spec = source.fields();
    this.names = spec.all();
    this.cells =
        new Cells(
            names,
            Stream.concat(
                    Collections.nCopies(spec.firstValue(), NumberStyle.POINT).stream(),
                    formats.numbers().stream())
                .toList());
    this.times = TimeColumn.ofEvents(spec.time(), formats.time(), source.format().zone());
    this.arrivals =
        formats.arrival() == null
            ? null
            : TimeColumn.ofArrivals(names.get(1), formats.arrival(), source.format().zone());
  }

  /**
   * Adds one row to the block. The arrival field, if there is one, takes the place of the
   * transport's arrival time.
   */
  public void add(Fields fields, Original record, long transportArrival, EventBlock to) {
    add(fields, record, record, transportArrival, to);
  }

  /** The same for a record that the audit is to keep in another form. */
  void add(Fields fields, Original record, Original kept, long transportArrival, EventBlock to) {
    turnTo(to);
    cells.add(fields, record);
    reserve(kept, transportArrival);
  }

  /** Where {@link Fields#findPlain} is to put the bounds for {@link #addPlain}. */
  public int[] bounds() {
    return cells.bounds();
  }

  /** Adds an ordinary record whose fields have been found. False if it must take the long way. */
  public boolean addPlain(Original record, long transportArrival, EventBlock to) {
    turnTo(to);
    if (!cells.addPlain(record.buffer())) {
      return false;
    }
    reserve(record, transportArrival);
    return true;
  }

  private void turnTo(EventBlock to) {
    if (to != block || cells.size() == Cells.ROWS || to.size() != first + cells.size()) {
      finish();
      block = to;
      first = to.size();
    }
  }

  private void reserve(Original record, long transportArrival) {
    arrivalTimes[block.reserve(record) - first] = transportArrival;
  }

  /** Fills the rows that have been added. */
  public void finish() {
    int[] rows = cells.size() == Cells.ROWS ? FULL_BATCH : Rows.upTo(cells.size());
    times.read(cells.texts(0, rows), rows, eventTimes, cells);
    if (arrivals != null) {
      arrivals.read(cells.texts(1, rows), rows, arrivalTimes, cells);
    }
    readKeys(labels(spec.firstKey(), spec.firstId(), rows), rows);
    if (!spec.ids().isEmpty()) {
      readIds(labels(spec.firstId(), spec.firstValue(), rows), rows);
    }
    for (int i = 0; rows.length > 0 && i < spec.values().size(); i++) {
      cells.numbers(spec.firstValue() + i, rows, block.values(i), first);
    }
    setRows(rows);
    first += cells.size();
    cells.clear();
  }

  private void setRows(int[] rows) {
    for (int row : rows) {
      String fault = cells.fault(row);
      if (fault == null) {
        block.setEvent(first + row, eventTimes[row], arrivalTimes[row], keyCodes[row]);
      } else {
        block.setUnreadable(first + row, fault);
      }
    }
  }

  private void readKeys(TextSlices[] parts, int[] rows) {
    Dictionary keys = block.keys();
    for (int row : rows) {
      if (cells.fault(row) == null) {
        join(parts, row);
        keyCodes[row] = keys.codeOf(joined.bytes(), joined.from(), joined.to());
      }
    }
  }

  private void readIds(TextSlices[] parts, int[] rows) {
    for (int row : rows) {
      join(parts, row);
      // Separators alone are no id.
      if (cells.fault(row) == null && joined.length() >= parts.length) {
        block.setId(first + row, joined.bytes(), joined.from(), joined.to());
      }
    }
  }

  /** The texts of some fields that name something, and so have a limit. */
  private TextSlices[] labels(int from, int to, int[] rows) {
    TextSlices[] parts = new TextSlices[to - from];
    for (int field = from; field < to; field++) {
      TextSlices texts = cells.texts(field, rows);
      parts[field - from] = texts;
      for (int row : rows) {
        if (texts.length(row) > Limits.KEY_CHARS && texts.get(row).length() > Limits.KEY_CHARS) {
          cells.fail(
              row,
              Words.quote(texts.get(row))
                  + " in "
                  + names.get(field)
                  + " is over the limit of "
                  + Words.number(Limits.KEY_CHARS)
                  + " characters");
        }
      }
    }
    return parts;
  }

  private void join(TextSlices[] parts, int row) {
    if (parts.length == 1) {
      joined.set(parts[0].buffer(row), parts[0].start(row), parts[0].end(row));
      return;
    }
    scratch.clear();
    for (int i = 0; i < parts.length; i++) {
      if (i > 0) {
        Keys.separate(scratch);
      }
      Keys.append(
          parts[i].buffer(row), parts[i].start(row), parts[i].end(row), parts.length, scratch);
    }
    joined.set(scratch.array(), 0, scratch.size());
  }
}
