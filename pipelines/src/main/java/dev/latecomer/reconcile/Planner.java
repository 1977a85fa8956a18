package dev.latecomer.reconcile;

import static java.util.Objects.requireNonNull;

import dev.latecomer.config.JobSpec;
import dev.latecomer.lane.Reread;
import dev.latecomer.lane.SourceContext;
import dev.latecomer.ledger.AuditCheck;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Decision;
import dev.latecomer.row.Json;
import dev.latecomer.row.LaneId;
import dev.latecomer.row.Reason;
import dev.latecomer.row.Receipt;
import dev.latecomer.row.Resolution;
import dev.latecomer.row.ResultRow;
import dev.latecomer.row.ResultWriter;
import dev.latecomer.store.Commit;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.progress.Receipts;
import dev.latecomer.store.result.Results;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Chooses the audit records to act on, and gathers the rows and pages that they bear on. */
final class Planner {
  private static final int PAGES_PER_TASK = 16;

  private final JobFolder folder;
  private final JobSpec job;
  private final Request request;
  private final Horizon horizon;
  private final StagedInputs work;
  private final List<Decision> futures = new ArrayList<>();

  private final Map<LaneId, List<Receipt>> lanes;
  private final StoredRowsCheck storedRows;
  final AuditCheck auditCheck;
  final Targets targets;
  long notFinalYet;
  long beyondLookback;

  /** The pending records that this reconcile was not asked about. */
  long notChosen;

  Planner(JobFolder folder, Request request, StagedInputs work) throws IOException {
    this.folder = folder;
    this.job = folder.job();
    this.request = request;
    this.horizon = new Horizon(folder, request.lookback());
    this.work = work;
    this.lanes = Receipts.byLane(folder);
    this.auditCheck = new AuditCheck(job, horizon.statuses(), lanes.values());
    this.storedRows = new StoredRowsCheck(job);
    this.targets = new Targets(job.policy().isSessions());
  }

  void chooseRecords(Additions additions, InProgressFile dismissals, Consumer<String> warn)
      throws IOException {
    Set<String> duplicates = new TreeSet<>();
    Set<String> resolved = new TreeSet<>();
    Set<String> unmet = new TreeSet<>(request.ids());
    unmet.addAll(request.repairs().keySet());
    Audit.read(
        folder,
        entry -> {
          AuditRecord record = entry.record();
          auditCheck.add(record);
          storedRows.add(record);
          if (record.reason() == Reason.FUTURE && request.strategy() != Request.Strategy.FOLD) {
            futures.add(Decision.future(record.source(), record.laneIndex(), record.sequence()));
          }
          if (!entry.isPending()) {
            if (unmet.remove(record.id())) {
              (record.reason() == Reason.DUPLICATE ? duplicates : resolved).add(record.id());
            }
          } else if (!request.chooses(record)) {
            notChosen++;
          } else {
            unmet.remove(record.id());
            if (request.dismissal() != null) {
              dismissals.add(additions.dismissal(record));
            } else {
              add(additions.of(record));
            }
          }
        });
    if (!duplicates.isEmpty()) {
      throw new UserError(
          "the audit has "
              + Words.some(duplicates)
              + " as a duplicate of an event that is counted, so there is nothing to count, repair"
              + " or dismiss; leave it out. Nothing was changed");
    }
    if (!resolved.isEmpty()) {
      warn.accept("already resolved, and left as it is: " + Words.some(resolved));
    }
    if (!unmet.isEmpty()) {
      throw new UserError(
          "no audit record that this can act on has the id "
              + Words.harmless(String.join(", ", unmet))
              + "; a future one needs --accept, an unreadable one --repair, and any may be given"
              + " --dismiss");
    }
  }

  /** A record is counted in all its windows or in none. */
  private void add(List<Resolution> inWindows) throws IOException {
    String scope = job.scopeOf(inWindows.get(0).source());
    String key = requireNonNull(inWindows.get(0).event()).key();
    if (inWindows.stream().anyMatch(one -> horizon.isTooOld(one.windowEnd()))) {
      beyondLookback++;
    } else if (!inWindows.stream().allMatch(one -> horizon.isFinal(scope, key, one.windowEnd()))) {
      notFinalYet++;
    } else {
      for (Resolution resolution : inWindows) {
        targets.add(scope, key, resolution.windowStart(), resolution.windowEnd());
        work.add(RestateInput.Kind.NEW_ADDITION, Json.bytes(resolution));
      }
    }
  }

  void gatherRows() throws IOException {
    boolean isBackfill = request.strategy() == Request.Strategy.BACKFILL;
    if (isBackfill && !job.policy().isSessions()) {
      // From the receipts, so that a window whose rows were all lost is among them.
      for (Receipt page : pages()) {
        String scope = job.scopeOf(page.source());
        page.windows().stream()
            .filter(window -> isInBackfill(scope, window.start(), window.end()))
            .forEach(window -> targets.add(scope, "", window.start(), window.end()));
      }
    }
    if (targets.isEmpty() && !isBackfill) {
      return;
    }
    ResultWriter json = new ResultWriter(job.columns());
    // A session that was merged earlier must be seen to replace its parts, so all of them are read.
    Predicate<ResultRow> isWanted =
        row ->
            targets.touches(row.source(), row.key(), row.start(), row.end())
                || (isBackfill && isInBackfill(row.source(), row.start(), row.end()));
    new Results(folder)
        .finalRows(
            job.policy().isSessions() ? row -> true : isWanted,
            row -> {
              storedRows.add(row);
              if (isWanted.test(row)) {
                targets.add(row.source(), row.key(), row.start(), row.end());
                work.add(RestateInput.Kind.PREVIOUS_ROW, json.stored(row));
              }
            });
  }

  /**
   * A replay of sessions looks for the stretches that their rows cover, so it needs the rows too.
   */
  void requireStoredRows() throws IOException {
    if (request.strategy() != Request.Strategy.FOLD && !job.policy().isSessions()) {
      return;
    }
    pages().forEach(storedRows::add);
    folder.readCommitted(
        Commit.Kind.RESOLUTIONS, line -> storedRows.add(Audit.parseResolution(line)));
    storedRows.require(
        (scope, start) ->
            job.policy().isSessions()
                ? requireNonNull(horizon.statuses().get(scope)).isFinished()
                : targets.touches(scope, "", start, start));
  }

  private List<Receipt> pages() {
    return lanes.values().stream().flatMap(List::stream).toList();
  }

  private boolean isInBackfill(String scope, long start, long end) {
    return request.isInRange(start) && !horizon.isTooOld(end) && horizon.isExpired(scope, end);
  }

  /**
   * The pages that had events for the targets. A backfill also checks those that had only too-late
   * ones. What reconciling added before is added again.
   */
  List<Reread> gatherSource() throws IOException {
    folder.readCommitted(
        Commit.Kind.RESOLUTIONS,
        line -> {
          Resolution earlier = Audit.parseResolution(line);
          if (earlier.outcome() == Resolution.Outcome.COUNTED
              && targets.touches(
                  job.scopeOf(earlier.source()),
                  requireNonNull(earlier.event()).key(),
                  earlier.windowStart(),
                  earlier.windowEnd())) {
            work.add(RestateInput.Kind.EARLIER_ADDITION, line);
          }
        });

    List<Reread> tasks = new ArrayList<>();
    Targets ofAnyKey = targets.ofAnyKey();
    for (SourceContext source : SourceContext.allOf(folder)) {
      List<Decision> decisions =
          Stream.concat(
                  source.input().journal().read(source.source().name()).stream(),
                  futures.stream().filter(future -> future.source().equals(source.source().name())))
              .sorted(Comparator.comparingLong(Decision::sequence))
              .toList();
      lanes.forEach(
          (lane, pages) -> {
            if (lane.source() == source.sourceIndex() && lane.index() < Commit.FIRST_ADDED_LANE) {
              addTasks(source, pages, ofAnyKey, decisions, tasks);
            }
          });
    }
    return tasks;
  }

  private void addTasks(
      SourceContext source,
      List<Receipt> pages,
      Targets ofAnyKey,
      List<Decision> decisions,
      List<Reread> tasks) {
    String scope = job.scopeOf(source.source().name());
    BitSet needed = new BitSet();
    IntStream.range(0, pages.size())
        .filter(
            i ->
                pages.get(i).windows().stream()
                    .anyMatch(
                        window ->
                            (window.admitted() > 0
                                    || request.strategy() == Request.Strategy.BACKFILL)
                                && ofAnyKey.touches(scope, "", window.start(), window.end())))
        .forEach(needed::set);
    // A lane in arrival order is sorted whole for each task, so it gets only one.
    boolean isSorted =
        source.source().stream() == null && source.source().fields().arrival() != null;
    boolean hasBatches =
        source.source().log().isEmpty() && source.source().fields().arrival() != null;
    for (int first = needed.nextSetBit(0); first >= 0; ) {
      int end =
          isSorted ? needed.length() : Math.min(needed.nextClearBit(first), first + PAGES_PER_TASK);
      // Likewise files that an incremental run sorted together, whose pages all start at the first.
      for (int next = needed.nextSetBit(end);
          hasBatches
              && next >= 0
              && pages.get(next).start().file() == pages.get(end - 1).start().file();
          next = needed.nextSetBit(end)) {
        end = next + 1;
      }
      List<Receipt> run = List.copyOf(pages.subList(first, end));
      List<Decision> own =
          decisions.stream()
              .filter(
                  decision ->
                      decision.laneIndex() == run.get(0).laneIndex()
                          && decision.sequence() >= run.get(0).from()
                          && decision.sequence() < run.get(run.size() - 1).to())
              .toList();
      tasks.add(
          new Reread(
              source.sourceIndex(),
              run,
              first == 0 ? TimeRules.START_OF_TIME : pages.get(first - 1).watermark(),
              own));
      first = needed.nextSetBit(end);
    }
  }
}
