package dev.latecomer.job;

import dev.latecomer.lane.Rewind;
import dev.latecomer.store.Stage;
import dev.latecomer.store.snapshot.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * Where a pipeline starts.
 *
 * @param snapshot has the open windows to take up again
 * @param stage where it leaves its own at a cut; a job that cannot resume has none
 * @param pausesAtEnd whether its input ends only for this run
 */
public record RunStart(
    Rewind rewind, Snapshot snapshot, @Nullable Stage stage, boolean pausesAtEnd) {
  /** That of a job which reads all its input in one run. */
  public static final RunStart ONLY_RUN = new RunStart(Rewind.NONE, Snapshot.NONE, null, false);
}
