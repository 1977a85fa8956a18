package dev.latecomer.job;

import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Reason;
import dev.latecomer.store.Shelf;
import dev.latecomer.store.StoreFn;
import java.io.IOException;
import java.util.List;

/** Stores audit records. It must run in the global window, where nothing can drop them as late. */
final class StoreAuditFn extends StoreFn<AuditRecord, Note> {
  private static final long serialVersionUID = 1;

  StoreAuditFn(String folder, boolean survivesPowerLoss) {
    super(folder, survivesPowerLoss);
  }

  @ProcessElement
  public void store(@Element AuditRecord record, OutputReceiver<Note> notes) throws IOException {
    draft(Shelf.AUDIT).add(record);
    if (record.reason() == Reason.DUPLICATE) {
      notes.output(new Note(List.of(), 1));
    }
  }
}
