package dev.latecomer.job;

import dev.latecomer.row.Receipt;
import dev.latecomer.source.Block;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.StoreFn;
import java.io.IOException;

/** Stores the readers' receipts, and passes on how far each lane has come. */
final class StoreReceiptsFn extends StoreFn<Block, StatusUpdate> {
  private static final long serialVersionUID = 1;

  StoreReceiptsFn(String folder, boolean survivesPowerLoss) {
    super(folder, survivesPowerLoss);
  }

  @ProcessElement
  public void store(@Element Block block, OutputReceiver<StatusUpdate> notes) throws IOException {
    for (Receipt receipt : block.receipts) {
      file(FileKind.RECEIPTS).add(receipt);
    }
    notes.output(new StatusUpdate(block.lanes, 0));
  }
}
