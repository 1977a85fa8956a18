package dev.latecomer.store.snapshot;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.latecomer.row.Cursor;
import dev.latecomer.row.Disorder;
import dev.latecomer.row.LaneStatus;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Where a lane stands at a cut. Its next record begins a page.
 *
 * @param leader the place of the record that set the watermark, or empty
 * @param lostOffsets those that retention took after the last page's records
 */
public record Position(
    LaneStatus status,
    Cursor cursor,
    String leader,
    long lostOffsets,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Disorder disorder)
    implements Serializable {
  public Position with(LaneStatus changed) {
    return new Position(
        changed,
        cursor,
        changed.watermark() == status.watermark() ? leader : "",
        lostOffsets,
        disorder);
  }
}
