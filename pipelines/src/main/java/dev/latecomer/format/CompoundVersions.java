package dev.latecomer.format;

import dev.latecomer.columnar.EventBlock;
import dev.latecomer.config.Versioning;
import java.math.BigDecimal;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A version of several parts as one number with the same order. Each part lies 30 decimal places
 * below the one before, where it cannot outweigh the least difference in that. Folders store these
 * numbers, so the scheme must not change.
 *
 * <p>So each part may have 20 digits and 9 decimals.
 */
public final class CompoundVersions {
  static final int MOST_DIGITS = 20;
  static final int MOST_DECIMALS = 9;
  private static final int PLACES_PER_PART = MOST_DIGITS + MOST_DECIMALS + 1;

  private CompoundVersions() {}

  static boolean fits(BigDecimal part) {
    BigDecimal least = part.stripTrailingZeros();
    return least.scale() <= MOST_DECIMALS && least.precision() - least.scale() <= MOST_DIGITS;
  }

  /** What the part at this place, from 0, adds to its version. */
  static BigDecimal shareOf(BigDecimal part, int place) {
    return part.movePointLeft(place * PLACES_PER_PART);
  }

  /** Gives the parsed versions their records' positions, which a parser does not know. */
  public static void addPositions(
      EventBlock events, @Nullable Versioning versioning, IntFunction<BigDecimal> positionOfRow) {
    for (int row = 0;
        versioning != null && versioning.positionAt() >= 0 && row < events.size();
        row++) {
      BigDecimal fields = events.version(row);
      if (fields != null) {
        events
            .versions()
            .set(row, fields.add(shareOf(positionOfRow.apply(row), versioning.positionAt())));
      }
    }
  }
}
