package dev.latecomer.combine;

import dev.latecomer.columnar.JudgedBlock;
import dev.latecomer.columnar.Rows;
import dev.latecomer.columnar.Verdicts;
import dev.latecomer.version.Fate;
import dev.latecomer.version.Outcome;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.TupleTag;

/**
 * Takes the withdrawals out of blocks whose records have no other versions, so that the rest can be
 * combined before the shuffle. Each record must have one window.
 */
public final class SetAsideFn extends DoFn<JudgedBlock, JudgedBlock> {
  public static final TupleTag<JudgedBlock> REST = new TupleTag<>("rest");

  private static final long serialVersionUID = 1L;

  @ProcessElement
  public void setAside(@Element JudgedBlock block, MultiOutputReceiver out) {
    int[] rows =
        !block.events().hasWithdrawals()
            ? new int[0]
            : Rows.filter(
                Rows.upTo(block.size()),
                row -> block.events().withdraws(row) && block.verdictsOf(row).isCounted());
    if (rows.length == 0) {
      out.get(REST).output(block);
      return;
    }
    List<Verdicts> verdicts = new ArrayList<>(block.verdicts());
    verdicts.add(Verdicts.FILTERED);
    int[] codes = block.codes().clone();
    List<Outcome<BlockVersion>> outcomes = new ArrayList<>(rows.length);
    for (int row : rows) {
      codes[row] = verdicts.size() - 1;
      outcomes.add(
          new Outcome<>(
              Fate.WITHDRAWAL,
              new BlockVersion(block.stamped(), row),
              block.verdictsOf(row).windows().get(0),
              null));
    }
    out.get(REST).output(new JudgedBlock(block.stamped(), verdicts, codes));
    out.get(AmendBlocks.OUTCOMES).output(outcomes);
  }
}
