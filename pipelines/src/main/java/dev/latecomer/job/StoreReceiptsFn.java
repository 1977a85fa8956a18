package dev.latecomer.job;

import dev.latecomer.row.Receipt;
import dev.latecomer.source.Block;
import dev.latecomer.store.Shelf;
import dev.latecomer.store.StoreFn;
import java.io.IOException;

/** Stores the readers' receipts, and passes on how far each lane has come. */
final class StoreReceiptsFn extends StoreFn<Block, Note> {
  private static final long serialVersionUID = 1;

  StoreReceiptsFn(String folder, boolean survivesPowerLoss) {
    super(folder, survivesPowerLoss);
  }

  @ProcessElement
  public void store(@Element Block block, OutputReceiver<Note> notes) throws IOException {
    for (Receipt receipt : block.receipts) {
      draft(Shelf.RECEIPTS).add(receipt);
    }
    notes.output(new Note(block.lanes, 0));
  }
}
