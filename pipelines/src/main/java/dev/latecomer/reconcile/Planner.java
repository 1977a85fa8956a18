package dev.latecomer.reconcile;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import dev.latecomer.config.JobSpec;
import dev.latecomer.lane.Reread;
import dev.latecomer.measure.CountedIds;
import dev.latecomer.problem.Words;
import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Auditor;
import dev.latecomer.row.Cell;
import dev.latecomer.row.KeptEvent;
import dev.latecomer.row.Resolution;
import dev.latecomer.row.Superseded;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.store.audit.Bookmark;
import dev.latecomer.store.event.Admitted;
import dev.latecomer.store.event.Amendments;
import dev.latecomer.store.event.Contested;
import dev.latecomer.store.event.Seat;
import dev.latecomer.store.lookup.StoredTables;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Decides what becomes of the chosen audit records, and gathers all that bears on the rows which
 * this changes. The records that have an id are held in memory until they are decided.
 */
final class Planner {
  private record CountedId(Cell cell, String id) {}

  final Targets targets;
  final Backlog backlog;
  final SourcePages source;

  /** See {@link Bookmark#recheckFrom}. */
  long recheckFrom;

  /** See {@link Bookmark#tablesThrough}. */
  int tablesThrough;

  private final Pass pass;
  private final JobFolder folder;
  private final JobSpec job;
  private final Findings findings;
  private final RestatePipeline pipeline;
  private final Pieces pieces;

  /** The chosen records that another copy of their id may win over. */
  private final List<Resolution> proposals = new ArrayList<>();

  Planner(Pass pass, Findings findings, RestatePipeline pipeline) throws IOException {
    this.pass = pass;
    this.folder = pass.folder;
    this.job = pass.job;
    this.findings = findings;
    this.pipeline = pipeline;
    this.pieces = new Pieces(job, pipeline::add);
    this.targets = new Targets(pass);
    this.backlog = new Backlog(pass);
    String advice =
        job.counting().amends() || (targets.corrected.isEmpty() && !pass.request.accept())
            ? "--strategy=fold needs no input"
            : "a window that a record comes out of is worked out from every file that it holds"
                + " records of, so put those back";
    this.source =
        new SourcePages(
            folder,
            targets.recounted,
            pass.request.isBackfill(),
            ". Nothing was changed; " + advice);
  }

  /** Gives the pipeline its work. */
  void plan(Consumer<String> warn) throws IOException {
    RecordChooser chooser = new RecordChooser(pass, backlog, findings, this::take);
    chooser.read(warn);
    Bookmark bookmark = Bookmark.of(folder);
    tablesThrough = bookmark.tablesThrough();
    if (pass.request.dismissal() != null) {
      recheckFrom = bookmark.recheckFrom();
      backlog.count(Backlog.Left.UNMATCHED, chooser.unmatched.size());
      return;
    }
    ListMultimap<CountedId, Resolution> folded = LinkedListMultimap.create();
    Amendments amendments = decideAmongRecords(folded, chooser.unmatched);
    recheckFrom = amendments.recheckFrom();
    apply(amendments, warn);
    resolveUnmatched(chooser.unmatched, amendments);
    if (pass.request.takesLookups() && !amendments.leavesStaleRecords()) {
      tablesThrough = StoredTables.lastCommit(folder);
    }
    apply(gatherRows(folded), warn);
    if (!targets.recounted.isEmpty()) {
      recount(amendments.removals());
    }
    pieces.flush();
  }

  private void take(Resolution resolution) throws IOException {
    if (!job.counting().amends() && requireNonNull(resolution.event()).id().isEmpty()) {
      resolve(resolution);
      return;
    }
    proposals.add(resolution);
    if (!job.counting().amends()) {
      Cell cell = pass.cellOf(resolution);
      targets.add(cell);
      // A row does not keep the values of the record that must come out of it.
      if (resolution.accepted()) {
        targets.recount(cell.source(), cell.window());
      }
    }
  }

  /** Leaves in {@code folded} the proposals of whose rivals only a stored row has anything. */
  private Amendments decideAmongRecords(
      ListMultimap<CountedId, Resolution> folded, List<AuditRecord> unmatched) throws IOException {
    Contested contested = new Contested(folder, pass.replacements);
    for (Resolution proposal : proposals) {
      Cell cell = pass.cellOf(proposal);
      if (job.counting().amends() || targets.recounted.has(cell)) {
        contested.propose(proposal);
      } else {
        folded.put(new CountedId(cell, requireNonNull(proposal.event()).id()), proposal);
      }
    }
    if (pass.request.takesLookups()) {
      contested.reopenStale();
    }
    // The job says nothing when a higher version takes the place of one that did not count.
    for (AuditRecord record : job.hasVersions() ? unmatched : List.<AuditRecord>of()) {
      Resolution counting = Audit.counting(job.columns(), record, pass.now);
      contested.reopen(KeptEvent.of(counting, job), counting.window());
    }
    if (job.counting().amends()) {
      contested.reopenVersions(targets.corrected);
    } else if (job.columns().keepsIds() && !targets.recounted.isEmpty()) {
      contested.reopenRetries(targets.recounted, source);
    }
    Amendments amendments = new Amendments(job, pass.replacements, pass, pass.now);
    amendments.decide(contested, job.counting().amends() ? Admitted.VERSIONS : source);
    return amendments;
  }

  /** On the way, the ids that the stored rows have counted decide the folded proposals. */
  private Amendments gatherRows(ListMultimap<CountedId, Resolution> folded) throws IOException {
    Amendments amendments = new Amendments(job, pass.replacements, pass, pass.now);
    targets.gatherRows(
        pieces,
        row -> {
          CountedIds ids = row.totals().ids();
          for (int i = 0; i < ids.size() && !folded.isEmpty(); i++) {
            for (Resolution retry :
                folded.removeAll(new CountedId(row.cell(), ids.texts().get(i)))) {
              amendments.decideRetry(retry, ids.digest(i));
            }
          }
        });
    Contested rest = new Contested(folder, pass.replacements);
    folded.values().forEach(rest::propose);
    amendments.decideAmongThemselves(rest);
    return amendments;
  }

  private void apply(Amendments amendments, Consumer<String> warn) throws IOException {
    for (Resolution resolution : amendments.resolutions()) {
      resolve(resolution);
    }
    for (Superseded removal : amendments.removals()) {
      targets.add(removal.record().cellIn(job, removal.window()));
      // Otherwise it is found again whenever its row is counted from the source.
      if (job.counting().amends()) {
        findings.add(removal);
      }
    }
    Stream.of(Amendments.Wait.values())
        .forEach(cause -> amendments.waiting(cause).forEach(backlog::holdAt));
    backlog.count(Backlog.Left.NOT_FINAL, amendments.waiting(Amendments.Wait.NOT_FINAL).size());
    backlog.count(
        Backlog.Left.OUT_OF_BOUNDS, amendments.waiting(Amendments.Wait.OUT_OF_BOUNDS).size());
    int incomplete = amendments.waiting(Amendments.Wait.INCOMPLETE).size();
    if (incomplete > 0) {
      warn.accept(
          Words.count(incomplete, "audit record")
              + " left pending: a version is decided in all its windows at once, and the audit does"
              + " not have it as pending in each; reconcile again later, or use --dismiss");
    }
  }

  private void resolveUnmatched(List<AuditRecord> records, Amendments amendments)
      throws IOException {
    for (AuditRecord record : records) {
      Resolution counting = Audit.counting(job.columns(), record, pass.now);
      Amendments.Outranked outranked =
          amendments.outranked().get(KeptEvent.of(counting, job).place());
      if (outranked != null) {
        findings.add(counting.as(outranked.outcome()));
      } else {
        backlog.count(Backlog.Left.UNMATCHED, 1);
      }
    }
  }

  private void auditIfUnmatched(Resolution amendment) throws IOException {
    KeptEvent record = KeptEvent.of(amendment, job);
    if (record.missing() != null) {
      findings.add(
          new Auditor(job)
              .unmatched(record.asAmendment(job).toBlock(), 0, amendment.window().toWindow()));
      backlog.count(Backlog.Left.UNMATCHED, 1);
      backlog.holdAt(amendment);
    }
  }

  private void resolve(Resolution resolution) throws IOException {
    findings.add(resolution);
    if (resolution.isUnauditedAmendment()
        && resolution.outcome() == Resolution.Outcome.WITHDRAWAL) {
      auditIfUnmatched(resolution);
    }
    if (resolution.outcome() == Resolution.Outcome.COUNTED) {
      targets.add(pass.cellOf(resolution));
      pieces.addResolved(resolution, true);
    }
  }

  private void recount(List<Superseded> removals) throws IOException {
    NavigableSet<Seat> uncounted = Recount.addResolved(pass, targets.recounted, removals, pieces);
    if (pass.readsVersions()) {
      new Recount(job, targets.recounted, uncounted, pieces).addVersions(folder);
    } else {
      for (Reread pages : source.tasks()) {
        pipeline.add(pages, uncounted);
      }
    }
  }
}
