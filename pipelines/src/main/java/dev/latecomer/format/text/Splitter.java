package dev.latecomer.format.text;

import dev.latecomer.columnar.Bytes;
import dev.latecomer.format.value.BadValue;

/** Finds where a record ends. */
public interface Splitter {
  /**
   * Looks for the record that starts at {@code from}, and returns false if it needs more bytes to
   * tell. When {@code isAll} says that there are none, it must decide.
   */
  boolean find(byte[] buffer, int from, int limit, boolean isAll, Extent found) throws BadValue;

  /** Whether the next line starts a new record, so that an oversized one can be passed over. */
  default boolean resumesAtLineEnd() {
    return true;
  }

  /** Whether records are lines, and yet one may follow another on the same line. */
  default boolean sharesLines() {
    return false;
  }

  /** Looks for the end of an oversized record, from anywhere inside it. */
  default boolean findEnd(byte[] buffer, int from, int limit, boolean isAll, Extent found) {
    return found.endLineAt(buffer, from, Bytes.lineEnd(buffer, from, limit), limit, isAll);
  }

  /** Throws if what was last found is no record, whatever fields it has. */
  default void checkLast() throws BadValue {}

  /** Where a record lies. Reused, to spare an allocation for each. */
  final class Extent {
    public int start;
    public int end;

    /** Where the search for the next record starts. */
    public int next;

    /** Whether there is nothing here but space or punctuation. */
    public boolean isBlank;

    /** Whether line ends lie between {@code from} and {@code end}. */
    public boolean spansLines;

    /** Whether another record follows on the same line, where records are otherwise lines. */
    public boolean leavesLineOpen;

    /** Marks a record that may span lines. Always true, for a splitter to return. */
    public boolean value(int from, int to) {
      isBlank = false;
      spansLines = true;
      start = from;
      end = to;
      next = to;
      return true;
    }

    /** Marks all before this place as no record. Always true, for a splitter to return. */
    public boolean passOver(int to) {
      value(to, to);
      isBlank = true;
      return true;
    }

    /** Marks a record that ends at a line end, or returns false if a CR may have an LF to come. */
    public boolean endLineAt(byte[] buffer, int from, int at, int limit, boolean isAll) {
      if (!isAll && (at == limit || (at + 1 == limit && buffer[at] == '\r'))) {
        return false;
      }
      leavesLineOpen = false;
      start = from;
      end = at;
      next =
          at == limit
              ? at
              : at + (buffer[at] == '\r' && at + 1 < limit && buffer[at + 1] == '\n' ? 2 : 1);
      return true;
    }
  }
}
