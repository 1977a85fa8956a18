package dev.latecomer.connector;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Brings some lanes of one source their records. */
public interface SourceReader extends Closeable {
  /** A backlog of this many records counts as catching up. */
  long LARGE_BACKLOG = 20_000;

  /**
   * Gives the lanes up to this many records, without waiting long for any. The number never falls.
   */
  void poll(int most) throws IOException;

  /** Whether it is known that the lane has nothing waiting to be read. */
  default boolean hasNoBacklog(int lane) {
    return false;
  }

  /**
   * Whether the lane has so much waiting that it will be read flat out for a while. Lanes that are
   * far ahead of such a lane are held back.
   */
  default boolean isCatchingUp(int lane) {
    return false;
  }

  /**
   * The successors that it knows of. It knows a lane's before it gives that lane {@link
   * Cursor#EXHAUSTED}.
   */
  default List<Successor> successors() {
    return List.of();
  }

  /** Also reads the lane of one of its successors. */
  default void add(LaneOutput lane) {
    throw new IllegalStateException("It has no successors");
  }

  /** About how much is waiting to be read, if that is known without asking. */
  default OptionalLong backlogBytes() {
    return OptionalLong.empty();
  }

  /**
   * Tells the source how far the lanes have been read, for its own tools. Returns a warning if that
   * failed.
   */
  default Optional<String> publishPositions(boolean isLastTime) {
    return Optional.empty();
  }
}
