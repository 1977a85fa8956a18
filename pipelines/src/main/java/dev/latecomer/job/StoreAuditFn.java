package dev.latecomer.job;

import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Reason;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.StoreFn;
import java.io.IOException;
import java.util.List;

/** Stores audit records. It must run in the global window, where nothing can drop them as late. */
final class StoreAuditFn extends StoreFn<AuditRecord, StatusUpdate> {
  private static final long serialVersionUID = 1;

  StoreAuditFn(String folder, boolean survivesPowerLoss) {
    super(folder, survivesPowerLoss);
  }

  @ProcessElement
  public void store(@Element AuditRecord record, OutputReceiver<StatusUpdate> notes)
      throws IOException {
    file(FileKind.AUDIT).add(record);
    if (record.reason() == Reason.DUPLICATE) {
      notes.output(new StatusUpdate(List.of(), 1));
    }
  }
}
