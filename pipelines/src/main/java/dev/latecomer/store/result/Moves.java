package dev.latecomer.store.result;

import dev.latecomer.config.JobSpec;
import dev.latecomer.row.Cause;
import dev.latecomer.row.Cell;
import dev.latecomer.row.Difference;
import dev.latecomer.row.KeptEvent;
import dev.latecomer.row.Resolution;
import dev.latecomer.row.Span;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.store.event.LateRecords;
import dev.latecomer.store.event.Versions;
import dev.latecomer.store.lookup.StoredTables;
import dev.latecomer.version.Amendment;
import dev.latecomer.window.WindowAssigner;
import java.io.IOException;
import java.util.Comparator;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The {@link Causes} of each row, from the records that came into it or left it in some stretch of
 * the job's history. It holds the windows that have moved.
 */
public final class Moves {
  private final JobSpec job;
  private final RowChoice choice;

  /** A record of a session is under the window that it would have alone. */
  private final NavigableMap<Cell, Causes> byWindow =
      new TreeMap<>(
          Comparator.comparing(Cell::source)
              .thenComparing(Cell::key)
              .thenComparingLong(Cell::start));

  public Moves(JobSpec job, RowChoice choice) {
    this.job = job;
    this.choice = choice;
  }

  /** The tables' rows behind the commits after one. */
  public static Moves since(int commit, JobFolder folder, RowChoice asked) throws IOException {
    JobSpec job = folder.job();
    RowChoice choice = ofRecords(asked, job);
    Moves moves = new Moves(job, choice);
    if (job.hasLookups() && StoredTables.lastCommit(folder) > StoredTables.FIRST) {
      moves.read(folder.since(commit).only(choice::mayBeIn));
    }
    return moves;
  }

  /** A session's records may lie any time after its start. */
  static RowChoice ofRecords(RowChoice rows, JobSpec job) {
    return job.policy().isSessions() ? rows.between(rows.from(), RowChoice.ALL.to()) : rows;
  }

  private void read(JobFolder commits) throws IOException {
    Versions versions = new Versions(commits);
    WindowAssigner assigner = job.policy().newAssigner();
    versions.read(
        (sequence, time, key, id) -> Amendment.numberOf(sequence) > 0,
        (record, missed) ->
            assigner
                .windowsOf("", record.time())
                .forEach(window -> addEntry(record, Span.of(window))));
    // An amendment is stored with its table's rows, and the job takes it up in a later commit.
    LateRecords.scanAll(commits, choice, late -> addEntry(late.record(), late.window()));
    Audit.resolutions(
        commits,
        resolution -> {
          if (resolution.event() != null && resolution.outcome() == Resolution.Outcome.COUNTED) {
            addEntry(KeptEvent.of(resolution, job), resolution.window());
          }
        });
    versions.superseded(
        note -> {
          if (note.by() != null && note.wasCounted()) {
            add(note.record().cellIn(job, note.window()), note.by());
          }
        });
  }

  private void addEntry(KeptEvent record, Span window) {
    if (!record.withdraws()) {
      add(record.cellIn(job, window), record);
    }
  }

  /** Takes a record that came into a window, or that took another out of it. */
  public void add(Cell cell, KeptEvent by) {
    if (by.amendment() > 0 && choice.takes(cell)) {
      byWindow.computeIfAbsent(cell, first -> new Causes()).add(by);
    }
  }

  /** Takes how far a record moved a window. */
  void add(Cell cell, Cause cause, Difference amount) {
    if (choice.takes(cell)) {
      byWindow.computeIfAbsent(cell, first -> new Causes()).add(cause, amount);
    }
  }

  /** The same moves, of the rows that theirs are rolled up into. */
  public Moves rolledUp(RollUp rollUp) {
    Moves rolled = new Moves(job, choice);
    byWindow.forEach(
        (cell, causes) ->
            rolled
                .byWindow
                .computeIfAbsent(rollUp.cellOf(cell), first -> new Causes())
                .addAll(causes));
    return rolled;
  }

  public Causes of(Cell row) {
    long until = job.policy().isSessions() ? row.end() : row.start() + 1;
    Causes causes = new Causes();
    byWindow
        .subMap(row, new Cell(row.source(), row.key(), until, until))
        .values()
        .forEach(causes::addAll);
    return causes;
  }
}
