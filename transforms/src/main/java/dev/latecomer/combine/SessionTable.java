package dev.latecomer.combine;

import dev.latecomer.columnar.BinaryCoder;
import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.Dictionary;
import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.Rows;
import dev.latecomer.columnar.Selection;
import dev.latecomer.columnar.Verdicts;
import dev.latecomer.measure.Measure;
import dev.latecomer.measure.TotalsColumn;
import dev.latecomer.window.WindowPolicy;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.beam.sdk.coders.Coder;

/**
 * Sessions of some keys, each with two slots as in a {@link TotalsTable}. Those of a key may
 * overlap until they have been {@linkplain #merged merged}.
 */
final class SessionTable {
  final Dictionary keys = new Dictionary();
  final TotalsColumn totals;
  private int size;
  private int[] keyCodes = new int[2];
  private long[] starts = new long[2];
  private long[] ends = new long[2];

  /** For each key, one more than the session that was last added to. */
  private int[] newest = new int[2];

  SessionTable(List<Measure> measures) {
    totals = new TotalsColumn(measures, 2);
  }

  static Coder<SessionTable> coder(List<Measure> measures) {
    return new BinaryCoder<>(new Form(measures));
  }

  int size() {
    return size;
  }

  int keyCode(int session) {
    return keyCodes[session];
  }

  long start(int session) {
    return starts[session];
  }

  long end(int session) {
    return ends[session];
  }

  void add(Selection selection, WindowPolicy policy) {
    EventBlock events = selection.block().events();
    int[] rows = selection.rows();
    int[] slots = keys.codesOf(events, rows);
    boolean isLate = selection.verdicts().worst() == Verdicts.Kind.LATE;
    for (int i = 0; i < rows.length; i++) {
      long time = events.time(rows[i]);
      slots[i] = TotalsTable.slot(sessionFor(slots[i], time, policy.sessionEnd(time)), isLate);
    }
    totals.add(selection.block(), rows, slots);
  }

  /** Adds one of the other's sessions. */
  void add(SessionTable other, int session) {
    int own =
        sessionFor(
            keys.codeOf(other.keys, other.keyCodes[session]),
            other.starts[session],
            other.ends[session]);
    totals.merge(TotalsTable.slot(own, false), other.totals, TotalsTable.slot(session, false));
    totals.merge(TotalsTable.slot(own, true), other.totals, TotalsTable.slot(session, true));
  }

  /** Adds a session that was carried over a cut. */
  void add(ResultBlock carried, int row) {
    int own = sessionFor(Reopen.codeOf(keys, carried, row), carried.start(row), carried.end(row));
    carried.onTime(row).addTo(totals, TotalsTable.slot(own, false));
    carried.late(row).addTo(totals, TotalsTable.slot(own, true));
  }

  /**
   * Notes only that the key of the other's session has been dealt with up to that session's end.
   */
  void cover(SessionTable other, int session) {
    sessionFor(
        keys.codeOf(other.keys, other.keyCodes[session]), Long.MIN_VALUE, other.ends[session]);
  }

  /** Whether the other's session starts before the end of what was {@linkplain #cover covered}. */
  boolean covers(SessionTable other, int session) {
    int code = size == 0 ? -1 : keys.find(other.keys, other.keyCodes[session]);
    return code >= 0 && other.starts[session] < ends[newest[code] - 1];
  }

  /** The same events in sessions that do not overlap, in order of key and start. */
  SessionTable merged() {
    SessionTable merged = new SessionTable(totals.measures());
    mergeInto(code -> merged);
    return merged;
  }

  /** The same, with each key's sessions going to the table for its code. */
  void mergeInto(IntFunction<SessionTable> tableOfKey) {
    int[][] byKey = Rows.group(Rows.upTo(size), keyCodes, keys.size());
    for (int code = 0; code < byKey.length; code++) {
      Rows.sortBy(byKey[code], starts);
      SessionTable table = tableOfKey.apply(code);
      for (int session : byKey[code]) {
        table.add(this, session);
      }
    }
  }

  /** Widens the key's newest session if the span overlaps it, and otherwise begins another. */
  private int sessionFor(int code, long start, long end) {
    newest = code < newest.length ? newest : Arrays.copyOf(newest, 2 * code);
    int last = newest[code] - 1;
    if (last >= 0 && start < ends[last] && end > starts[last]) {
      starts[last] = Math.min(starts[last], start);
      ends[last] = Math.max(ends[last], end);
      return last;
    }
    return append(code, start, end);
  }

  private int append(int code, long start, long end) {
    if (size == starts.length) {
      keyCodes = Arrays.copyOf(keyCodes, 2 * size);
      starts = Arrays.copyOf(starts, 2 * size);
      ends = Arrays.copyOf(ends, 2 * size);
    }
    keyCodes[size] = code;
    starts[size] = start;
    ends[size] = end;
    newest[code] = ++size;
    totals.reserve(2 * size);
    return size - 1;
  }

  record Form(List<Measure> measures) implements BinaryCoder.Form<SessionTable> {
    @Override
    public void write(SessionTable table, ByteWriter out) {
      table.keys.write(out);
      out.writeLong(table.size);
      for (int session = 0; session < table.size; session++) {
        out.writeLong(table.keyCodes[session]);
        out.writeLong(table.starts[session]);
        out.writeLong(table.ends[session] - table.starts[session]);
      }
      table.totals.write(2 * table.size, out);
    }

    @Override
    public SessionTable read(ByteReader in) {
      SessionTable table = new SessionTable(measures);
      table.keys.read(in);
      table.newest = new int[table.keys.size() + 2];
      for (int left = in.readInt(); left > 0; left--) {
        int code = in.readInt();
        long start = in.readLong();
        table.append(code, start, start + in.readLong());
      }
      table.totals.read(2 * table.size, in);
      return table;
    }
  }
}
