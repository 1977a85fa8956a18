package dev.latecomer.lineage;

import dev.latecomer.config.JobSpec;
import dev.latecomer.row.RestatedWindows;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One moment of a run or a reconcile.
 *
 * @param command what was done, such as run
 * @param folder the job's, as an absolute path or a URL
 * @param ledger its counts by name, once they are known
 * @param restated the windows whose rows it changed
 */
public record LineageEvent(
    Type type,
    UUID run,
    String command,
    JobSpec job,
    String folder,
    Map<String, Object> ledger,
    RestatedWindows restated,
    @Nullable String error) {
  /**
   * A run has a start, and then one of the others. One that goes on without its client is running.
   */
  public enum Type {
    START,
    RUNNING,
    COMPLETE,
    ABORT,
    FAIL
  }
}
