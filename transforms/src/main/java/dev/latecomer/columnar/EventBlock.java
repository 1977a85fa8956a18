package dev.latecomer.columnar;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive records of one lane, as columns. A record that could not be read has a row too, with
 * its cause in place of values.
 *
 * <p>A parser {@linkplain #reserve reserves} a row for each record, and later fills many rows a
 * column at a time.
 */
public final class EventBlock {
  /** The arrival time of a record whose log has none. */
  public static final long NO_ARRIVAL = Long.MIN_VALUE;

  /** The time of a withdrawal that has none, until its lane gives it its stamp. */
  public static final long UNDATED = 0;

  /** A block takes no more records once theirs come to this size. */
  public static final long MOST_BYTES = 4 << 20;

  private static final int UNREADABLE = 1;
  private static final int HAS_ARRIVAL = 2;
  private static final int HAS_ID = 4;
  private static final int FILTERED = 8;
  private static final int HAS_TEXTS = 16;
  private static final int HAS_VERSION = 32;
  private static final int WITHDRAWS = 64;
  private static final int HAS_SECOND_READING = 128;

  /** No row has both, so they stand for a join, which the row's own flags follow. */
  private static final int JOINED = UNREADABLE | FILTERED;

  private static final int NO_KEY = -1;

  private final long[] times;
  private final int[] keyCodes;
  private final Dictionary keys = new Dictionary();
  private final DecimalColumn[] values;
  private final OriginalColumn originals;

  // These take no room until a row has one.
  private final TextColumn ids = new TextColumn();
  private TextColumn[] texts = {};
  private long[] arrivals = {};
  private int[] secondReadings = {};
  private @Nullable DecimalColumn versions;
  private final BitSet withdrawals = new BitSet(0);
  private @Nullable String[] faults = {};
  private final TextColumn keptFields = new TextColumn();

  /** The rest of each {@link Join}, where there is more to it than its fields. */
  private @Nullable Join[] outcomes = {};

  private int size;
  private int unfilled;

  public EventBlock(int capacity, int valueFields) {
    times = new long[capacity];
    keyCodes = new int[capacity];
    originals = new OriginalColumn(capacity);
    values = new DecimalColumn[valueFields];
    Arrays.setAll(values, field -> new DecimalColumn(capacity));
  }

  public int size() {
    return size;
  }

  public boolean isFull() {
    return size == times.length || originals.byteCount() >= MOST_BYTES;
  }

  public long time(int row) {
    return times[row];
  }

  public boolean hasArrivals() {
    return arrivals.length > 0;
  }

  public long arrival(int row) {
    return arrivals.length == 0 ? NO_ARRIVAL : arrivals[row];
  }

  /** Whether any row has a {@link #secondReading} of its own. */
  public boolean hasSecondReadings() {
    return secondReadings.length > 0;
  }

  /** The later time that a local time also names if a clock change repeats it, or else its time. */
  public long secondReading(int row) {
    return times[row] + (hasSecondReadings() ? secondReadings[row] : 0);
  }

  public void setSecondReading(int row, int millisLater) {
    secondReadings = hasSecondReadings() ? secondReadings : new int[times.length];
    secondReadings[row] = millisLater;
  }

  /** The key fields, joined by {@link Keys}. */
  public Dictionary keys() {
    return keys;
  }

  public int keyCode(int row) {
    return keyCodes[row];
  }

  public String key(int row) {
    return keys.texts().get(keyCodes[row]);
  }

  public boolean hasId(int row) {
    return row < ids.size() && !ids.isEmpty(row);
  }

  /** The id fields, joined likewise. It may be asked only for a row that {@link #hasId}. */
  public TextColumn ids() {
    return ids;
  }

  public String id(int row) {
    return hasId(row) ? ids.get(row) : "";
  }

  public DecimalColumn values(int field) {
    return values[field];
  }

  public boolean hasText(int field, int row) {
    return texts.length > 0 && row < texts[field].size() && !texts[field].isEmpty(row);
  }

  /**
   * An aggregated field that is read as text. It may be asked only for a row that {@link #hasText}.
   */
  public TextColumn texts(int field) {
    return texts[field];
  }

  /** An aggregated field's number or text, or null where the record has none. */
  public @Nullable Object value(int field, int row) {
    return hasText(field, row) ? texts[field].get(row) : values[field].get(row);
  }

  /** The {@link #value} of each aggregated field. */
  public List<@Nullable Object> valuesOf(int row) {
    List<@Nullable Object> all = new ArrayList<>(values.length);
    for (int field = 0; field < values.length; field++) {
      all.add(value(field, row));
    }
    return all;
  }

  /** Whether the job's filter leaves the record out. It has only its times. */
  public boolean isFiltered(int row) {
    return keyCodes[row] == NO_KEY;
  }

  /** The column of versions, to read or to fill. */
  public DecimalColumn versions() {
    versions = versions == null ? new DecimalColumn(times.length) : versions;
    return versions;
  }

  public boolean hasVersions() {
    return versions != null;
  }

  public @Nullable BigDecimal version(int row) {
    return versions == null ? null : versions.get(row);
  }

  /**
   * Whether it takes its id out of the results, as a delete does, or a version that the job's
   * filter leaves out. It has no values.
   */
  public boolean withdraws(int row) {
    return withdrawals.get(row);
  }

  public boolean hasWithdrawals() {
    return !withdrawals.isEmpty();
  }

  void setTime(int row, long time) {
    times[row] = time;
  }

  public void setWithdrawal(int row) {
    withdrawals.set(row);
  }

  /**
   * Null unless its job has lookups. With one, it {@link #withdraws} only while a table says so.
   */
  public @Nullable Join join(int row) {
    if (!isJoined(row)) {
      return null;
    }
    Join outcome = joinOutcome(row);
    return outcome != null ? outcome : new Join(keptFields.get(row), null, null);
  }

  public boolean isJoined(int row) {
    return row < keptFields.size() && !keptFields.isEmpty(row);
  }

  /** The {@link Join#fields} of each row that {@link #isJoined}. */
  public TextColumn keptFields() {
    return keptFields;
  }

  /** A row's join, or null if that has only its fields. */
  public @Nullable Join joinOutcome(int row) {
    return outcomes.length == 0 ? null : outcomes[row];
  }

  /** Sets a row's {@link Join#fields}, at most once and in order of rows. */
  public void setKeptFields(int row, byte[] bytes, int from, int to) {
    if (keptFields.size() == 0) {
      keptFields.reserve(
          times.length, (int) Math.min(MOST_BYTES, times.length * 9L * (to - from) / 8));
    }
    set(keptFields, row, bytes, from, to);
  }

  /** Sets the rest of its join. */
  public void setJoinOutcome(int row, @Nullable String missing, @Nullable String tableRow) {
    if (missing != null || tableRow != null) {
      outcomes = outcomes.length == 0 ? new Join[times.length] : outcomes;
      outcomes[row] = new Join(keptFields.get(row), missing, tableRow);
    }
  }

  public void setJoin(int row, Join join) {
    byte[] fields = join.fields().getBytes(UTF_8);
    setKeptFields(row, fields, 0, fields.length);
    setJoinOutcome(row, join.missing(), join.row());
  }

  /**
   * A hash of a row's aggregated values or of its join's fields, in which 1.0 and 1.00 are the
   * same. It is never 0. Folders store it, so it must not change.
   */
  public int digest(int row) {
    Join join = join(row);
    long hash = join == null ? 0 : join.fingerprint();
    for (int field = 0; join == null && field < values.length; field++) {
      hash =
          Bytes.mix(
              hash
                  + 1
                  + (hasText(field, row)
                      ? Bytes.fingerprint(
                          texts[field].bytes(), texts[field].start(row), texts[field].end(row))
                      : values[field].fingerprint(row)));
    }
    int folded = (int) (hash ^ (hash >>> Integer.SIZE));
    return folded == 0 ? 1 : folded;
  }

  public OriginalColumn originals() {
    return originals;
  }

  /** Why the record is not an event, with the fix; or null if it is one. */
  public @Nullable String fault(int row) {
    return faults.length == 0 ? null : faults[row];
  }

  /** Adds a row that is yet to be set, and returns its number. */
  public int reserve(Original record) {
    originals.set(size, record);
    unfilled++;
    return size++;
  }

  /** The same for each line of a run. */
  public void reserve(LineRun run) {
    originals.set(size, run);
    unfilled += run.size;
    size += run.size;
  }

  public void reserve(RowRun run) {
    originals.set(size, run);
    unfilled += run.size();
    size += run.size();
  }

  /** How many more rows there is room for. */
  public int room() {
    return times.length - size;
  }

  /** Sets consecutive rows that have no arrival time. */
  public void setEvents(int firstRow, int count, long[] eventTimes, int[] codes) {
    System.arraycopy(eventTimes, 0, times, firstRow, count);
    System.arraycopy(codes, 0, keyCodes, firstRow, count);
    unfilled -= count;
  }

  /**
   * Sets a row's id, at most once and in order of rows. If the row turns out unreadable, that is
   * ignored.
   */
  public void setId(int row, byte[] bytes, int from, int to) {
    set(ids, row, bytes, from, to);
  }

  /** Likewise for an aggregated field that is read as text. */
  public void setText(int field, int row, byte[] bytes, int from, int to) {
    if (texts.length == 0) {
      texts = new TextColumn[values.length];
      Arrays.setAll(texts, each -> new TextColumn());
    }
    set(texts[field], row, bytes, from, to);
  }

  private static void set(TextColumn column, int row, byte[] bytes, int from, int to) {
    while (column.size() < row) {
      column.add(bytes, 0, 0);
    }
    column.add(bytes, from, to);
  }

  /** A record whose time cannot be read has the start of time, which moves no watermark. */
  public void setFiltered(int row, long time, long arrival) {
    setEvent(row, time, arrival, NO_KEY);
  }

  public void setEvent(int row, long time, long arrival, int keyCode) {
    if (arrival != NO_ARRIVAL) {
      if (arrivals.length == 0) {
        arrivals = new long[times.length];
        Arrays.fill(arrivals, NO_ARRIVAL);
      }
      arrivals[row] = arrival;
    }
    times[row] = time;
    keyCodes[row] = keyCode;
    unfilled--;
  }

  public void setUnreadable(int row, String cause) {
    faults = faults.length == 0 ? new String[times.length] : faults;
    faults[row] = cause;
    unfilled--;
  }

  public void addEvent(Original record, long time, long arrival, int keyCode) {
    setEvent(reserve(record), time, arrival, keyCode);
  }

  public void addUnreadable(Original record, String cause) {
    setUnreadable(reserve(record), cause);
  }

  /** Throws if a row was reserved and never set, which would pass for an event in 1970. */
  void requireFilled() {
    if (unfilled != 0) {
      throw new IllegalStateException("A block was handed on before its parser had finished it");
    }
  }

  /** Writes a row as its difference from the one written before it, or whole if that is -1. */
  public void write(int row, int previous, ByteWriter out) {
    originals.write(row, previous, out);
    String fault = fault(row);
    if (fault != null) {
      out.put(UNREADABLE);
      out.writeText(fault);
      return;
    }
    Join join = join(row);
    if (join != null) {
      out.put(JOINED);
      join.write(out);
    }
    boolean hasArrival = arrival(row) != NO_ARRIVAL;
    boolean hasSecondReading = secondReading(row) != times[row];
    out.put(
        (hasArrival ? HAS_ARRIVAL : 0)
            | (hasId(row) ? HAS_ID : 0)
            | (isFiltered(row) ? FILTERED : 0)
            | (texts.length > 0 ? HAS_TEXTS : 0)
            | (versions != null ? HAS_VERSION : 0)
            | (withdraws(row) ? WITHDRAWS : 0)
            | (hasSecondReading ? HAS_SECOND_READING : 0));
    out.writeLong(times[row]);
    if (hasArrival) {
      out.writeLong(arrival(row) - times[row]);
    }
    if (hasSecondReading) {
      out.writeLong(secondReadings[row]);
    }
    if (isFiltered(row)) {
      return;
    }
    keys.texts().write(keyCodes[row], out);
    if (hasId(row)) {
      ids.write(row, out);
    }
    if (versions != null) {
      versions.write(row, out);
    }
    for (DecimalColumn column : values) {
      column.write(row, out);
    }
    for (int field = 0; field < texts.length; field++) {
      if (hasText(field, row)) {
        texts[field].write(row, out);
      } else {
        out.writeLong(0);
      }
    }
  }

  /** Adds a row that {@link #write} wrote. */
  public void read(ByteReader in) {
    int row = size++;
    unfilled++;
    originals.read(row, in);
    int flags = in.get();
    if (flags == UNREADABLE) {
      setUnreadable(row, in.readText());
      return;
    }
    if (flags == JOINED) {
      setJoin(row, Join.read(in));
      flags = in.get();
    }
    long time = in.readLong();
    long arrival = (flags & HAS_ARRIVAL) == 0 ? NO_ARRIVAL : time + in.readLong();
    if ((flags & HAS_SECOND_READING) != 0) {
      setSecondReading(row, (int) in.readLong());
    }
    if ((flags & FILTERED) != 0) {
      setFiltered(row, time, arrival);
      return;
    }
    int keyCode = keys.codeOf(in.array(), in.skipBytes(), in.position());
    if ((flags & HAS_ID) != 0) {
      setId(row, in.array(), in.skipBytes(), in.position());
    }
    if ((flags & HAS_VERSION) != 0) {
      versions().read(row, in);
    }
    if ((flags & WITHDRAWS) != 0) {
      setWithdrawal(row);
    }
    for (DecimalColumn column : values) {
      column.read(row, in);
    }
    for (int field = 0; (flags & HAS_TEXTS) != 0 && field < values.length; field++) {
      setText(field, row, in.array(), in.skipBytes(), in.position());
    }
    setEvent(row, time, arrival, keyCode);
  }

  public int valueFields() {
    return values.length;
  }
}
