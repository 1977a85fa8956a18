package dev.latecomer.ledger;

import dev.latecomer.config.JobSpec;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Reason;
import dev.latecomer.row.Receipt;
import dev.latecomer.store.Status;
import dev.latecomer.store.audit.BriefAuditRecord;
import dev.latecomer.store.result.RowCounts;
import dev.latecomer.window.WindowPolicy;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;

/** Holds the final rows of one scope against the receipts, window by window. */
final class WindowBook {
  private record Span(long start, long end) {}

  private static final class Entry {
    long admitted;
    long counted;
    long duplicates;
    long tooLate;
    long audited;
  }

  private final Map<Span, Entry> windows = new HashMap<>();
  private final String label;
  private final WindowPolicy policy;
  private final LongUnaryOperator finalAt;
  private final Status status;
  private final Gaps gaps;

  /** For sessions, the events in final rows by the minute in which the row starts. */
  private final TreeMap<Long, Long> countedByMinute = new TreeMap<>();

  long onTime;
  long late;
  long duplicates;

  WindowBook(String scope, JobSpec job, Status status, Gaps gaps) {
    this.label = scope.isEmpty() ? "" : "source " + scope + ", ";
    this.policy = job.policy();
    this.finalAt = end -> job.finalAt(scope, end);
    this.status = status;
    this.gaps = gaps;
  }

  void add(Receipt.WindowCount count) {
    Entry entry = entry(count.start(), count.end());
    entry.admitted += count.admitted();
    entry.tooLate += count.tooLate();
  }

  void add(RowCounts row) {
    if (!isFinal(row.end())) {
      return;
    }
    onTime += row.count() - row.lateCount();
    late += row.lateCount();
    if (policy.isSessions()) {
      countedByMinute.merge(Math.floorDiv(row.start(), 60_000) * 60_000, row.count(), Long::sum);
    } else {
      entry(row.start(), row.end()).counted += row.count();
    }
  }

  void add(BriefAuditRecord record) {
    if (policy.isSessions() || record.windowStart() == null || record.windowEnd() == null) {
      return;
    }
    Entry entry = entry(record.windowStart().toEpochMilli(), record.windowEnd().toEpochMilli());
    if (record.reason() == Reason.TOO_LATE) {
      entry.audited++;
    } else if (isFinal(record.windowEnd().toEpochMilli())) {
      entry.duplicates++;
      duplicates++;
    }
  }

  /** Notes the gaps, and returns how many events are in windows that are not yet final. */
  long close() {
    List<Span> spans =
        windows.keySet().stream()
            .sorted(Comparator.comparingLong(Span::end).thenComparingLong(Span::start))
            .toList();
    if (policy.isSessions()) {
      return closeSessions(spans);
    }
    long pending = 0;
    for (Span span : spans) {
      Entry entry = entry(span.start(), span.end());
      if (!isFinal(span.end())) {
        pending += entry.admitted;
      } else if (entry.admitted != entry.counted + entry.duplicates) {
        gaps.add(
            name(span)
                + "the readers admitted "
                + Words.count(entry.admitted, "event")
                + ", and the final rows hold "
                + Words.number(entry.counted)
                + (entry.duplicates == 0
                    ? ""
                    : ", with " + Words.count(entry.duplicates, "duplicate") + " in the audit"));
      }
      if (status.isFinished() && entry.tooLate != entry.audited) {
        gaps.add(
            name(span)
                + "the readers saw "
                + Words.number(entry.tooLate)
                + " too_late, and the audit has "
                + Words.number(entry.audited));
      }
    }
    return pending;
  }

  /**
   * A reader cannot know a session's bounds, so a gap is placed where the running sums first part.
   */
  private long closeSessions(List<Span> spans) {
    long admitted = windows.values().stream().mapToLong(entry -> entry.admitted).sum();
    long missing = admitted - onTime - late;
    if (missing == 0 || (missing > 0 && !status.isFinished())) {
      return missing;
    }
    long readSoFar = 0;
    long countedSoFar = 0;
    String where = "";
    for (Span span : spans) {
      readSoFar += entry(span.start(), span.end()).admitted;
      while (!countedByMinute.isEmpty() && countedByMinute.firstKey() < span.end()) {
        countedSoFar += countedByMinute.pollFirstEntry().getValue();
      }
      if (readSoFar > countedSoFar) {
        where =
            "; a session that starts before " + Instant.ofEpochMilli(span.end()) + " is missing";
        break;
      }
    }
    gaps.add(
        label
            + "sessions: the readers admitted "
            + Words.count(admitted, "event")
            + ", and the final rows hold "
            + Words.number(onTime + late)
            + where);
    return 0;
  }

  private boolean isFinal(long windowEnd) {
    return finalAt.applyAsLong(windowEnd) <= status.completeThrough();
  }

  private String name(Span span) {
    return label
        + "window "
        + Instant.ofEpochMilli(span.start())
        + " to "
        + Instant.ofEpochMilli(span.end())
        + ": ";
  }

  private Entry entry(long start, long end) {
    return windows.computeIfAbsent(new Span(start, end), span -> new Entry());
  }
}
