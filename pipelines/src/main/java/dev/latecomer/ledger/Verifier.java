package dev.latecomer.ledger;

import dev.latecomer.config.SourceSpec;
import dev.latecomer.problem.Words;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.MigrationNote;
import dev.latecomer.store.Replacements;
import dev.latecomer.store.Stage;
import dev.latecomer.store.files.DamagedFolder;
import dev.latecomer.store.progress.FileNotices;
import dev.latecomer.store.signed.Signed;
import dev.latecomer.store.snapshot.Snapshot;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;

/** Checks a folder: its files, its books, its saved state, and that no work is left undone. */
public final class Verifier {
  private Verifier() {}

  /** The whole ledger, for which it reads only what has come or changed since the last check. */
  public static Ledger verify(JobFolder folder) throws IOException {
    return verify(folder, false);
  }

  /** The same ledger. With {@code isFull} it takes nothing on trust. */
  public static Ledger verify(JobFolder opened, boolean isFull) throws IOException {
    return verify(opened, isFull, false);
  }

  /** The same, and it holds each signed row and its adjustments to the present row. */
  public static Ledger verifyWithCloses(JobFolder opened, boolean isFull) throws IOException {
    return verify(opened, isFull, true);
  }

  private static Ledger verify(JobFolder opened, boolean isFull, boolean withCloses)
      throws IOException {
    // In this order, so that what has ended or been checked is sure to be in the log.
    boolean isAbandoned = !opened.job().mode().resumes() && opened.storage().isUnlocked("run");
    Balance last = Balance.read(opened);
    JobFolder folder = opened.latest();
    FileCheck known = FileCheck.last(folder);

    Gaps found = new Gaps();
    boolean trustsLast = !isFull && !known.hasGaps();
    Map<String, String> stamps =
        FileCheck.run(folder, folder.log().files(), trustsLast ? known.stamps() : Map.of(), found);
    Books books =
        Books.of(folder, trustsLast && found.isEmpty() ? last : Balance.opening(folder), false);
    found.addAll(books.gaps);

    // Other gaps explain a shortage in the saved state better.
    if (found.isEmpty()) {
      checkSavedState(folder, books.tally, found);
    }
    if (found.isEmpty()) {
      books.save();
    }
    new FileCheck(stamps, !found.isEmpty()).replace(known, folder);

    Gaps gaps = new Gaps();
    noteUndone(folder, isAbandoned, gaps);
    books.losses.values().forEach(loss -> gaps.add(loss.words()));
    gaps.addAll(found);
    if (withCloses && found.isEmpty()) {
      new Signed(folder)
          .mismatches(
              (row, off) ->
                  gaps.add(
                      "the signed row of %s at %s and its adjustments differ from the present row by %s%s"
                          .formatted(
                              folder.job().columns().nameOf(row.key()),
                              Instant.ofEpochMilli(row.start()),
                              Words.count(off.count(), "event"),
                              off.sums().stream()
                                  .map(sum -> " and " + sum.toPlainString())
                                  .collect(Collectors.joining()))));
    }
    return books.ledger(gaps);
  }

  /**
   * It reads only what has come since the last check, unless that found a gap, and notes nothing.
   */
  public static Shortages shortages(JobFolder folder) throws IOException {
    boolean hadGaps = FileCheck.last(folder).hasGaps();
    Books books = Books.of(folder, hadGaps ? Balance.opening(folder) : Balance.read(folder), false);
    Shortages all = books.gaps.shortages;
    return new Shortages(Gaps.shown(all.audit()), Gaps.shown(all.versions()), all.rows());
  }

  /** It can be held against the receipts while the job has read nothing since. */
  private static void checkSavedState(JobFolder folder, Tally tally, Gaps gaps) throws IOException {
    Snapshot snapshot = folder.snapshot();
    if (snapshot.number() == 0
        || snapshot.recordsRead() != tally.readByLanes()
        || !Stage.ofRuns(folder.root()).isEmpty()) {
      return;
    }
    long[] held = {0};
    try {

      for (Snapshot.Scope scope : snapshot.scopes().values()) {
        for (Snapshot.Part part : scope.open()) {
          part.read(
              Storage.at(folder.dataRoot()),
              folder.job().columns(),
              window -> held[0] += window.events());
          part.readHeld(
              Storage.at(folder.dataRoot()), folder.job(), record -> held[0] += record.untold());
        }
      }
    } catch (DamagedFolder e) {
      // A run removes these files when it commits the next snapshot.
      if (folder.latest().log().savedAt() == folder.log().savedAt()) {
        gaps.add(String.valueOf(e.getMessage()));
      }
      return;
    }
    if (held[0] < tally.owed()) {
      gaps.add(
          Words.count(tally.owed(), "event")
              + " that the readers admitted are in no final row, and the snapshot's open windows"
              + " hold "
              + Words.number(held[0]));
    }
  }

  private static void noteUndone(JobFolder folder, boolean isAbandoned, Gaps gaps)
      throws IOException {
    if (isAbandoned && !folder.isFinished()) {
      gaps.add(
          "the run did not reach the end of its input; unless it is still going on a cluster, run"
              + " it again with --overwrite");
    }
    try {
      for (SourceSpec source : folder.job().sources()) {
        FileNotices.read(folder.storage(), source.name()).unread().forEach(gaps::add);
      }
    } catch (DamagedFolder e) {
      gaps.add(String.valueOf(e.getMessage()));
    }
    int due = new Replacements(folder).due(folder.statuses()).size();
    if (due > 0) {
      gaps.add(
          "records that a corrected file replaces are still in "
              + Words.count(due, "final window")
              + "; run latecomer reconcile");
    }
    MigrationNote.read(folder.storage())
        .filter(note -> !note.isDone())
        .ifPresent(
            note ->
                gaps.add(
                    "the migration from "
                        + note.from()
                        + " has not finished; run latecomer migrate again"));
  }
}
