package dev.latecomer.job.seal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.latecomer.config.JobSpec;
import dev.latecomer.ledger.Turnover;
import dev.latecomer.row.HeldMapping;
import dev.latecomer.row.HeldRecord;
import dev.latecomer.row.OpenWindow;
import dev.latecomer.row.ResultMapping;
import dev.latecomer.row.ResultRow;
import dev.latecomer.sort.SortKey;
import dev.latecomer.sort.SpillSorter;
import dev.latecomer.store.Commit;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Manifest;
import dev.latecomer.store.Stage;
import dev.latecomer.store.Visitor;
import dev.latecomer.store.compaction.Compactor;
import dev.latecomer.store.files.DataFile;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.snapshot.CutFiles;
import dev.latecomer.store.snapshot.RetiredFiles;
import dev.latecomer.store.snapshot.Snapshot;
import dev.latecomer.store.transaction.Transaction;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Turns what a cut left in a stage into the next snapshot, with a provisional row for each open
 * window that needs one.
 */
public final class Sealer {
  private static final int RETIRED_IN_A_LASTING_FILE = 100_000;

  private final JobFolder folder;
  private final JobSpec before;
  private final JobSpec job;
  private final Snapshot previous;
  private final Transaction transaction;
  private final Map<String, Snapshot.Scope> scopes;
  private final RowChanges changes;
  private final Commit draft;
  private final Turnover ledger;
  private long openRows;
  private long carriedOn;

  /**
   * Writes the snapshot's files and checks the run's ledger, and commits nothing.
   *
   * @param manifest the one that the run had
   * @param scopes the stage's {@link #outcome}
   */
  public Sealer(
      JobFolder folder, Manifest manifest, Stage stage, Map<String, Snapshot.Scope> scopes)
      throws IOException {
    JobFolder ofRun = folder.with(manifest);
    this.folder = folder;
    this.before = folder.job();
    this.job = ofRun.job();
    this.previous = folder.snapshot();
    this.transaction = new Transaction(stage);
    this.scopes = scopes;
    this.changes = new RowChanges(job.columns().aggregates());
    try (Successions windows = new Successions(job)) {
      Commit pending = transaction.pending(folder.log());
      draft = seal(windows, ofRun.with(pending).since(folder.version()));
      Snapshot next = requireNonNull(draft.snapshot());
      Turnover.End start = new Turnover.End(folder, previous.recordsRead(), windows.carriedIn());
      Turnover.End end =
          new Turnover.End(
              ofRun.with(pending.reaching(next.statuses(), null)), next.recordsRead(), carriedOn);
      ledger =
          job.mode().commitsAsItGoes() ? Turnover.ofStream(start, end) : Turnover.of(start, end);
    }
  }

  /** Where each scope came to, if every one has stored all it had. */
  public static Optional<Map<String, Snapshot.Scope>> outcome(JobSpec job, Stage stage)
      throws IOException {
    Map<String, Snapshot.Scope> scopes = new LinkedHashMap<>();
    for (String scope : job.scopes()) {
      new CutFiles(stage, scope).outcome().ifPresent(reached -> scopes.put(scope, reached));
    }
    return Optional.of(scopes).filter(all -> all.size() == job.scopes().size());
  }

  public Turnover ledger() {
    return ledger;
  }

  public RowChanges changes() {
    return changes;
  }

  public long openRows() {
    return openRows;
  }

  /** Commits it with the pending files, ends the stage, and returns the folder as it then is. */
  public JobFolder commit() throws IOException {
    transaction.commit(draft, folder.log());
    JobFolder committed = JobFolder.open(folder.root());
    transaction.end();
    Compactor.mergeNotes(folder.storage());
    ledger.noteCommitted(committed);
    return committed;
  }

  /** {@code stored} has only the files that are pending. */
  private Commit seal(Successions windows, JobFolder stored) throws IOException {
    Stage stage = transaction.stage();
    try (PartWriter parts = new PartWriter(transaction, job);
        InProgressFile rows = new InProgressFile(transaction.storage())) {
      SessionRows sessions =
          job.policy().isSessions()
              ? new SessionRows(JobFolder.open(stage.root()), job, changes)
              : null;
      windows.add(
          previous, stage, stored, sessions == null ? Long.MIN_VALUE : sessions.latestStart());
      // The next run adds up the sessions that merge, to say what has changed.
      ResultMapping mapping =
          new ResultMapping(job.columns(), sessions != null || job.hasRollUps());
      Visitor<ResultRow> write =
          row -> {
            rows.cover(row.start());

            rows.add(mapping, row);
          };
      windows.visit(
          window -> {
            if (window.open() != null) {
              parts.add(window.open());
              openRows++;
              carriedOn += window.open().events();
            }
            for (ResultRow row :
                sessions == null ? compare(window) : sessions.meet(rowOf(window), isDue(window))) {
              write.visit(row);
            }
          });
      for (ResultRow row : sessions == null ? List.<ResultRow>of() : sessions.emptied()) {
        write.visit(row);
      }
      carryIds(stage, parts);
      carryRetired(stage, parts);
      Map<String, List<Snapshot.Part>> open = parts.finish();
      Snapshot next =
          new Snapshot(
              stage.number(),
              stage.name(),
              Instant.now(),
              new LinkedHashMap<>(
                  Maps.transformEntries(
                      scopes, (name, scope) -> scope.with(open.getOrDefault(name, List.of())))));
      return Commit.by(Commit.Command.RUN, next.at())
          .withFiles(transaction.make(rows, FileKind.PROVISIONAL).stream().toList(), List.of())
          .reaching(next.statuses(), next);
    }
  }

  /** A line that a retried step stored twice counts once. */
  private void carryIds(Stage stage, PartWriter parts) throws IOException {
    HeldMapping mapping = new HeldMapping(job);
    try (SpillSorter sorter = new SpillSorter()) {
      stage.read(
          FileKind.HELD,
          mapping,
          held -> {
            sorter.add(
                new SortKey()
                    .add(held.record().laneRank())
                    .add(held.record().sequence())
                    .add(held.windows().get(0).start())
                    .add(held.ruling() == null ? 0 : 1),
                mapping.pack(held));
          });
      sorter.firstOfEach(
          packed -> {
            HeldRecord held = mapping.unpack(packed);
            parts.add(job.scopeOf(held.record().sourceIn(job)), held);
            carriedOn += held.untold();
          });
    }
  }

  /**
   * Takes the last snapshot's, those that a start after a crash found again, and the run's. Only
   * the small files are written again, so a seal's work does not grow with history.
   */
  private void carryRetired(Stage stage, PartWriter parts) throws IOException {
    if (!job.retiresIds()) {
      return;
    }
    List<DataFile> foundAgain =
        DataFile.listAll(transaction.storage(), Set.of(FileKind.RETIRED)).stream()
            .filter(file -> file.writer().startsWith(stage.name()))
            .toList();
    for (Map.Entry<String, Snapshot.Scope> scope : scopes.entrySet()) {
      String name = scope.getKey();
      if (scope.getValue().completeThrough() == TimeRules.END_OF_TIME) {
        continue;
      }
      Visitor<RetiredFiles.Entry> carry =
          retired -> {
            if (retired.scope().equals(name)) {
              parts.add(retired);
            }
          };
      for (Snapshot.Part part : previous.scope(name).open()) {
        if (part.is(FileKind.RETIRED) && part.file().count() >= RETIRED_IN_A_LASTING_FILE) {
          parts.keep(name, part);
        } else if (part.is(FileKind.RETIRED)) {
          part.readRetired(transaction.storage(), carry);
        }
      }
      for (DataFile file : foundAgain) {
        new Snapshot.Part(file).readRetired(transaction.storage(), carry);
      }
      stage.read(FileKind.RETIRED, RetiredFiles.MAPPING, carry);
    }
  }

  /** Notes how the window's row has changed, and returns it if it is provisional and new. */
  private List<ResultRow> compare(Successions.Succession window) {
    OpenWindow old = window.earlier();
    if (!isDue(window)) {
      return List.of();
    }
    ResultRow now = rowOf(window);
    if (old != null && isShown(old, before, previous.scope(old.source()))) {
      ResultRow earlier = old.provisional(before, previous.scope(old.source()).completeThrough());
      changes.add(earlier.totals(), now);
      if (now.revision() == earlier.revision() && now.totals().printsAs(earlier.totals())) {
        return List.of();
      }
    }
    return now.isFinal() ? List.of() : List.of(now);
  }

  private ResultRow rowOf(Successions.Succession window) {
    OpenWindow open = window.open();
    return open == null
        ? requireNonNull(window.finalRow())
        : open.provisional(job, scopeOf(open).completeThrough());
  }

  private boolean isDue(Successions.Succession window) {
    OpenWindow open = window.open();
    return open == null || isShown(open, job, scopeOf(open));
  }

  private Snapshot.Scope scopeOf(OpenWindow window) {
    return requireNonNull(scopes.get(window.source()));
  }

  private static boolean isShown(OpenWindow window, JobSpec job, Snapshot.Scope scope) {
    long watermark = scope.completeThrough();
    long passed = Math.max(watermark, Objects.requireNonNullElse(scope.othersThrough(), watermark));
    return !job.policy().isFinalOnly() && (window.end() <= passed || job.policy().firesEarly());
  }
}
