package dev.latecomer.columnar;

/**
 * Rows of a columnar file. They have no bytes of their own, so those are made for the few that need
 * them.
 */
public interface RowSource {
  /**
   * Gives the record its bytes. It may be called on any thread, after the file's reader was closed.
   */
  Original original(int index, Original record);

  /**
   * A hash of the row's values in the columns that the job reads. It is never 0. Folders store it,
   * so it must not change.
   */
  long digest(int index);
}
