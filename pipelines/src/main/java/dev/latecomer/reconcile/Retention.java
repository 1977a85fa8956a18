package dev.latecomer.reconcile;

import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Json;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.files.Lines;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Cuts resolved audit records down to the few fields that the ledger counts. */
public final class Retention {
  private Retention() {}

  /** Returns how many it removed. A duplicate is as old as its window's end. */
  static long apply(JobFolder folder, Instant resolvedBefore, boolean isDryRun) throws IOException {
    Set<String> due = new HashSet<>();
    Audit.read(
        folder,
        entry -> {
          Instant since =
              entry.resolution() != null ? entry.resolution().at() : entry.record().windowEnd();
          if (!entry.isPending()
              && !entry.record().isRemoved()
              && since != null
              && !since.isAfter(resolvedBefore)) {
            due.add(entry.record().id());
          }
        });
    for (Storage.Entry file :
        due.isEmpty() || isDryRun ? List.<Storage.Entry>of() : Audit.files(folder)) {
      try (InProgressFile rewritten = new InProgressFile(folder.storage())) {
        boolean[] isChanged = {false};
        Lines.read(
            folder.storage(),
            file.name(),
            line -> {
              AuditRecord record = Audit.parse(line);
              isChanged[0] |= due.contains(record.id());
              rewritten.addLine(due.contains(record.id()) ? Json.bytes(record.removed()) : line);
            });
        if (isChanged[0]) {
          rewritten.commit(file.name(), true);
        }
      } catch (NoSuchFileException mergedByTheJob) {
        // Its records are in a newer file, which the next run finds.
      }
    }
    return due.size();
  }
}
