package dev.latecomer.source;

import dev.latecomer.event.Reading;
import dev.latecomer.row.Cursor;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Parses the next stretch of a lane on another core while this one is being counted. Its readings,
 * cursors and failures are those of the lane, in the same order.
 */
final class ReadAhead implements Readings {
  private static final int FIRST_STRETCH = 256;
  private static final int LONGEST_STRETCH = 16_384;
  private static final Executor THREADS =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "read-ahead");
            thread.setDaemon(true);
            return thread;
          });

  /** Some readings, each with the cursor after it. A null reading is the lane's end. */
  private static final class Stretch {
    final @Nullable Reading[] readings;
    final long[] cursors;
    int size;
    // Kept here, off the cache line that the other core reads the lane from.
    int taken;
    @Nullable Exception failure;

    Stretch(int capacity) {
      readings = new Reading[capacity];
      cursors = new long[3 * capacity];
    }

    void add(@Nullable Reading reading, Cursor after) {
      cursors[3 * size] = after.file();
      cursors[3 * size + 1] = after.offset();
      cursors[3 * size + 2] = after.line();
      readings[size++] = reading;
    }

    Cursor cursorAfter(int index) {
      return new Cursor((int) cursors[3 * index], cursors[3 * index + 1], cursors[3 * index + 2]);
    }

    boolean isLast() {
      return failure != null || (size > 0 && readings[size - 1] == null);
    }
  }

  private final Readings lane;
  private Cursor beforeCurrent;
  private Stretch current = new Stretch(0);
  private @Nullable CompletableFuture<Stretch> coming;

  ReadAhead(Readings lane) {
    this.lane = lane;
    this.beforeCurrent = lane.cursor();
  }

  @Override
  public @Nullable Reading next() throws IOException {
    return current.taken < current.size || advance() ? current.readings[current.taken++] : null;
  }

  private boolean advance() throws IOException {
    if (!current.isLast()) {
      beforeCurrent = cursor();
      current = coming == null ? read(FIRST_STRETCH) : coming.join();
      int capacity = Math.min(LONGEST_STRETCH, current.size * 2);
      coming =
          current.isLast() ? null : CompletableFuture.supplyAsync(() -> read(capacity), THREADS);
    }
    if (current.taken == current.size && current.failure instanceof IOException failure) {
      throw failure;
    }
    if (current.taken == current.size && current.failure instanceof RuntimeException failure) {
      throw failure;
    }
    return current.taken < current.size;
  }

  private Stretch read(int capacity) {
    Stretch stretch = new Stretch(capacity);
    try {
      for (long bytes = 0; stretch.size < capacity && bytes < Feed.MOST_BYTES; ) {
        Reading reading = lane.next();
        stretch.add(reading, lane.cursor());
        if (reading == null) {
          break;
        }
        bytes += reading.original().length();
      }
    } catch (IOException | RuntimeException e) {
      stretch.failure = e;
    }
    return stretch;
  }

  @Override
  public Cursor cursor() {
    return current.taken == 0 ? beforeCurrent : current.cursorAfter(current.taken - 1);
  }

  @Override
  public void close() throws IOException {
    try (lane) {
      if (coming != null) {
        coming.join();
      }
    }
  }
}
