package dev.latecomer.format.value;

/** Reads one way of writing times. Digits finer than a millisecond are floored. */
@FunctionalInterface
public interface TimeParser {
  long UNUSUAL = Long.MIN_VALUE;

  /** Epoch milliseconds. A failure's reason completes the sentence "the value ...". */
  long parse(CharSequence text) throws BadValue;

  /**
   * The same for UTF-8 in a usual spelling, without the cost of a text. Otherwise {@link #UNUSUAL}.
   */
  default long parseUsual(byte[] bytes, int from, int to) {
    return UNUSUAL;
  }
}
