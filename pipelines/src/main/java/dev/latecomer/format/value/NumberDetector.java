package dev.latecomer.format.value;

import dev.latecomer.columnar.Original;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import java.math.BigDecimal;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Finds a field's decimal mark from those of its values that can be read only one way. */
public final class NumberDetector {
  private static final int ENOUGH = 200;

  private final String field;
  private final @Nullable String givenMark;
  private long onlyPoint;
  private long onlyComma;
  private boolean hasSemicolons;
  private @Nullable String ambiguity;

  public NumberDetector(String field, @Nullable String givenMark) {
    this.field = field;
    this.givenMark = givenMark;
  }

  public void observe(CharSequence value, Original record, boolean inSemicolonFile) {
    hasSemicolons |= inSemicolonFile;
    if (givenMark != null
        || onlyPoint + onlyComma >= ENOUGH
        || value.length() > Limits.NUMBER_CHARS) {
      return;
    }
    String written = value.toString().strip();
    if (!written.contains(",") && !written.contains(".")) {
      return;
    }
    BigDecimal point = reading(written, false);
    BigDecimal comma = reading(written, true);
    if (point != null && comma != null) {
      // Where commas or tabs part the fields, 1.234 is an everyday decimal.
      if (ambiguity == null
          && point.compareTo(comma) != 0
          && (inSemicolonFile || written.contains(","))) {
        ambiguity =
            record.place()
                + ": "
                + Words.quote(written)
                + " in "
                + field
                + " "
                + Numbers.ambiguity(point, comma);
      }
    } else if (point != null) {
      onlyPoint++;
    } else if (comma != null) {
      onlyComma++;
    }
  }

  /** Whether more values could still change the answer. */
  public boolean isUndecided() {
    return ambiguity != null && onlyPoint == onlyComma;
  }

  public NumberStyle result() {
    if (givenMark != null) {
      return NumberStyle.valueOf(givenMark.toUpperCase(Locale.ROOT));
    }
    if (onlyPoint != onlyComma) {
      return onlyPoint > onlyComma ? NumberStyle.POINT : NumberStyle.COMMA;
    }
    if (ambiguity != null) {
      throw new UserError(ambiguity);
    }
    return hasSemicolons ? NumberStyle.UNKNOWN : NumberStyle.LIKELY_POINT;
  }

  private static @Nullable BigDecimal reading(String written, boolean decimalComma) {
    try {
      return Numbers.read(written, decimalComma);
    } catch (BadValue e) {
      return null;
    }
  }
}
