package dev.latecomer.job;

import dev.latecomer.lane.SourceBatch;
import dev.latecomer.row.Receipt;
import dev.latecomer.store.Shelf;
import dev.latecomer.store.StoreFn;
import java.io.IOException;

/** Stores the readers' receipts, and passes on how far each lane has come. */
final class StoreReceiptsFn extends StoreFn<SourceBatch, Note> {
  private static final long serialVersionUID = 1;

  StoreReceiptsFn(String folder, boolean survivesPowerLoss) {
    super(folder, survivesPowerLoss);
  }

  @ProcessElement
  public void store(@Element SourceBatch batch, OutputReceiver<Note> notes) throws IOException {
    for (Receipt receipt : batch.receipts) {
      draft(Shelf.RECEIPTS).add(receipt);
    }
    notes.output(new Note(batch.lanes, 0));
  }
}
