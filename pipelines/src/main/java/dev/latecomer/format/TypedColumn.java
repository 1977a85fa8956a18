package dev.latecomer.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.columnar.DecimalColumn;
import dev.latecomer.columnar.Dictionary;
import dev.latecomer.columnar.RowRun;
import dev.latecomer.columnar.TextSlices;
import dev.latecomer.format.value.BadValue;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One field of some rows of a columnar file. A batch's row is at {@code first + row} here. */
public interface TypedColumn {
  /** Those of the wanted fields, with null for one that the file lacks. */
  record Batch(RowRun rows, List<@Nullable TypedColumn> columns) {}

  /**
   * Sets a row to its text, which is empty for null. It never writes to an array that it has given
   * out.
   */
  void text(int index, TextSlices into, int row) throws BadValue;

  /** Whether its texts are numbers with a decimal point. */
  default boolean isNumber() {
    return false;
  }

  /** Whether its texts are ISO-8601, whatever the job's time format. */
  default boolean isTime() {
    return false;
  }

  /** Sets the numbers without a text in between, or returns false if it cannot. */
  default boolean numbers(int first, int[] rows, DecimalColumn into, int offset) {
    return false;
  }

  /**
   * Likewise for times, in epoch milliseconds. Returns the rows that it has left to be read from
   * their texts.
   */
  default int[] times(int first, int[] rows, ZoneId zone, long[] into) {
    return rows;
  }

  /** Likewise for a dictionary's codes of its texts. */
  default boolean codes(int first, int[] rows, Dictionary dictionary, int[] into) {
    return false;
  }

  static TypedColumn constant(String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    return (index, into, row) -> into.set(row, utf8, 0, utf8.length);
  }
}
