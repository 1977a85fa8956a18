package dev.latecomer.ledger;

import dev.latecomer.config.Columns;
import dev.latecomer.config.JobSpec;
import dev.latecomer.measure.Measure;
import dev.latecomer.problem.Words;
import dev.latecomer.row.KeptEvent;
import dev.latecomer.row.Reason;
import dev.latecomer.row.Receipt;
import dev.latecomer.row.Span;
import dev.latecomer.row.Sum;
import dev.latecomer.row.Superseded;
import dev.latecomer.store.Status;
import dev.latecomer.store.audit.BriefAuditRecord;
import dev.latecomer.store.result.RowCounts;
import dev.latecomer.window.WindowPolicy;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;

/** Holds the final rows of one scope against the receipts, window by window. */
final class WindowBook {

  private static final class Entry {
    long admitted;
    long counted;
    long setAside;
    long tooLate;
    long audited;
    final SumBook sums;

    Entry(SumBook sums) {
      this.sums = sums;
    }
  }

  private static final Span ALL_SESSIONS = new Span(0, 0);

  private final Map<Span, Entry> windows = new HashMap<>();
  private final String label;
  private final Columns columns;
  private final List<Measure> summed;
  private final boolean amends;
  private final WindowPolicy policy;
  private final LongUnaryOperator finalAt;
  private final Status status;
  private final Gaps gaps;

  /** For sessions, the events in final rows by the minute in which the row starts. */
  private final TreeMap<Long, Long> countedByMinute = new TreeMap<>();

  long onTime;
  long late;
  long duplicates;
  long deferred;
  long replaced;
  long withdrawals;

  private final SumBook sessionSums;

  /** The windows whose counts are right and whose sums are not. */
  private final Map<Span, SumBook> wrongSums = new LinkedHashMap<>();

  WindowBook(String scope, JobSpec job, Status status, Gaps gaps) {
    this.label = scope.isEmpty() ? "" : "source " + scope + ", ";
    this.columns = job.columns();
    this.amends = job.amends();
    this.summed = columns.sums();
    this.sessionSums = new SumBook(summed);
    this.policy = job.policy();
    this.finalAt = end -> job.finalAt(scope, end);
    this.status = status;
    this.gaps = gaps;
  }

  void add(Receipt.WindowCount count) {
    Entry entry = entry(count.start(), count.end());
    entry.admitted += count.admitted();
    entry.tooLate += count.tooLate();
    entry.sums.addAdmitted(count.sums());
  }

  void add(RowCounts row) {
    if (!isFinal(row.end())) {
      return;
    }
    onTime += row.count() - row.lateCount();
    late += row.lateCount();
    if (policy.isSessions()) {
      countedByMinute.merge(Math.floorDiv(row.start(), 60_000) * 60_000, row.count(), Long::sum);
      sessionSums.addRow(row.sums());
    } else {
      Entry entry = entry(row.start(), row.end());
      entry.counted += row.count();
      entry.sums.addRow(row.sums());
    }
  }

  void add(BriefAuditRecord record) {
    if (policy.isSessions() || record.windowStart() == null || record.windowEnd() == null) {
      return;
    }
    Entry entry = entry(record.windowStart().toEpochMilli(), record.windowEnd().toEpochMilli());
    if (!record.wasAdmitted()) {
      entry.audited++;
    } else if (isFinal(record.windowEnd().toEpochMilli())) {
      entry.setAside++;
      entry.sums.setAside(record.sums());
      duplicates += record.reason() == Reason.DUPLICATE ? 1 : 0;
      deferred += record.reason() == Reason.DUPLICATE ? 0 : 1;
    }
  }

  void add(Superseded note) {
    if (isFinal(note.window().end())) {
      KeptEvent record = note.record();
      Entry entry = entry(note.window().start(), note.window().end());
      entry.setAside++;
      entry.sums.setAside(
          summed.stream().map(sum -> Sum.of(record.amount(sum), record.key())).toList());
      withdrawals += record.withdraws() ? 1 : 0;
      replaced += record.withdraws() ? 0 : 1;
    }
  }

  /** Whether {@link #close} found sums whose rows are yet to be named. */
  boolean hasWrongSums() {
    return !wrongSums.isEmpty();
  }

  /**
   * Notes a gap if the row alone makes its window's sum wrong. Of sessions, only the key can be
   * told.
   */
  void blame(RowCounts row) {
    Span span = policy.isSessions() ? ALL_SESSIONS : new Span(row.start(), row.end());
    SumBook sums = wrongSums.get(span);
    Optional<String> fault = sums == null ? Optional.empty() : sums.blame(row);
    if (sums != null && fault.isPresent()) {
      wrongSums.remove(span);
      gaps.add(
          policy.isSessions()
              ? label + "a session of " + columns.nameOf(row.key()) + ": " + sums.describe()
              : label
                  + "the row of "
                  + columns.nameOf(row.key())
                  + " in "
                  + name(span).substring(label.length())
                  + fault.get());
    }
  }

  /** Notes the wrong sums for which no one row was to blame. */
  void closeSums() {
    wrongSums.forEach(
        (span, sums) ->
            gaps.add((policy.isSessions() ? label + "sessions: " : name(span)) + sums.describe()));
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
      } else if (entry.admitted != entry.counted + entry.setAside) {
        gaps.add(
            name(span)
                + "the readers admitted "
                + Words.count(entry.admitted, "event")
                + ", and the final rows hold "
                + Words.number(entry.counted)
                + (entry.setAside == 0
                    ? ""
                    : amends
                        ? ", with "
                            + Words.number(entry.setAside)
                            + " more replaced or in the audit"
                        : ", with " + Words.count(entry.setAside, "duplicate") + " in the audit"));
      } else if (entry.sums.differs()) {
        wrongSums.put(span, entry.sums);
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
    if (missing == 0 && status.isFinished() && sessionSums.differs()) {
      wrongSums.put(ALL_SESSIONS, sessionSums);
    }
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
    return windows.computeIfAbsent(
        new Span(start, end),
        span -> new Entry(policy.isSessions() ? sessionSums : new SumBook(summed)));
  }
}
