package dev.latecomer.lane;

import dev.latecomer.columnar.BlockStamper;
import dev.latecomer.columnar.JudgedBlock;
import dev.latecomer.columnar.Verdicts;
import dev.latecomer.config.DelayRule;
import dev.latecomer.row.Disorder;
import dev.latecomer.time.TimeRules;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A lane's delay, which follows a percentile of how far its recent events were behind. It changes
 * only at fixed places in the lane, so it depends on the log alone, however that is cut into
 * blocks.
 */
public final class TunedDelay {
  private static final int RECORDS_PER_STEP = 128;

  /** At this many events every count is halved, so that old disorder fades. */
  private static final int MEMORY = 16_384;

  private static final int BUCKETS = 248;

  private final DelayRule rule;
  private final int[] counts = new int[BUCKETS];
  private int total;
  private long largest = TimeRules.START_OF_TIME;
  private long delay;

  /** It starts at its most, because a watermark that has gone too far cannot come back. */
  public TunedDelay(DelayRule rule, @Nullable Disorder from) {
    this.rule = rule;
    delay = from == null ? rule.mostMillis() : rule.bounded(from.delay());
    if (from != null) {
      largest = from.largest();
      IntStream.range(0, from.counts().size()).forEach(i -> counts[i] = from.counts().get(i));
      total = IntStream.of(counts).sum();
    }
  }

  public long millis() {
    return delay;
  }

  Disorder state() {
    int used = BUCKETS;
    while (used > 0 && counts[used - 1] == 0) {
      used--;
    }
    return new Disorder(largest, delay, IntStream.of(counts).limit(used).boxed().toList());
  }

  /** Judges some rows of a block, and notes the delay in force at each. */
  public void judge(BlockStamper stamper, BlockStamper.Pass pass, int from, int to, long[] delays) {
    for (int row = from; row < to; ) {
      int end =
          (int)
              Math.min(
                  to,
                  row + RECORDS_PER_STEP - pass.block().stamped().sequence(row) % RECORDS_PER_STEP);
      stamper.setDelay(delay);
      pass.judgeUpTo(end);
      Arrays.fill(delays, row, end, delay);
      learn(pass.block(), row, end);
      row = end;
    }
  }

  /** Takes in rows that have been judged. */
  void learn(JudgedBlock block, int from, int to) {
    for (int row = from; row < to; row++) {
      Verdicts verdicts = block.verdictsOf(row);
      if (verdicts.movesWatermark()) {
        largest = Math.max(largest, block.events().time(row));
      }
      if (verdicts.isEvent()) {
        counts[bucketOf(largest - block.events().time(row))]++;
        total++;
      }
      if ((block.stamped().sequence(row) + 1) % RECORDS_PER_STEP == 0) {
        step();
      }
    }
  }

  private void step() {
    // Until one event may be beyond the percentile, there are too few to tell it.
    long beyond = (long) total * (1000 - rule.perMille()) / 1000;
    if (beyond > 0) {
      int bucket = 0;
      for (long within = counts[0]; within < total - beyond; within += counts[bucket]) {
        bucket++;
      }
      delay = rule.bounded(topOf(bucket));
    }
    if (total >= MEMORY) {
      Arrays.setAll(counts, i -> counts[i] / 2);
      total = IntStream.of(counts).sum();
    }
  }

  /** Its three highest bits, and where they are. */
  private static int bucketOf(long behind) {
    int shift = Math.max(0, 61 - Long.numberOfLeadingZeros(behind));
    return 4 * shift + (int) (behind >> shift);
  }

  private static long topOf(int bucket) {
    int shift = Math.max(0, bucket / 4 - 1);
    return ((bucket - 4L * shift + 1) << shift) - 1;
  }
}
