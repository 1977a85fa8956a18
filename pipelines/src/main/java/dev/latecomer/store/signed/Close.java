package dev.latecomer.store.signed;

import dev.latecomer.row.Cell;
import java.time.Instant;
import java.util.List;

/**
 * The signing of the windows that end by some time, and after the close before it.
 *
 * @param by who signed
 * @param commit the last one whose rows it saw
 * @param pending what it left waiting in those windows, in words
 * @param isCarried whether a migration brought it from another folder, just after {@code commit}
 */
public record Close(
    String name,
    String by,
    Instant through,
    Instant at,
    int commit,
    List<String> pending,
    boolean isCarried) {

  /** Whether a row is of its period or an earlier one. */
  public boolean covers(Cell row) {
    return row.end() <= through.toEpochMilli();
  }
}
