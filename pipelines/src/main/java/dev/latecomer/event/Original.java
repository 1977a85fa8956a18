package dev.latecomer.event;

import java.util.Arrays;

/**
 * A record as it was read, and where. The bytes are a slice of a read buffer that is never reused.
 *
 * @param lane the file's name, or the partition's
 * @param position the line on which the record starts, or its offset in the partition
 * @param tiebreak tells apart the items of a JSON array that share a line; otherwise 0
 * @param isCut whether the record was over the size limit, and only its start is here
 */
@SuppressWarnings(
    "ArrayRecordComponent") // Copying each record's bytes would double the cost of reading.
public record Original(
    String lane, long position, long tiebreak, byte[] buffer, int from, int to, boolean isCut) {

  public static Original whole(String lane, long position, byte[] bytes) {
    return new Original(lane, position, 0, bytes, 0, bytes.length, false);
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
