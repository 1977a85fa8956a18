package dev.latecomer.columnar;

import java.util.Arrays;
import java.util.BitSet;

/** Where each record of a block came from, and where its bytes are. No bytes are copied. */
public final class OriginalColumn {
  private static final int NEW_LANE = 1;
  private static final int HAS_TIEBREAK = 2;
  private static final int IS_CUT = 4;

  private final String[] lanes;
  private final long[] positions;
  private final byte[][] buffers;
  private final int[] starts;
  private final int[] ends;
  private final BitSet cut = new BitSet();
  private long[] tiebreaks = {};
  private long byteCount;

  OriginalColumn(int rows) {
    lanes = new String[rows];
    positions = new long[rows];
    buffers = new byte[rows][];
    starts = new int[rows];
    ends = new int[rows];
  }

  public byte[] buffer(int row) {
    return buffers[row];
  }

  public int start(int row) {
    return starts[row];
  }

  public int length(int row) {
    return ends[row] - starts[row];
  }

  /** The size of all the records, with or without their line ends. */
  public long byteCount() {
    return byteCount;
  }

  public String lane(int row) {
    return lanes[row];
  }

  public long position(int row) {
    return positions[row];
  }

  public String place(int row) {
    return lanes[row] + ":" + positions[row];
  }

  public Original get(int row) {
    return new Original()
        .at(lanes[row], positions[row], tiebreak(row))
        .of(buffers[row], starts[row], ends[row], cut.get(row));
  }

  void set(int row, Original record) {
    lanes[row] = record.lane();
    positions[row] = record.position();
    setBytes(row, record.buffer(), record.from(), record.to());
    if (record.tiebreak() != 0) {
      setTiebreak(row, record.tiebreak());
    }
    if (record.isCut()) {
      cut.set(row);
    }
  }

  void set(int firstRow, LineRun run) {
    Arrays.fill(lanes, firstRow, firstRow + run.size, run.lane);
    Arrays.fill(buffers, firstRow, firstRow + run.size, run.buffer);
    System.arraycopy(run.starts, 0, starts, firstRow, run.size);
    System.arraycopy(run.ends, 0, ends, firstRow, run.size);
    long firstLine = run.firstLine;
    for (int i = 0; i < run.size; i++) {
      positions[firstRow + i] = firstLine + i;
    }
    byteCount += run.starts[run.size] - run.starts[0];
  }

  /** Writes a row as its difference from the one written before it, or whole if that is -1. */
  void write(int row, int previous, ByteWriter out) {
    boolean isNewLane = previous < 0 || !lanes[row].equals(lanes[previous]);
    out.put(
        (isNewLane ? NEW_LANE : 0)
            | (tiebreak(row) != 0 ? HAS_TIEBREAK : 0)
            | (cut.get(row) ? IS_CUT : 0));
    if (isNewLane) {
      out.writeText(lanes[row]);
    }
    out.writeLong(positions[row] - (isNewLane ? 0 : positions[previous]));
    if (tiebreak(row) != 0) {
      out.writeLong(tiebreak(row));
    }
    out.writeBytes(buffers[row], starts[row], ends[row]);
  }

  void read(int row, ByteReader in) {
    int flags = in.get();
    boolean isNewLane = (flags & NEW_LANE) != 0;
    lanes[row] = isNewLane ? in.readText() : lanes[row - 1];
    positions[row] = in.readLong() + (isNewLane ? 0 : positions[row - 1]);
    if ((flags & HAS_TIEBREAK) != 0) {
      setTiebreak(row, in.readLong());
    }
    if ((flags & IS_CUT) != 0) {
      cut.set(row);
    }
    setBytes(row, in.array(), in.skipBytes(), in.position());
  }

  private void setBytes(int row, byte[] buffer, int from, int to) {
    buffers[row] = buffer;
    starts[row] = from;
    ends[row] = to;
    byteCount += to - from;
  }

  public long tiebreak(int row) {
    return tiebreaks.length == 0 ? 0 : tiebreaks[row];
  }

  private void setTiebreak(int row, long tiebreak) {
    tiebreaks = tiebreaks.length == 0 ? new long[lanes.length] : tiebreaks;
    tiebreaks[row] = tiebreak;
  }
}
