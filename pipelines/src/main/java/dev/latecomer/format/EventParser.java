package dev.latecomer.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.latecomer.columnar.DecimalColumn;
import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.Join;
import dev.latecomer.columnar.Keys;
import dev.latecomer.columnar.LineRun;
import dev.latecomer.columnar.Original;
import dev.latecomer.columnar.RowRun;
import dev.latecomer.columnar.Rows;
import dev.latecomer.columnar.TextSlices;
import dev.latecomer.config.FieldSpec;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.expression.Evaluator;
import dev.latecomer.expression.Node;
import dev.latecomer.expression.Term;
import dev.latecomer.expression.Truth;
import dev.latecomer.expression.Type;
import dev.latecomer.format.value.Utf8View;
import dev.latecomer.format.value.ValueFormats;
import dev.latecomer.time.TimeRules;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns records into rows of a block: events, or the reasons why they are not. It finds the fields
 * of a batch of records, and then reads them a column at a time, so a block is whole only after
 * {@link #finish}. Not thread-safe.
 */
public final class EventParser {
  private static final int[] FULL_BATCH = Rows.upTo(Cells.ROWS);
  private static final EventBlock NO_BLOCK = new EventBlock(0, 0);

  private final Cells cells;
  private final @Nullable Node<byte[]> where;
  private final TimeColumn times;
  private final @Nullable TimeColumn arrivals;
  private final Labels keys;
  private final @Nullable Joiner joiner;
  private final Supplier<Fields> keptFields;

  /** For a record of a batch that this one has yet to finish. */
  private final Supplier<EventParser> second;

  private final List<Consumer<int[]>> required;

  private final @Nullable Consumer<int[]> ids;
  private final @Nullable VersionColumn versions;
  private final boolean withdrawsById;

  /** That of a withdrawal which has none. */
  private final byte[] blankKey;

  /** Each fills the column of an aggregated field. */
  private final List<Consumer<int[]>> columns = new ArrayList<>();

  private final long[] eventTimes = new long[Cells.ROWS];
  private final long[] arrivalTimes = new long[Cells.ROWS];
  private final int[] keyCodes = new int[Cells.ROWS];

  /** The block that the batch is in, and its first row there. */
  private EventBlock block = NO_BLOCK;

  private int first;
  private boolean hasArrivals;
  private int keysOfLastBlock;

  public EventParser(SourceSpec source, ValueFormats formats) {
    FieldSpec spec = source.fields();
    cells = new Cells(source, formats.numbers(), formats);
    where = spec.where() == null ? null : new Evaluator(cells).condition(spec.where());
    ZoneId zone = source.format().zone();
    times = new TimeColumn(spec.time(), formats.time(), zone, JobOption.TIME_FORMAT, cells);
    arrivals =
        spec.arrival() == null
            ? null
            : new TimeColumn(
                spec.arrival(),
                requireNonNull(formats.arrival()),
                zone,
                JobOption.ARRIVAL_FORMAT,
                cells);
    required = spec.required().stream().map(field -> required(field, spec)).toList();
    keys = new Labels(spec.keys(), cells, formats.labelsByValue());
    joiner = spec.joins().isEmpty() ? null : new Joiner(source, cells);
    keptFields = Suppliers.memoize(() -> new KeptFields(spec.all(), spec.joins().kept()));
    second = Suppliers.memoize(() -> new EventParser(source, formats));
    ids = spec.ids().isEmpty() ? null : ids(spec.ids(), formats.labelsByValue());
    versions =
        spec.version() == null
            ? null
            : new VersionColumn(spec.version(), formats.time(), zone, cells);
    withdrawsById = spec.version() != null && spec.version().withdrawsById();
    blankKey = Keys.join(Collections.nCopies(spec.keys().size(), "")).getBytes(UTF_8);
    for (int i = 0; i < spec.values().size(); i++) {
      FieldSpec.Named value = spec.values().get(i);
      boolean isByValue = formats.labelsByValue() && source.distinctValues().contains(i);
      columns.add(
          value.term().type() == Type.NUMBER
              ? numbers(i, value.term())
              : texts(i, value, isByValue));
    }
  }

  /**
   * Adds one row to the block. The arrival field, if there is one, takes the place of the
   * transport's arrival time.
   */
  public void add(Fields fields, Original record, long transportArrival, EventBlock to) {
    add(fields, record, record, transportArrival, to);
  }

  /** The same for a record that the audit is to keep in another form. */
  public void add(
      Fields fields, Original record, Original kept, long transportArrival, EventBlock to) {
    turnTo(to);
    cells.add(fields, record);
    reserve(fields.toKeep(kept), transportArrival);
  }

  /** Adds a whole message the quick way, or returns false if it is not ordinary. */
  public boolean addPlain(Fields fields, Original record, long transportArrival, EventBlock to) {
    turnTo(to);
    if (cells.findPlain(fields, record.buffer(), record.from(), record.to(), 0) != record.to()) {
      return false;
    }
    cells.addPlain(record.buffer(), 1);
    reserve(record, transportArrival);
    return true;
  }

  /**
   * Adds the ordinary lines that come first in the run's buffer from this place on, if there are
   * any, and notes them in the run.
   */
  public void addPlain(Fields fields, LineRun run, int from, int limit, EventBlock to) {
    turnTo(to);
    byte[] bytes = run.buffer;
    int room = Math.min(Cells.ROWS - cells.size(), to.room());
    int count = 0;
    run.starts[0] = from;
    for (int at = from; count < room; count++) {
      int end = cells.findPlain(fields, bytes, at, limit, count);
      if (end < 0 || end + 1 >= limit) {
        break;
      }
      at = bytes[end] == '\r' ? end + 2 : end + 1;
      if (bytes[at - 1] != '\n') {
        break;
      }
      run.ends[count] = end;
      run.starts[count + 1] = at;
    }
    run.size = count;
    Arrays.fill(arrivalTimes, cells.size(), cells.size() + count, EventBlock.NO_ARRIVAL);
    cells.addPlain(bytes, count);
    to.reserve(run);
  }

  /** Adds rows whose fields are typed columns, and fills them at once. */
  void addColumns(RowRun rows, List<TypedColumn> typed, EventBlock to) {
    finish();
    turnTo(to);
    Arrays.fill(arrivalTimes, 0, rows.size(), EventBlock.NO_ARRIVAL);
    cells.set(typed, rows.firstIndex(), rows.size());
    to.reserve(rows);
    finish();
  }

  /**
   * Joins a stored event again, and returns a block with its key and values as they now are. If
   * they cannot be worked out from the tables' rows, it is unmatched.
   */
  public EventBlock joinAgain(Join before, long time) {
    return joinAgain(before, time, true);
  }

  private EventBlock joinAgain(Join before, long time, boolean findsRows) {
    EventBlock one = new EventBlock(1, columns.size());
    add(
        keptFields.get(),
        Original.whole("", 0, before.fields().getBytes(UTF_8)),
        EventBlock.NO_ARRIVAL,
        one);
    int[] rows = {0};
    eventTimes[0] = time;
    int[] valued = requireNonNull(joiner).join(rows, eventTimes, one, 0, findsRows);
    readKeys(rows);
    columns.forEach(column -> column.accept(valued));
    String missing = requireNonNull(one.join(0)).missing();
    String fault = cells.fault(0);
    if (fault != null) {
      one.setWithdrawal(0);
      keyCodes[0] = one.keys().codeOf(blankKey, 0, blankKey.length);
    }
    one.setJoinOutcome(0, fault != null ? fault : missing, joiner.newestRow());
    if (fault != null && !findsRows) {
      one.setUnreadable(0, fault);
    } else {
      one.setEvent(0, time, EventBlock.NO_ARRIVAL, keyCodes[0]);
    }
    cells.clear();
    block = NO_BLOCK;
    return one;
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
    hasArrivals |= transportArrival != EventBlock.NO_ARRIVAL;
  }

  /** Fills the rows that have been added. */
  public void finish() {
    if (cells.size() == 0) {
      block = NO_BLOCK;
      return;
    }
    int[] rows = cells.size() == Cells.ROWS ? FULL_BATCH : Rows.upTo(cells.size());
    // A record that the filter leaves out may be a version, so then every id is needed.
    if (versions != null) {
      requireNonNull(ids).accept(rows);
    }
    int[] live = cells.hasDeletes() ? Rows.filter(rows, row -> !cells.isDelete(row)) : rows;
    byte[] truths = where == null ? null : where.evaluate(live);
    // An empty value may be just what makes the filter null.
    for (Consumer<int[]> check : required) {
      check.accept(truths == null ? live : Truth.notFalse(live, truths));
    }
    int[] kept = truths == null ? live : Truth.passing(live, truths);
    int[] events = truths == null && live == rows ? rows : withWithdrawals(kept, rows);
    times.read(events, eventTimes);
    times.noteRepeated(events, eventTimes, block, first);
    int[] byId =
        withdrawsById && kept.length < events.length
            ? Rows.filter(events, row -> block.withdraws(first + row))
            : new int[0];
    excuse(byId, row -> eventTimes[row] = EventBlock.UNDATED);
    int[] sound =
        joiner != null && cells.hasFaults()
            ? Rows.filter(kept, row -> cells.fault(row) == null)
            : kept;
    int[] valued = joiner == null ? kept : joiner.join(kept, eventTimes, block, first, true);
    readKeys(events);
    excuse(byId, row -> keyCodes[row] = block.keys().codeOf(blankKey, 0, blankKey.length));
    if (joiner != null) {
      columns.forEach(column -> column.accept(valued));
      blameTables(sound);
    }
    readArrivals(events);
    if (versions != null) {
      versions.read(Rows.filter(events, row -> block.hasId(first + row)), block.versions(), first);
    } else if (ids != null) {
      ids.accept(events);
    }
    if (joiner == null) {
      columns.forEach(column -> column.accept(valued));
    }
    if (events == rows && !cells.hasFaults() && !hasArrivals && arrivals == null) {
      block.setEvents(first, rows.length, eventTimes, keyCodes);
    } else {
      setRows(events);
    }
    cells.clear();
    // A job may have a parser for each of thousands of lanes, so none may keep a block alive.
    block = NO_BLOCK;
  }

  /**
   * Of rows that could be read before the join, makes those unmatched that fail only with their
   * tables' rows, as by a rate of 0. They are then counted when such a row is corrected.
   */
  private void blameTables(int[] rows) {
    for (int i = 0; i < rows.length && cells.hasFaults(); i++) {
      int row = rows[i];
      String fault = cells.fault(row);
      if (fault == null) {
        continue;
      }
      EventBlock alone =
          second.get().joinAgain(requireNonNull(block.join(first + row)), eventTimes[row], false);
      if (alone.fault(0) == null) {
        cells.forgive(row);
        keyCodes[row] = block.keys().codeOf(alone.keys(), alone.keyCode(0));
        block.setWithdrawal(first + row);
        block.setJoinOutcome(first + row, fault, null);
      }
    }
  }

  /**
   * Lets withdrawals go on without the field that was last read, if it cannot be. A delete always
   * does, because it may have a placeholder there.
   */
  private void excuse(int[] withdrawals, IntConsumer blank) {
    for (int row : withdrawals) {
      if (cells.forgive(row) || cells.isDelete(row)) {
        blank.accept(row);
      }
    }
  }

  /**
   * Sets the rows that are not kept, but for the versions among them, which it adds to those that
   * are.
   */
  private int[] withWithdrawals(int[] kept, int[] rows) {
    int[] others = new int[rows.length - kept.length];
    for (int row = 0, passed = 0; row < rows.length; row++) {
      if (passed < kept.length && kept[passed] == row) {
        passed++;
      } else {
        others[row - passed] = row;
      }
    }
    int[] withdrawals =
        versions == null
            ? new int[0]
            : versions.present(
                Rows.filter(others, row -> cells.fault(row) == null && block.hasId(first + row)));
    for (int row : versions == null || !cells.hasDeletes() ? new int[0] : others) {
      if (cells.isDelete(row)
          && !cells.isTombstone(row)
          && Arrays.binarySearch(withdrawals, row) < 0) {
        cells.fail(
            row,
            "it deletes a row, and lacks that row's "
                + (block.hasId(first + row) ? "version" : "id"));
      }
    }
    if (withdrawals.length == 0) {
      leaveOut(others);
      return kept;
    }
    IntStream.of(withdrawals).forEach(row -> block.setWithdrawal(first + row));
    leaveOut(Rows.filter(others, row -> !block.withdraws(first + row)));
    return IntStream.concat(IntStream.of(kept), IntStream.of(withdrawals)).sorted().toArray();
  }

  private void leaveOut(int[] rows) {
    int[] filtered = Rows.filter(rows, row -> cells.fault(row) == null);
    setRows(Rows.filter(rows, row -> cells.fault(row) != null));
    times.read(filtered, eventTimes);
    readArrivals(filtered);
    for (int row : filtered) {
      if (cells.fault(row) == null) {
        block.setFiltered(first + row, eventTimes[row], arrivalTimes[row]);
      } else {
        block.setFiltered(first + row, TimeRules.START_OF_TIME, EventBlock.NO_ARRIVAL);
      }
    }
  }

  private void readArrivals(int[] rows) {
    if (arrivals != null) {
      arrivals.read(rows, arrivalTimes);
    }
  }

  private void readKeys(int[] rows) {
    if (first == 0) {
      block.keys().reserve(Math.min(keysOfLastBlock, block.size() + block.room()));
    }
    if (!keys.encodeTyped(rows, block.keys(), keyCodes)) {
      keys.read(rows);
      keys.encode(rows, block.keys(), keyCodes);
    }
    keysOfLastBlock = block.keys().size();
  }

  /** Makes the records unreadable that have no value in the field. */
  private Consumer<int[]> required(FieldSpec.Named field, FieldSpec spec) {
    String cause = "it has no value in " + field.name() + ", which --requiredFields lists";
    Consumer<int[]> fail = rows -> IntStream.of(rows).forEach(row -> cells.fail(row, cause));
    for (FieldSpec.Named value : spec.values()) {
      // As a number, NA is no value either.
      if (value.name().equals(field.name()) && value.term().type() == Type.NUMBER) {
        Node<DecimalColumn> numbers = new Evaluator(cells).number(value.term());
        return rows -> fail.accept(Rows.filter(rows, numbers.evaluate(rows)::isNull));
      }
    }
    Node<TextSlices> node = new Evaluator(cells).text(field.term());
    return rows -> {
      TextSlices texts = node.evaluate(rows);
      fail.accept(Rows.filter(rows, row -> texts.length(row) == 0));
    };
  }

  private Consumer<int[]> ids(List<FieldSpec.Named> fields, boolean isByValue) {
    Labels labels = new Labels(fields, cells, isByValue);
    return rows -> {
      labels.read(rows);
      for (int row : rows) {
        Utf8View id = labels.joined(row);
        // Separators alone are no id.
        if (cells.fault(row) == null && id.length() >= fields.size()) {
          block.setId(first + row, id.bytes(), id.from(), id.to());
        }
      }
    };
  }

  private Consumer<int[]> texts(int index, FieldSpec.Named field, boolean isByValue) {
    Labels texts = new Labels(List.of(field), cells, isByValue);
    return rows -> {
      texts.read(rows);
      for (int row : rows) {
        if (cells.fault(row) == null) {
          Utf8View text = texts.joined(row);
          block.setText(index, first + row, text.bytes(), text.from(), text.to());
        }
      }
    };
  }

  private Consumer<int[]> numbers(int index, Term term) {
    if (term.asField().isPresent()) {
      int field = cells.indexOf(term.asField().get());
      return rows -> cells.numbers(field, rows, block.values(index), first);
    }
    Node<DecimalColumn> node = new Evaluator(cells).number(term);
    return rows -> {
      DecimalColumn computed = node.evaluate(rows);
      DecimalColumn column = block.values(index);
      for (int row : rows) {
        column.set(first + row, computed, row);
      }
    };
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
}
