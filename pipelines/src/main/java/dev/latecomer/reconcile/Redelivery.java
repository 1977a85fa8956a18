package dev.latecomer.reconcile;

import dev.latecomer.row.ResultWriter;
import dev.latecomer.sink.Outbox;
import dev.latecomer.store.Commit;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.store.result.Results;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Gathers committed changes for the job's sinks, including any that a failed reconcile left unsent.
 */
final class Redelivery {
  private Redelivery() {}

  static List<Commit> unsent(JobFolder folder) throws IOException {
    if (!folder.job().hasSinks()) {
      return List.of();
    }
    int delivered = folder.deliveredThrough();
    return folder.commits().stream().filter(commit -> commit.number() > delivered).toList();
  }

  static void gather(JobFolder folder, List<Commit> unsent, Outbox outbox) throws IOException {
    ResultWriter json = new ResultWriter(folder.job().columns());
    Set<Instant> times = unsent.stream().map(Commit::at).collect(Collectors.toSet());
    boolean hasNewRecords = unsent.stream().anyMatch(commit -> !commit.addedFiles().isEmpty());
    for (Commit commit : unsent) {
      new Results(folder.withOnly(commit))
          .restatedRows(row -> outbox.addRow(json.printed(row, OptionalLong.empty())));
    }
    Audit.read(
        folder,
        entry -> {
          boolean isNew =
              entry.resolution() != null
                  ? times.contains(entry.resolution().at())
                  : hasNewRecords && entry.record().laneIndex() >= Commit.FIRST_ADDED_LANE;
          if (isNew && !entry.record().isRemoved()) {
            outbox.addAuditRecord(entry.printed());
          }
        });
  }
}
