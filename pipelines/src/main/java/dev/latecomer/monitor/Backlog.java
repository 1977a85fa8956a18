package dev.latecomer.monitor;

import dev.latecomer.row.Reason;
import dev.latecomer.store.Audit;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.LastReconcile;
import dev.latecomer.store.Storage;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The audit as a buffer: what is waiting in it, and when it was last drained. */
final class Backlog {
  /** Counting means reading the whole audit, so a count serves this long. */
  private static final long FRESH_MILLIS = 60_000;

  private final String root;
  private long countedAt;
  private Optional<LastReconcile> countedAfter = Optional.empty();
  private final Map<Reason, Long> pending = new EnumMap<>(Reason.class);
  private long oldest;

  Backlog(String root) {
    this.root = root;
  }

  synchronized void write(long now, Exposition out) throws IOException {
    JobFolder folder = JobFolder.open(root);
    Optional<LastReconcile> last = LastReconcile.read(folder.storage());
    if (now - countedAt > FRESH_MILLIS || !last.equals(countedAfter)) {
      count(folder, now);
      countedAfter = last;
    }
    out.metric("audit_pending", "Audit records that are neither reconciled nor dismissed.");
    Stream.of(Reason.TOO_LATE, Reason.FUTURE, Reason.UNREADABLE)
        .forEach(
            reason -> out.sample(pending.getOrDefault(reason, 0L), "reason", reason.toString()));
    out.metric(
            "audit_oldest_pending_seconds",
            "Time since the watermark at which the oldest pending too-late event came; 0 with"
                + " none.")
        .sample(oldest == Long.MAX_VALUE ? 0 : (now - oldest) / 1000.0);
    out.metric("audit_bytes", "The size of the audit's files.")
        .sample(Audit.files(folder).stream().mapToLong(Storage.Entry::size).sum());
    out.metric(
            "reconcile_last_timestamp_seconds",
            "When the last whole reconcile began; the job's start if there has been none.")
        .sample(last.map(LastReconcile::at).orElse(folder.manifest().createdAt()).getEpochSecond());
    out.metric("reconcile_last_duration_seconds", "How long it took.")
        .sample(last.map(LastReconcile::durationMillis).orElse(0L) / 1000.0);
  }

  private void count(JobFolder folder, long now) throws IOException {
    pending.clear();
    oldest = Long.MAX_VALUE;
    Audit.read(
        folder,
        entry -> {
          if (entry.isPending()) {
            pending.merge(entry.record().reason(), 1L, Long::sum);
            if (entry.record().reason() == Reason.TOO_LATE && entry.record().watermark() != null) {
              oldest = Math.min(oldest, entry.record().watermark().toEpochMilli());
            }
          }
        });
    countedAt = now;
  }
}
