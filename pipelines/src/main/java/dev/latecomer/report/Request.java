package dev.latecomer.report;

import dev.latecomer.row.Cell;
import dev.latecomer.store.result.RollUp;
import dev.latecomer.store.result.RowChoice;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a report was asked to show.
 *
 * @param job the name of the job's folder
 * @param currency that of the first sum
 * @param close the name of the close whose period is wanted
 * @param choice with a roll-up, its times are of the coarser windows
 */
public record Request(
    String job,
    @Nullable String title,
    @Nullable String currency,
    @Nullable String close,
    @Nullable Instant asOf,
    RowChoice choice,
    @Nullable RollUp rollUp) {

  /** The job's own rows that are wanted. */
  RowChoice rows() {
    return rollUp == null ? choice : rollUp.partsOf(choice);
  }

  /** The row of the page that one of the job's is a part of. */
  Cell shown(Cell row) {
    return rollUp == null ? row : rollUp.cellOf(row);
  }
}
