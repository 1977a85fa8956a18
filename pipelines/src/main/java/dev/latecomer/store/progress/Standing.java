package dev.latecomer.store.progress;

/** Where a lane stands, as its reader tells the other readers. */
public record Standing(long watermark, Pace pace) {
  /** What the lane is doing. */
  public enum Pace {
    /** Much is waiting to be read. */
    CATCHING_UP,
    KEEPING_UP,
    /** It has been silent for its source's timeout, and has no backlog. */
    IDLE,
    ENDED
  }
}
