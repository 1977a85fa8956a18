package dev.latecomer.source;

import dev.latecomer.event.Reading;
import dev.latecomer.store.JobFolder;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** One lane of files, taken as they appear in a folder. */
final class WatchFeed implements Feed {
  private static final long PAUSE_NANOS = 20_000_000;

  private final WatchedFolder folder;
  private final FileReadings readings;
  private final Lane lane;
  private boolean isCaughtUp;

  WatchFeed(SourceContext context, LaneState state, long now) throws IOException {
    // A checkpoint holds the options that the job began with, and the rules for files may change.
    JobFolder job = JobFolder.open(context.folder());
    folder = new WatchedFolder(job.job().source(context.source().name()), job.storage());
    readings =
        new FileReadings(
            folder.files(), context.source(), context.plan().formats(), state.cursor());
    lane = new Lane(context, state, readings::cursor, now);
  }

  @Override
  public List<Lane> lanes() {
    return List.of(lane);
  }

  @Override
  public void fill(Block block, int records, long now) throws IOException {
    isCaughtUp = false;
    while (block.size() < records && block.bytes < MOST_BYTES) {
      Reading reading = readings.next();
      if (reading != null) {
        lane.accept(reading, block, now);
      } else if (block.size() > 0 || !folder.takeNext(now)) {
        isCaughtUp = folder.isCaughtUp() && block.size() == 0;
        // The Direct runner would ask again at once.
        LockSupport.parkNanos(block.size() > 0 ? 0 : PAUSE_NANOS);
        return;
      }
    }
  }

  @Override
  public boolean hasNoBacklog(Lane ignored) {
    return isCaughtUp;
  }

  @Override
  public void close() {
    readings.close();
  }
}
