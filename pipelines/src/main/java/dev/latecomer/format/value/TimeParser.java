package dev.latecomer.format.value;

/** Reads one way of writing times. Digits finer than a millisecond are floored. */
@FunctionalInterface
public interface TimeParser {
  /** Epoch milliseconds. A failure's reason completes the sentence "the value ...". */
  long parse(CharSequence text) throws BadValue;
}
