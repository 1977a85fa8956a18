package dev.latecomer.format.value;

/** How a field's numbers mark their decimals. */
public enum NumberStyle {
  /** 1,234.5 */
  POINT,
  /** 1.234,5 */
  COMMA,
  /** Nothing has shown which. 1.234 is taken as a decimal, and 1,234 is not guessed at. */
  LIKELY_POINT,
  /** Nothing has shown which, in a file with semicolons. Neither 1.234 nor 1,234 is guessed at. */
  UNKNOWN
}
