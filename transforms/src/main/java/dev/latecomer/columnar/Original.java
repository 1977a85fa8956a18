package dev.latecomer.columnar;

import java.util.Arrays;

/**
 * A record as it was read, and where. Its bytes are a slice of a read buffer that is never written
 * again. A reader points one instance at each record in turn, so whoever keeps it takes a {@link
 * #copy}.
 */
public final class Original {
  private String lane = "";
  private long position;
  private long tiebreak;
  private byte[] buffer = {};
  private int from;
  private int to;
  private boolean isCut;

  public static Original whole(String lane, long position, byte[] bytes) {
    return new Original().at(lane, position, 0).of(bytes, 0, bytes.length, false);
  }

  public Original at(String name, long place, long within) {
    lane = name;
    position = place;
    tiebreak = within;
    return this;
  }

  public Original of(byte[] bytes, int start, int end, boolean isOnlyItsStart) {
    buffer = bytes;
    from = start;
    to = end;
    isCut = isOnlyItsStart;
    return this;
  }

  public Original copy() {
    return new Original().at(lane, position, tiebreak).of(buffer, from, to, isCut);
  }

  /** The file's name, or the partition's. */
  public String lane() {
    return lane;
  }

  /** The line on which the record starts, or its offset in the partition. */
  public long position() {
    return position;
  }

  /** Tells apart records that share a line; otherwise 0. */
  public long tiebreak() {
    return tiebreak;
  }

  public byte[] buffer() {
    return buffer;
  }

  public int from() {
    return from;
  }

  public int to() {
    return to;
  }

  /** Whether the record was over the size limit, and only its start is here. */
  public boolean isCut() {
    return isCut;
  }

  public byte[] bytes() {
    return Arrays.copyOfRange(buffer, from, to);
  }

  public int length() {
    return to - from;
  }

  public String place() {
    return lane + ":" + position;
  }
}
