package dev.latecomer.table;

/** Some rows that are being written a column at a time. In each column they are set in order. */
public interface RowsOut {

  /** One of them, counting from 0. It is good until the next call. */
  RowOut row(int index);

  /** Sets a column of whole numbers or times in each of them. */
  void wholes(Column column, long[] values);

  /** Sets a column of texts to the same in those from one index up to another. */
  void repeat(Column column, byte[] text, int from, int to);
}
