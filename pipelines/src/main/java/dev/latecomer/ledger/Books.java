package dev.latecomer.ledger;

import com.google.common.collect.Maps;
import com.google.common.collect.RangeSet;
import dev.latecomer.config.JobSpec;
import dev.latecomer.ledger.Tally.Term;
import dev.latecomer.problem.Futures;
import dev.latecomer.row.KeptEvent;
import dev.latecomer.row.LaneId;
import dev.latecomer.row.Receipt;
import dev.latecomer.row.Span;
import dev.latecomer.row.Superseded;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Status;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.store.audit.BriefAuditRecord;
import dev.latecomer.store.event.Versions;
import dev.latecomer.store.lookup.StoredTables;
import dev.latecomer.store.progress.Receipts;
import dev.latecomer.store.result.RowCounts;
import dev.latecomer.version.Amendment;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.FutureTask;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;

/**
 * The ledger's two sides as of one commit: what was read by the receipts, and all else by the
 * stored rows and records.
 */
final class Books {
  final Gaps gaps = new Gaps();
  final Tally tally;
  final Map<String, Balance.Loss> losses;

  private final JobFolder folder;
  private final JobSpec job;
  private final int startedAfter;
  private final boolean isAtRest;
  private final Map<String, Status> statuses;
  private final Map<LaneId, PageBook> lanes = new TreeMap<>(Comparator.comparingLong(LaneId::rank));
  private final Map<String, WindowBook> scopes = new LinkedHashMap<>();

  /** What is wrong with the files that could not be read whole. */
  private final Set<String> damage = new ConcurrentSkipListSet<>();

  private long pending;

  /** A running job may commit a line before the receipt that it needs. */
  private boolean hasLeftLinesOut;

  /**
   * Goes on from the balance, and reads only the commits after it. Those can repeat a line that it
   * has, which looks like a gap. So whether there is one, and where, is for all commits to say.
   *
   * @param isAtRest whether the job must have stored all that it has read
   */
  static Books of(JobFolder folder, Balance last, boolean isAtRest) throws IOException {
    if (last.canLeadTo(folder)) {
      Books books = new Books(folder, last, isAtRest);
      if (books.post() && books.gaps.isEmpty() && books.ledger(new Gaps()).balanced()) {
        return books;
      }
    }
    Books books = new Books(folder, Balance.opening(folder), isAtRest);
    books.post();
    return books;
  }

  private Books(JobFolder folder, Balance last, boolean isAtRest) {
    this.folder = folder.tolerating(damage::add);
    this.job = folder.job();
    this.startedAfter = last.commit();
    this.isAtRest = isAtRest;
    this.statuses = folder.statuses();
    this.tally = last.tally();
    this.losses = new LinkedHashMap<>(last.losses());
    last.lanes().forEach(this::open);
    folder.lanes().forEach(lane -> pagesOf(lane.source(), lane.index()));
    statuses.forEach(
        (scope, status) ->
            scopes.put(
                scope,
                new WindowBook(
                    scope,
                    job,
                    status,
                    last.scopes().getOrDefault(scope, WindowBook.Saved.EMPTY),
                    gaps)));
  }

  /** The ledger, which shows these gaps. */
  Ledger ledger(Gaps shown) {
    return new Ledger(
        tally.of(Term.READ),
        tally.of(Term.FINAL_ON_TIME),
        tally.of(Term.FINAL_LATE),
        tally.of(Term.TOO_LATE) + tally.of(Term.FINAL_DEFERRED),
        tally.of(Term.FUTURE),
        tally.of(Term.FINAL_DUPLICATE),
        tally.of(Term.UNREADABLE),
        tally.of(Term.FINAL_UNMATCHED),
        pending,
        tally.of(Term.FILTERED) + tally.of(Term.FINAL_WITHDRAWAL),
        tally.of(Term.FINAL_REPLACED),
        tally.of(Term.RECONCILED),
        tally.of(Term.CONFLICT),
        statuses.values().stream().allMatch(Status::isFinished),
        tally.of(Term.ADMITTED) + tally.of(Term.REJECTED) + tally.of(Term.FILTERED),
        shown.shown(),
        tally.caveats(job));
  }

  boolean isOfAllCommits() {
    return startedAfter == 0;
  }

  /** Leaves them for the next check, unless they have a gap or are there already. */
  void save() {
    int commit = folder.version();
    if (gaps.isEmpty() && !hasLeftLinesOut && commit > startedAfter) {
      new Balance(
              folder.manifest().createdAt(),
              commit,
              tally,
              lanes.values().stream().map(PageBook::saved).toList(),
              Maps.transformValues(scopes, WindowBook::saved),
              losses)
          .save(folder);
    }
  }

  /** False if the commits since the last check are not enough to go by. */
  private boolean post() throws IOException {
    JobFolder news = folder.since(startedAfter);
    Outcomes outcomes = new Outcomes(folder, startedAfter);
    if (outcomes.isOfRecordWithNoWindow) {
      return false;
    }
    outcomes.addChanges(tally);
    readBothSides(news, outcomes);
    damage.forEach(gaps::add);
    lanes.values().forEach(pages -> pending += pages.close(job.counting().amends()));
    scopes.values().forEach(windows -> pending += windows.close(tally));
    if (scopes.values().stream().anyMatch(WindowBook::hasWrongSums)) {
      RowCounts.read(news, row -> windowsOf(row.source()).blame(row));
      scopes.values().forEach(WindowBook::closeSums);
    }
    return true;
  }

  /** The rows are read on another core. Each visit takes the lock on the books. */
  private void readBothSides(JobFolder news, Outcomes outcomes) throws IOException {
    Versions versions = new Versions(news);
    FutureTask<Boolean> rows =
        new FutureTask<>(
            () -> {
              RowCounts.read(news, this::add);
              return true;
            });
    new Thread(rows, "verify-rows").start();
    Map<Long, RangeSet<Long>> ranges;
    try {
      Receipts.read(news, this::add);
      Audit.readBriefly(news, entry -> add(entry, outcomes));
      if (job.counting().amends()) {
        versions.supersededByJob(this::add);
      }
      if (StoredTables.lastCommit(news) > StoredTables.FIRST) {
        versions.read(
            (sequence, time, key, id) -> Amendment.numberOf(sequence) > 0,
            (record, missed) -> addAmendment(record));
      }
      ranges = versions.ranges();
    } finally {
      Futures.await(rows);
    }
    ranges.forEach(
        (rank, sequences) -> {
          LaneId lane = LaneId.ofRank(rank);
          pagesOf(job.sources().get(lane.source()).name(), lane.index()).addVersions(sequences);
        });
  }

  private synchronized void add(RowCounts row) {
    windowsOf(row.source()).add(row);
  }

  private synchronized void add(Receipt receipt) {
    WindowBook windows = windowsOf(job.scopeOf(receipt.source()));
    hasLeftLinesOut |=
        !pagesOf(receipt.source(), receipt.laneIndex())
            .add(
                receipt,
                (page, sign) -> {
                  tally.add(page, sign);
                  page.windows().forEach(count -> windows.add(count, sign));
                  page.loss()
                      .ifPresent(
                          cause ->
                              losses.put(
                                  page.source() + " " + page.laneIndex() + " " + page.from(),
                                  new Balance.Loss(
                                      page.source(), cause, page.first(), page.last())));
                });
  }

  private synchronized void add(Audit.BriefEntry entry, Outcomes outcomes) {
    BriefAuditRecord record = entry.record();
    outcomes.addNew(entry, tally);
    if (Amendment.isByReconcile(record.sequence())) {
      return;
    }
    if (Amendment.numberOf(record.sequence()) > 0) {
      windowsOf(job.scopeOf(record.source())).add(record);
      tally.add(Term.AMENDED, -1);
    } else if (record.wasAdmitted() || pagesOf(record.source(), record.laneIndex()).add(record)) {
      windowsOf(job.scopeOf(record.source())).add(record);
      tally.add(
          switch (record.reason()) {
            case DUPLICATE -> Term.DUPLICATE;
            case FUTURE -> Term.FUTURE;
            case UNREADABLE -> Term.UNREADABLE;
            case UNMATCHED -> Term.UNMATCHED;
            default -> record.wasAdmitted() ? Term.DEFERRED : Term.TOO_LATE;
          },
          1);
    } else {
      hasLeftLinesOut = true;
    }
  }

  private synchronized void add(Superseded note) {
    windowsOf(job.scopeOf(note.record().sourceIn(job))).add(note);
    tally.add(note.isOfAmendment() ? Term.AMENDED : Term.SUPERSEDED, note.isOfAmendment() ? -1 : 1);
  }

  private synchronized void addAmendment(KeptEvent record) {
    for (IntervalWindow window : job.policy().newAssigner().windowsOf("", record.time())) {
      windowsOf(job.scopeOf(record.sourceIn(job))).addAmendment(record, Span.of(window));
      tally.add(Term.AMENDED, 1);
    }
  }

  private PageBook pagesOf(String source, int index) {
    PageBook pages = lanes.get(new LaneId(job.indexOf(source), index));
    return pages != null ? pages : open(new PageBook.Saved(source, index, 0, List.of(), List.of()));
  }

  private PageBook open(PageBook.Saved saved) {
    PageBook pages = new PageBook(saved, statusOf(job.scopeOf(saved.source())), isAtRest, gaps);
    lanes.put(new LaneId(job.indexOf(saved.source()), saved.lane()), pages);
    return pages;
  }

  private WindowBook windowsOf(String scope) {
    return scopes.computeIfAbsent(
        scope,
        unknown -> new WindowBook(scope, job, statusOf(scope), WindowBook.Saved.EMPTY, gaps));
  }

  private Status statusOf(String scope) {
    return statuses.getOrDefault(scope, Status.NOT_STARTED);
  }
}
