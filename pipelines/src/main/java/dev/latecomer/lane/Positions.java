package dev.latecomer.lane;

import dev.latecomer.store.Commit;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * A record's place in its source, as {@code _position} gives it to a version.
 *
 * <p>It is the index of its lane times 10^12, plus its sequence. Folders store it.
 */
public final class Positions {
  private static final long PER_LANE = 1_000_000_000_000L;
  private static final int DECIMALS_IN_A_CORRECTION = 9;

  private Positions() {}

  /**
   * A lane that began later, as a shard does after a split, comes after the older ones. A corrected
   * file's records all lie where its first version began.
   */
  public static BigDecimal of(int lane, long sequence, Commit.@Nullable Rank corrects) {
    return corrects == null
        ? BigDecimal.valueOf(lane * PER_LANE + sequence)
        : of(corrects.laneIndex(), corrects.sequence(), null)
            .add(BigDecimal.valueOf(sequence + 1, DECIMALS_IN_A_CORRECTION));
  }
}
