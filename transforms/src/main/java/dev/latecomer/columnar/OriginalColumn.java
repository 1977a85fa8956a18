package dev.latecomer.columnar;

import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Where each record of a block came from, and where its bytes are. No bytes are copied. */
public final class OriginalColumn {
  private static final int NEW_LANE = 1;
  private static final int HAS_TIEBREAK = 2;
  private static final int IS_CUT = 4;
  private static final int HAS_DIGEST = 8;

  /** What neighbouring rows share. A row has its bytes in the buffer, or else a source. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Origin(String lane, byte[] buffer, @Nullable RowSource source) {}

  private static final byte[] NO_BYTES = {};

  private Origin[] origins = new Origin[2];
  private int originCount;

  /** Numbers, unlike references, cost the collector nothing while a block waits in state. */
  private final int[] originOf;

  private final long[] positions;
  private final int[] starts;
  private final int[] ends;
  private final BitSet cut = new BitSet();
  private long[] tiebreaks = {};
  private long byteCount;

  // Of a row that has a source, the start is its index there. It keeps its digest once it has
  // bytes.

  private long[] digests = {};

  OriginalColumn(int rows) {
    originOf = new int[rows];
    positions = new long[rows];

    starts = new int[rows];
    ends = new int[rows];
  }

  /**
   * The digest of a row of a columnar file. For any other it is 0, and its bytes are to be had in
   * place.
   */
  public long digest(int row) {
    RowSource source = source(row);
    return source != null ? source.digest(starts[row]) : digests.length == 0 ? 0 : digests[row];
  }

  private @Nullable RowSource source(int row) {
    return origins[originOf[row]].source;
  }

  public byte[] buffer(int row) {
    return origins[originOf[row]].buffer;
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
    return origins[originOf[row]].lane;
  }

  public long position(int row) {
    return positions[row];
  }

  public String place(int row) {
    return lane(row) + ":" + positions[row];
  }

  public Original get(int row) {
    Original record = new Original().at(lane(row), positions[row], tiebreak(row));
    RowSource source = source(row);
    return source != null
        ? source.original(starts[row], record)
        : record.of(buffer(row), starts[row], ends[row], cut.get(row));
  }

  void set(int firstRow, RowRun run) {
    Arrays.fill(
        originOf, firstRow, firstRow + run.size(), origin(run.lane(), NO_BYTES, run.source()));
    for (int i = 0; i < run.size(); i++) {
      positions[firstRow + i] = run.firstPosition() + i;
      starts[firstRow + i] = run.firstIndex() + i;
    }
    byteCount += (long) run.size() * run.bytesPerRow();
  }

  void set(int row, Original record) {
    originOf[row] = origin(record.lane(), record.buffer(), null);
    positions[row] = record.position();
    setBytes(row, record.from(), record.to());
    if (record.tiebreak() != 0) {
      setTiebreak(row, record.tiebreak());
    }
    if (record.isCut()) {
      cut.set(row);
    }
  }

  void set(int firstRow, LineRun run) {
    Arrays.fill(originOf, firstRow, firstRow + run.size, origin(run.lane, run.buffer, null));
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
    Original made = source(row) == null ? null : get(row);
    long digest = digest(row);
    boolean isNewLane = previous < 0 || !lane(row).equals(lane(previous));
    out.put(
        (isNewLane ? NEW_LANE : 0)
            | (tiebreak(row) != 0 ? HAS_TIEBREAK : 0)
            | ((made == null ? cut.get(row) : made.isCut()) ? IS_CUT : 0)
            | (digest != 0 ? HAS_DIGEST : 0));
    if (isNewLane) {
      out.writeText(lane(row));
    }
    out.writeLong(positions[row] - (isNewLane ? 0 : positions[previous]));
    if (tiebreak(row) != 0) {
      out.writeLong(tiebreak(row));
    }
    if (digest != 0) {
      out.writeLong(digest);
    }
    if (made == null) {
      out.writeBytes(buffer(row), starts[row], ends[row]);
    } else {
      out.writeBytes(made.buffer(), made.from(), made.to());
    }
  }

  void read(int row, ByteReader in) {
    int flags = in.get();
    boolean isNewLane = (flags & NEW_LANE) != 0;
    originOf[row] = isNewLane ? origin(in.readText(), in.array(), null) : originOf[row - 1];
    positions[row] = in.readLong() + (isNewLane ? 0 : positions[row - 1]);
    if ((flags & HAS_TIEBREAK) != 0) {
      setTiebreak(row, in.readLong());
    }
    if ((flags & HAS_DIGEST) != 0) {
      digests = digests.length == 0 ? new long[positions.length] : digests;
      digests[row] = in.readLong();
    }
    if ((flags & IS_CUT) != 0) {
      cut.set(row);
    }
    setBytes(row, in.skipBytes(), in.position());
  }

  @SuppressWarnings("ReferenceEquality") // An equal lane that is missed only costs a little room.
  private int origin(String lane, byte[] buffer, @Nullable RowSource source) {
    Origin last = originCount == 0 ? null : origins[originCount - 1];
    if (last == null || last.buffer != buffer || last.source != source || last.lane != lane) {
      origins = originCount < origins.length ? origins : Arrays.copyOf(origins, 4 * originCount);
      origins[originCount++] = new Origin(lane, buffer, source);
    }
    return originCount - 1;
  }

  private void setBytes(int row, int from, int to) {
    starts[row] = from;
    ends[row] = to;
    byteCount += to - from;
  }

  public long tiebreak(int row) {
    return tiebreaks.length == 0 ? 0 : tiebreaks[row];
  }

  private void setTiebreak(int row, long tiebreak) {
    tiebreaks = tiebreaks.length == 0 ? new long[positions.length] : tiebreaks;
    tiebreaks[row] = tiebreak;
  }
}
