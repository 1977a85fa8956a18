package dev.latecomer.connector;

import dev.latecomer.row.Cursor;

/** Where a {@link SourceReader} puts one lane's records. */
public interface LaneOutput {
  int index();

  /** Where the next record is. */
  Cursor cursor();

  long recordsRead();

  /** No later record will carry an earlier stamp. */
  long promise();

  /** Whether it takes no more records in this run. */
  boolean hasEnded();

  /** Whether it is so far ahead of another lane that it had better wait. It still takes records. */
  default boolean isHeldBack() {
    return false;
  }

  void accept(Records records);

  /** Moves the cursor over places that hold no record. */
  void skipTo(Cursor next);

  /** Notes places whose records expired before they were read. */
  void lose(long places);

  void end();
}
