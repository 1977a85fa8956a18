package dev.latecomer.store;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.latecomer.row.LaneStatus;
import dev.latecomer.time.TimeRules;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;

/**
 * The completeness marker of a job, or of one source of a job that keeps its sources apart.
 *
 * @param completeThrough every window whose expiry is at or before this watermark has its final
 *     rows stored, and every record stamped before it has its audit record and receipt stored
 */
public record Status(
    long completeThrough, List<LaneStatus> lanes, long duplicates, Instant updatedAt)
    implements Serializable {
  public static final Status NOT_STARTED =
      new Status(TimeRules.START_OF_TIME, List.of(), 0, Instant.EPOCH);

  public Status {
    requireNonNull(lanes, "lanes");
  }

  @JsonIgnore
  public boolean isFinished() {
    return completeThrough == TimeRules.END_OF_TIME;
  }
}
