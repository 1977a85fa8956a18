package dev.latecomer.store;

import java.io.IOException;
import java.time.Instant;
import java.util.Optional;

/** When reconciling last ran to its end, whether or not it found anything to change. */
public record LastReconcile(Instant at, long durationMillis) {
  private static final String NAME = JobFolder.STATUS + "/reconcile.json";

  public static Optional<LastReconcile> read(Storage storage) throws IOException {
    return JobFolder.read(storage, NAME, LastReconcile.class);
  }

  public void write(Storage storage) throws IOException {
    try (Draft draft = new Draft(storage)) {
      draft.add(this);
      draft.commit(NAME, false);
    }
  }
}
