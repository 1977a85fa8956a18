package dev.latecomer.sink.table;

import static dev.latecomer.sink.table.SideFolder.WAITING;
import static dev.latecomer.sink.table.SideFolder.WITHDRAWN;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.failsafe.RetryPolicy;
import dev.latecomer.problem.Patience;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.Json;
import dev.latecomer.sink.TakenBackRows;
import dev.latecomer.sink.Unfit;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.Visitor;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.files.Lines;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * Merges rows into a table. Merging a row twice changes nothing, and several may commit at once.
 *
 * <p>A withdrawn row leaves the table, and is remembered beside it so that a lower revision cannot
 * come back. A job asks its log for that, so it remembers only for a writer that has asked and is
 * yet to commit.
 */
final class Committer {
  private static final RetryPolicy<Boolean> ON_CONFLICT =
      Patience.<Boolean>whileAnswer(isCommitted -> !isCommitted)
          .withBackoff(Duration.ofMillis(50), Duration.ofSeconds(2), 1.25)
          .withJitter(1.0)
          .withMaxRetries(50)
          .build();
  private static final int MOST_WITHDRAWN_FILES = 16;

  /** Rows for one commit, as many as fit in memory. */
  static final class Batch {
    final List<Revisions.Row> rows = new ArrayList<>();
    private final boolean isCheckedInLog;
    private long bytes;

    /** It is told whether a job's log is asked which of them are taken back. */
    Batch(boolean isCheckedInLog) {
      this.isCheckedInLog = isCheckedInLog;
    }

    /** Returns whether it is then full. */
    boolean add(Revisions.Row row) {
      rows.add(row);
      bytes += row.bytes;
      return rows.size() >= Merge.MOST_ROWS || bytes >= Merge.MOST_BYTES;
    }
  }

  private final LakeTable lake;
  private final TableRows table;
  private final Revisions revisions;
  private final Storage side;

  Committer(LakeTable lake, TableRows table) {
    this.lake = lake;
    this.table = table;
    this.revisions = new Revisions(table);
    this.side = SideFolder.of(lake);
  }

  /**
   * Returns whether any rows were waiting. A file is deleted only after its commit, so a crash
   * loses nothing.
   */
  boolean commitWaiting() throws IOException {
    SideFolder.takeOver(lake);
    Batch batch = new Batch(false);
    List<String> files = list(WAITING);
    for (String file : files) {
      read(
          file,
          row -> {
            if (batch.add(row)) {
              commit(batch);
            }
          });
    }
    commit(batch);
    delete(files);
    return !files.isEmpty();
  }

  /** Empties the batch, and returns whether it had any rows. */
  boolean commit(Batch batch) throws IOException {
    if (batch.rows.isEmpty()) {
      return false;
    }
    repair(false);
    mergeBatch(batch);
    return true;
  }

  /** Makes up for any commit that was overwritten. See {@link RecentCommits#redoOverwritten}. */
  void repair(boolean looksAtAll) throws IOException {
    new RecentCommits(lake).redoOverwritten(looksAtAll, this::mergeAgain);
  }

  private void mergeAgain(List<RecentCommits.Added> files) throws IOException {
    Batch batch = new Batch(false);
    for (RecentCommits.Added file : files) {
      revisions.read(
          file.path(),
          file.size(),
          row -> {
            if (batch.add(row)) {
              mergeBatch(batch);
            }
          });
    }
    mergeBatch(batch);
    merge(revisions.current(unseenWithdrawals(new HashSet<>())));
  }

  private void mergeBatch(Batch batch) throws IOException {
    remember(batch.rows);
    Set<String> seen = new HashSet<>();
    List<Revisions.Row> withdrawn = unseenWithdrawals(seen);
    Set<Revisions.Row> news = revisions.current(Iterables.concat(batch.rows, withdrawn));
    withdrawn.forEach(news::remove);
    merge(news);
    // Another writer that withdrew one of them meanwhile may have found nothing to remove.
    merge(revisions.current(unseenWithdrawals(seen)));
    Set<String> earlier = batch.isCheckedInLog ? forgetOld(seen) : Set.of();
    if (seen.size() - earlier.size() > MOST_WITHDRAWN_FILES) {
      Set<String> names = new HashSet<>(earlier);
      remember(revisions.current(unseenWithdrawals(names)));
      delete(Sets.difference(names, earlier));
    }
    batch.rows.clear();
    batch.bytes = 0;
  }

  /**
   * Deletes the files from before the previous hour. Returns all from before this hour, which
   * gathering would make young again.
   */
  private Set<String> forgetOld(Set<String> merged) throws IOException {
    long memory = TakenBackRows.MEMORY_MILLIS;
    long hour = System.currentTimeMillis() / memory * memory;
    NavigableSet<String> names = new TreeSet<>(merged);
    delete(names.headSet(WITHDRAWN + "/" + (hour - memory)));
    return names.headSet(WITHDRAWN + "/" + hour);
  }

  /**
   * Removes the table's rows in one commit, after those that wait and those that were withdrawn.
   */
  void clear() throws IOException {
    delete(list(WAITING));
    delete(list(WITHDRAWN));
    delete(list(SideFolder.COMMITS));
    untilCommitted(
        () -> {
          List<LakeTable.DataFile> files = lake.refresh();
          return files.isEmpty() || lake.commit(files, List.of());
        });
  }

  private void merge(Set<Revisions.Row> rows) throws IOException {
    untilCommitted(() -> rows.isEmpty() || new Merge(table, revisions, lake).commit(rows));
  }

  static void untilCommitted(Patience.Call<Boolean> attempt) throws IOException {
    if (!Patience.retry(ON_CONFLICT, attempt::make)) {
      throw new IOException("other writers kept changing it");
    }
  }

  /** Notes those of them that are withdrawn. */
  private void remember(Collection<Revisions.Row> rows) throws IOException {
    if (rows.stream().anyMatch(row -> row.withdrawal != null)) {
      try (InProgressFile file = new InProgressFile(side)) {
        for (Revisions.Row row : rows) {
          if (row.withdrawal != null) {
            file.addLine(row.withdrawal);
          }
        }
        file.commit(SideFolder.newName(WITHDRAWN), true);
      }
    }
  }

  private List<Revisions.Row> unseenWithdrawals(Set<String> seen) throws IOException {
    List<Revisions.Row> rows = new ArrayList<>();
    for (boolean isWhole = table.shape().isAudit(); !isWhole; ) {
      isWhole = true;
      for (String file : list(WITHDRAWN)) {
        isWhole &= !seen.add(file) || read(file, rows::add);
      }
    }
    return rows;
  }

  /** Returns false if another writer has dealt with it. */
  private boolean read(String name, Visitor<Revisions.Row> visitor) throws IOException {
    try {
      Lines.read(side, name, line -> visitor.visit(parse(line)));
      return true;
    } catch (NoSuchFileException e) {
      if (list(name.substring(0, name.indexOf('/'))).contains(name)) {
        throw e;
      }
      return false;
    }
  }

  private Revisions.Row parse(byte[] line) throws IOException {
    try {
      return revisions.of(Json.MAPPER.readTree(line));
    } catch (Unfit e) {
      throw new UserError(
          "a row that waits in " + side.location() + " does not fit the table: " + e.getMessage(),
          e);
    }
  }

  private List<String> list(String folder) throws IOException {
    return side.list(folder).stream().map(Storage.Entry::name).toList();
  }

  private void delete(Collection<String> names) throws IOException {
    for (String name : names) {
      side.delete(name);
    }
  }
}
