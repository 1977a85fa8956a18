package dev.latecomer.source;

import dev.latecomer.config.SourceSpec;
import dev.latecomer.event.Reading;
import dev.latecomer.format.InputFile;
import dev.latecomer.format.RecordFile;
import dev.latecomer.row.Decision;
import dev.latecomer.store.Journal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** One lane of files, taken as they appear in a folder. */
final class WatchFeed implements Feed {
  private static final long LOOK_EVERY_MILLIS = 1000;
  private static final long PAUSE_NANOS = 20_000_000;

  private final SourceSpec source;
  private final Journal journal;
  private final List<InputFile> taken;
  private final Set<String> takenNames = new HashSet<>();
  private final FileReadings readings;
  private final Lane lane;
  private List<InputFile> waiting = List.of();
  private long lookedAt;
  private boolean isCaughtUp;

  WatchFeed(SourceContext context, LaneState state, long now) throws IOException {
    source = context.source();
    journal = context.journal();
    taken = new ArrayList<>(journal.files(source.name()));
    taken.forEach(file -> takenNames.add(file.name()));
    readings = new FileReadings(taken, source, context.plan().formats(), state.cursor());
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
      } else if (block.size() > 0 || !takeNext(now)) {
        isCaughtUp = waiting.isEmpty() && block.size() == 0;
        // The Direct runner would ask again at once.
        LockSupport.parkNanos(block.size() > 0 ? 0 : PAUSE_NANOS);
        return;
      }
    }
  }

  /** A file is taken once its size has stayed the same between two looks. */
  private boolean takeNext(long now) throws IOException {
    if (now - lookedAt < LOOK_EVERY_MILLIS) {
      return false;
    }
    lookedAt = now;
    Set<InputFile> before = Set.copyOf(waiting);
    waiting =
        InputFiles.match(source.input()).stream()
            .filter(file -> !takenNames.contains(file.name()) && file.size() > 0)
            .toList();
    List<Decision> decisions = new ArrayList<>();
    for (InputFile file : waiting.stream().takeWhile(before::contains).toList()) {
      // A file with the wrong columns stops the job here, while it can still be moved away.
      RecordFile.open(file, source).close();
      decisions.add(
          new Decision(
              Decision.Kind.NEXT_FILE,
              source.name(),
              0,
              (long) taken.size() + decisions.size(),
              0,
              file));
    }
    journal.write(decisions);
    for (InputFile file : waiting.subList(0, decisions.size())) {
      taken.add(file);
      takenNames.add(file.name());
    }
    return !decisions.isEmpty();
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
