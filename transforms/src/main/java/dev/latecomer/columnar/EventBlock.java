package dev.latecomer.columnar;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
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

  /** A block takes no more records once theirs come to this size. */
  public static final long MOST_BYTES = 4 << 20;

  private static final int UNREADABLE = 1;
  private static final int HAS_ARRIVAL = 2;
  private static final int HAS_ID = 4;

  private final long[] times;
  private final int[] keyCodes;
  private final Dictionary keys = new Dictionary();
  private final DecimalColumn[] values;
  private final OriginalColumn originals;

  // These three take no room until a row has one.
  private final TextColumn ids = new TextColumn();
  private long[] arrivals = {};
  private @Nullable String[] faults = {};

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

  public long arrival(int row) {
    return arrivals.length == 0 ? NO_ARRIVAL : arrivals[row];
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

  /** One value for each aggregated field; null where the record has none. */
  public List<@Nullable BigDecimal> valuesOf(int row) {
    List<@Nullable BigDecimal> all = new ArrayList<>(values.length);
    for (DecimalColumn column : values) {
      all.add(column.get(row));
    }
    return all;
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

  /**
   * Sets a row's id, at most once and in order of rows. If the row turns out unreadable, that is
   * ignored.
   */
  public void setId(int row, byte[] bytes, int from, int to) {
    while (ids.size() < row) {
      ids.add(bytes, 0, 0);
    }
    ids.add(bytes, from, to);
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
    out.put((arrival(row) == NO_ARRIVAL ? 0 : HAS_ARRIVAL) | (hasId(row) ? HAS_ID : 0));
    out.writeLong(times[row]);
    keys.texts().write(keyCodes[row], out);
    if (hasId(row)) {
      ids.write(row, out);
    }
    for (DecimalColumn column : values) {
      column.write(row, out);
    }
    if (arrival(row) != NO_ARRIVAL) {
      out.writeLong(arrival(row) - times[row]);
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
    long time = in.readLong();
    int keyCode = keys.codeOf(in.array(), in.skipBytes(), in.position());
    if ((flags & HAS_ID) != 0) {
      setId(row, in.array(), in.skipBytes(), in.position());
    }
    for (DecimalColumn column : values) {
      column.read(row, in);
    }
    setEvent(row, time, (flags & HAS_ARRIVAL) == 0 ? NO_ARRIVAL : time + in.readLong(), keyCode);
  }

  int valueFields() {
    return values.length;
  }
}
