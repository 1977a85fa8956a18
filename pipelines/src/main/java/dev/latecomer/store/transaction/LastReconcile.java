package dev.latecomer.store.transaction;

import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;

/** When reconciling last ran to its end, whether or not it found anything to change. */
public record LastReconcile(Instant at, long durationMillis) {
  private static final String NAME = "reconcile";

  public static Optional<LastReconcile> read(Storage storage) throws IOException {
    return JobFolder.readStatusFile(storage, NAME, LastReconcile.class);
  }

  public void write(Storage storage) throws IOException {
    JobFolder.writeStatusFile(storage, NAME, this);
  }
}
