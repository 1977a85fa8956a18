package dev.latecomer.signing;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Reason;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Replacements;
import dev.latecomer.store.Status;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.store.audit.BriefAuditRecord;
import dev.latecomer.store.event.PendingAmendments;
import dev.latecomer.store.progress.FileNotices;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** What may yet change the windows that end by some time, as far as the folder knows. */
record Unfinished(JobFolder folder, long through) {

  /** A phrase for each kind of it. */
  List<String> describe() throws IOException {
    List<String> all = new ArrayList<>();
    long complete =
        folder.statuses().values().stream().mapToLong(Status::completeThrough).min().orElseThrow();
    if (complete < through) {
      all.add(
          complete == TimeRules.START_OF_TIME
              ? "no window has closed"
              : "the windows that end after "
                  + Instant.ofEpochMilli(complete)
                  + " have not closed");
    }
    Multiset<String> records = TreeMultiset.create();
    Audit.readBriefly(
        folder,
        entry -> {
          BriefAuditRecord record = entry.record();
          if ((entry.isConflict()
                  || (entry.resolution() == null && record.reason() != Reason.DUPLICATE))
              && mayBeInside(record)) {
            records.add(
                entry.isConflict() ? "conflicting" : record.reason().toString().replace('_', '-'));
          }
        });
    records.forEachEntry((kind, count) -> all.add(Words.count(count, kind + " record")));
    long moves =
        PendingAmendments.rows(folder).stream().filter(row -> row.end() <= through).count();
    if (moves > 0) {
      all.add(Words.count(moves, "amendment") + " that reconciling will make");
    }
    long stale =
        new Replacements(folder)
            .stale().stream().filter(window -> window.start() < through).count();
    if (stale > 0) {
      all.add(Words.count(stale, "window") + " with records that a corrected file replaces");
    }
    for (SourceSpec source : folder.job().sources()) {
      all.addAll(FileNotices.read(folder.storage(), source.name()).unread());
    }
    return all;
  }

  /** A record that cannot be read has no time, so it may be of any period. */
  private boolean mayBeInside(BriefAuditRecord record) {
    if (record.windowEnd() == null) {
      return record.eventTime() == null || record.eventTime().toEpochMilli() < through;
    }
    return folder.job().policy().isSessions()
        ? record.window().start() < through
        : record.window().end() <= through;
  }
}
