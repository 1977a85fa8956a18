package dev.latecomer.lane;

import dev.latecomer.connector.SourceReader;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.progress.Heartbeat;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Tells the folder and the source how far a reader has come: now and then, and when it comes to
 * rest.
 */
final class Pulse {
  private final SourceContext context;
  private final List<Lane> lanes;
  private final SourceReader reader;
  private long lastAt;
  private boolean wasAtRest;

  Pulse(SourceContext context, List<Lane> lanes, SourceReader reader) {
    this.context = context;
    this.lanes = lanes;
    this.reader = reader;
  }

  void step(long now) throws IOException {
    boolean isAtRest = lanes.stream().allMatch(Lane::hasEnded);
    if (wasAtRest || (!isAtRest && now - lastAt < Heartbeat.EVERY_MILLIS) || lanes.isEmpty()) {
      return;
    }
    lastAt = now;
    wasAtRest = isAtRest;
    String warning = reader.publishPositions(isAtRest).orElse("");
    if (context.job().isContinuous() || !warning.isEmpty()) {
      Storage storage = Storage.at(context.folder());
      new Heartbeat(
              context.source().name(),
              now,
              lanes.stream().collect(Collectors.toMap(Lane::index, Lane::cursor)),
              storage.hasLocks() && !storage.isUnlocked("run"),
              warning)
          .write(storage);
    }
  }
}
