package dev.latecomer.columnar;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Events, each with its place in its lane and the watermark that the lane had just before it. */
public final class StampedBlock {
  private final EventBlock events;
  private final long lane;
  private final long firstSequence;

  /** Empty while the rows are consecutive in their lane. */
  private final long[] sequences;

  private final long[] watermarks;
  private final Map<Integer, String> leaders = new HashMap<>();

  /** Its stamps are yet to be set. */
  public StampedBlock(EventBlock events, long lane, long firstSequence) {
    this(events, lane, firstSequence, new long[0], new long[events.size()]);
  }

  /** Events that were stamped earlier, and need not be neighbours in their lane. */
  public StampedBlock(EventBlock events, long lane, long[] sequences, long[] watermarks) {
    this(events, lane, 0, sequences, watermarks);
  }

  private StampedBlock(
      EventBlock events, long lane, long firstSequence, long[] sequences, long[] watermarks) {
    this.events = events;
    this.lane = lane;
    this.firstSequence = firstSequence;
    this.sequences = sequences;
    this.watermarks = watermarks;
  }

  public EventBlock events() {
    return events;
  }

  /** The lane's rank, which with the sequence picks the first of several duplicates. */
  public long lane() {
    return lane;
  }

  public long sequence(int row) {
    return sequences.length == 0 ? firstSequence + row : sequences[row];
  }

  public long watermark(int row) {
    return watermarks[row];
  }

  /**
   * For a too-late event, the place of the record that had set the watermark; empty if none had.
   */
  public String leader(int row) {
    return leaders.isEmpty() ? "" : leaders.getOrDefault(row, "");
  }

  void setWatermark(int row, long watermark) {
    watermarks[row] = watermark;
  }

  void setLeader(int row, String place) {
    leaders.put(row, place);
  }

  void write(int[] rows, ByteWriter out) {
    out.writeLong(rows.length);
    out.writeLong(events.valueFields());
    out.writeLong(lane);
    boolean hasLeaders =
        leaders.keySet().stream().anyMatch(row -> Arrays.binarySearch(rows, row) >= 0);
    out.put(hasLeaders ? 1 : 0);
    int previous = -1;
    for (int row : rows) {
      events.write(row, previous, out);
      out.writeLong(sequence(row) - (previous < 0 ? 0 : sequence(previous)));
      out.writeLong(watermarks[row] - (previous < 0 ? 0 : watermarks[previous]));
      if (hasLeaders) {
        out.writeText(leader(row));
      }
      previous = row;
    }
  }

  static StampedBlock read(ByteReader in) {
    int size = in.readInt();
    StampedBlock block =
        new StampedBlock(
            new EventBlock(size, in.readInt()), in.readLong(), 0, new long[size], new long[size]);
    boolean hasLeaders = in.get() != 0;
    long sequence = 0;
    long watermark = 0;
    for (int row = 0; row < size; row++) {
      block.events.read(in);
      sequence += in.readLong();
      watermark += in.readLong();
      block.sequences[row] = sequence;
      block.watermarks[row] = watermark;
      String leader = hasLeaders ? in.readText() : "";
      if (!leader.isEmpty()) {
        block.setLeader(row, leader);
      }
    }
    return block;
  }
}
