package dev.latecomer.row;

import java.io.Serializable;

/** A lane, by its source's place in name order and its own place in the source. */
public record LaneId(int source, int index) implements Serializable {

  public static LaneId ofRank(long rank) {
    return new LaneId((int) (rank >> Integer.SIZE), (int) rank);
  }

  /** One number that orders lanes by source and then by index. */
  public long rank() {
    return (long) source << Integer.SIZE | index;
  }
}
