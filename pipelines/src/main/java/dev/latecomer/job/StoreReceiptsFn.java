package dev.latecomer.job;

import dev.latecomer.lane.SourceBatch;
import dev.latecomer.row.Receipt;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.StoreFn;
import java.io.IOException;

/** Stores the readers' receipts, and passes on how far each lane has come. */
final class StoreReceiptsFn extends StoreFn<SourceBatch, StatusUpdate> {
  private static final long serialVersionUID = 1;

  StoreReceiptsFn(String folder, boolean survivesPowerLoss) {
    super(folder, survivesPowerLoss);
  }

  @ProcessElement
  public void store(@Element SourceBatch batch, OutputReceiver<StatusUpdate> notes)
      throws IOException {
    for (Receipt receipt : batch.receipts) {
      file(FileKind.RECEIPTS).add(receipt);
    }
    notes.output(new StatusUpdate(batch.lanes, 0));
  }
}
