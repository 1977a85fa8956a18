package dev.latecomer.expression;

import dev.latecomer.problem.Words;
import java.math.BigDecimal;

/**
 * Why an operation has no result for one record. It completes a sentence that starts with the
 * operation's place.
 */
final class NoValue extends Exception {
  private static final long serialVersionUID = 1;
  private static final BigDecimal FAR = BigDecimal.valueOf(1 << 29);

  NoValue(String cause) {
    super(cause, null, false, false);
  }

  /** A count or a position. One beyond any text's length is as good as any other. */
  static int unlessWhole(BigDecimal number) throws NoValue {
    if (number.scale() > 0 && number.stripTrailingZeros().scale() > 0) {
      throw new NoValue("needs a whole number, and has " + Words.quote(number.toPlainString()));
    }
    return number.min(FAR).max(FAR.negate()).intValue();
  }
}
