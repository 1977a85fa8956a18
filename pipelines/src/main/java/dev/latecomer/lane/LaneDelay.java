package dev.latecomer.lane;

import dev.latecomer.columnar.BlockStamper;
import dev.latecomer.columnar.JudgedBlock;
import dev.latecomer.config.DelayRule;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.row.Disorder;
import org.jspecify.annotations.Nullable;

/** The delay that holds for each of a lane's records, which is fixed or tuned. */
final class LaneDelay {
  private final long fixed;
  private final @Nullable TunedDelay tuned;

  /** It follows the other a page at a time, to tell each receipt how its page began. */
  private final @Nullable TunedDelay paged;

  private long[] delays = new long[0];
  private int judged;

  LaneDelay(SourceSpec source, @Nullable Disorder from) {
    DelayRule rule = source.delayRule();
    fixed = source.watermarkDelay().toMillis();
    tuned = rule == null ? null : new TunedDelay(rule, from);
    paged = rule == null ? null : new TunedDelay(rule, from);
  }

  void begin(int rows) {
    judged = 0;
    delays = tuned == null || delays.length >= rows ? delays : new long[rows];
  }

  void judgeUpTo(BlockStamper stamper, BlockStamper.Pass pass, int end) {
    if (tuned == null) {
      pass.judgeUpTo(end);
    } else {
      tuned.judge(stamper, pass, judged, end, delays);
      judged = Math.max(judged, end);
    }
  }

  /** That of a row of the last block. */
  long at(int row) {
    return tuned == null ? fixed : delays[row];
  }

  /** Notes rows that a page has taken. */
  void pass(JudgedBlock block, int from, int to) {
    if (paged != null) {
      paged.learn(block, from, to);
    }
  }

  /** How it stands after the rows that pages have taken. */
  @Nullable Disorder state() {
    return paged == null ? null : paged.state();
  }
}
