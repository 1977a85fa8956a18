package dev.latecomer.job;

import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Reason;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.StoreFn;
import java.io.IOException;
import java.util.List;

/** Stores audit records. It must run in the global window, where nothing can drop them as late. */
final class StoreAuditFn extends StoreFn<List<AuditRecord>, StatusUpdate> {
  private static final long serialVersionUID = 1;

  StoreAuditFn(String folder, boolean survivesPowerLoss) {
    super(folder, survivesPowerLoss);
  }

  @ProcessElement
  public void store(@Element List<AuditRecord> records, OutputReceiver<StatusUpdate> notes)
      throws IOException {
    for (AuditRecord record : records) {
      file(FileKind.AUDIT).add(record);
    }
    long duplicates =
        records.stream().filter(record -> record.reason() == Reason.DUPLICATE).count();
    if (duplicates > 0) {
      notes.output(new StatusUpdate(List.of(), duplicates));
    }
  }
}
