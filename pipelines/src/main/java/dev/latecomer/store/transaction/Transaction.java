package dev.latecomer.store.transaction;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Sets;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.Commit;
import dev.latecomer.store.Log;
import dev.latecomer.store.Stage;
import dev.latecomer.store.Status;
import dev.latecomer.store.compaction.Compactor;
import dev.latecomer.store.files.DataFile;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.snapshot.Snapshot;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * The one way to change a folder. Workers put files in their places under the transaction's name,
 * where they are <i>pending</i> and mean nothing. A commit then lists them.
 *
 * @param part tells apart the scopes of one stage, each of which commits for itself
 */
public record Transaction(Stage stage, int part) implements Serializable {
  /** Marks the files that a commit is given, and that are therefore never pending. */
  private static final String MADE = "m";

  private static final Set<FileKind> WRITTEN = EnumSet.range(FileKind.FINAL, FileKind.SUPERSEDED);
  private static final long SLOW_NANOS = Duration.ofSeconds(2).toNanos();

  /** Another commit has changed what this one was made from. */
  public static final class Overtaken extends IOException {
    private static final long serialVersionUID = 1;

    Overtaken(String other) {
      super("another " + other + " finished first, so this one changed nothing; run it again");
    }
  }

  /** That of a stage with only one writer of commits. */
  public Transaction(Stage stage) {
    this(stage, 0);
  }

  public Storage storage() {
    return Storage.at(stage.root());
  }

  /** Makes a file pending, unless it is empty. */
  public void add(InProgressFile file, FileKind kind, boolean survivesPowerLoss)
      throws IOException {
    file.commit(kind, stage.name() + "-" + part, FileKind.randomId(), survivesPowerLoss);
  }

  /** The same for a step that a runner may retry. Of the files with one label, one counts. */
  public void add(InProgressFile file, FileKind kind, String label) throws IOException {
    String id = UUID.nameUUIDFromBytes(label.getBytes(UTF_8)).toString().substring(24);
    file.commit(kind, stage.name() + "-" + part, id, true);
  }

  /** Puts a file in its place for a commit that is to name it. Nothing if it is empty. */
  public Optional<DataFile> make(InProgressFile file, FileKind kind) throws IOException {
    return file.commit(kind, stage.name() + "-" + MADE, FileKind.randomId(), true);
  }

  /** A run's commit of only the pending files. */
  public Commit pending(Log known) throws IOException {
    return withPending(Commit.by(Commit.Command.RUN, Instant.now()), known);
  }

  /** The draft as it would be committed now, with the pending files. */
  public Commit withPending(Commit draft, Log known) throws IOException {
    List<DataFile> there = written();
    return withPending(draft, there, known.latest(storage()));
  }

  /** To be listed before the log is read, so that a file which is committed meanwhile is known. */
  private List<DataFile> written() throws IOException {
    return DataFile.listAll(storage(), WRITTEN);
  }

  private Commit withPending(Commit draft, List<DataFile> there, Log log) throws IOException {
    Set<String> committed = log.names();
    Set<String> removed = log.lastRemoved();
    Set<String> met = new HashSet<>();
    List<DataFile> added = new ArrayList<>(draft.added());
    for (DataFile file : there) {
      if (removed.contains(file.name())) {
        storage().delete(file.name());
      } else if (file.writer().equals(stage.name() + "-" + part)
          && !committed.contains(file.name())
          && met.add(file.identity())) {
        added.add(file);
      }
    }
    return draft.withFiles(added, draft.removed());
  }

  /**
   * Commits the draft with the pending files, and then merges small files.
   *
   * @param base the log that it was worked out from
   */
  public Log commit(Commit draft, Log base) throws IOException {
    return commitAsItIs(withPending(draft, base), base);
  }

  /**
   * Commits a run's pending files and its scope's marker, unless neither has any news. The caller
   * sees to compaction.
   */
  public Log advance(String scope, Status status, Log known) throws IOException {
    List<DataFile> there = written();
    Log log = known.latest(storage());
    Commit draft = withPending(Commit.by(Commit.Command.RUN, Instant.now()), there, log);
    Status stored = log.statusOf(scope);
    // After a restore the job repeats itself, but what it had committed is still there.
    boolean isCurrent = status.completeThrough() >= stored.completeThrough();
    boolean hasMoved =
        status.completeThrough() > stored.completeThrough() || status.read() != stored.read();
    return draft.added().isEmpty() && !(isCurrent && hasMoved)
        ? log
        : appendMerged(draft.reaching(isCurrent ? Map.of(scope, status) : Map.of(), null), log);
  }

  /** Commits a draft that lists all its files, and then merges small files. */
  public Log commitAsItIs(Commit draft, Log base) throws IOException {
    return new Compactor(this).compact(appendMerged(draft, base));
  }

  private Log appendMerged(Commit draft, Log base) throws IOException {
    return append(new Compactor(this).mergeNew(withState(draft, base)), base);
  }

  /** A snapshot's files take the place of the last one's, of which it may keep some. */
  private static Commit withState(Commit draft, Log base) {
    Snapshot snapshot = draft.snapshot();
    if (snapshot == null) {
      return draft;
    }
    List<DataFile> added = new ArrayList<>(draft.added());
    Set<String> before = namesOf(base.snapshot());
    snapshot.files().stream().filter(file -> !before.contains(file.name())).forEach(added::add);
    List<String> removed = new ArrayList<>(draft.removed());
    removed.addAll(Sets.difference(before, namesOf(snapshot)));
    return draft.withFiles(added, removed);
  }

  private static Set<String> namesOf(Snapshot snapshot) {
    return snapshot.files().stream()
        .map(DataFile::name)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  /** Writes the draft as the log's next entry, and deletes the files that it removes. */
  public Log append(Commit draft, Log base) throws IOException {
    try {
      return appendUnlessOvertaken(draft, base);
    } catch (Overtaken e) {
      // A stream's stage lasts, and a merger in it may hold records that have since been removed.
      Set<String> committed = base.latest(storage()).names();
      for (DataFile file : draft.added()) {
        if (file.writer().equals(stage.name() + "-" + MADE) && !committed.contains(file.name())) {
          storage().delete(file.name());
        }
      }
      throw e;
    }
  }

  private Log appendUnlessOvertaken(Commit draft, Log base) throws IOException {
    Storage storage = storage();
    Set<String> needed = base.names();
    needed.retainAll(Set.copyOf(draft.removed()));
    for (Log log = base; ; ) {
      long readAt = System.nanoTime();
      log = log.latest(storage);
      requireNotOvertaken(draft, base, log, needed);
      Commit commit = withHistory(draft, log).after(log);
      Optional<Log> next = log.append(commit, storage);
      if (next.isPresent()) {
        if (System.nanoTime() - readAt > SLOW_NANOS
            && Log.read(storage).mayHaveForgotten(commit.number())) {
          throw new Overtaken("command");
        }
        for (String name : commit.removed()) {
          storage.delete(name);
        }
        return next.get();
      }
      for (DataFile history : commit.added().subList(draft.added().size(), commit.added().size())) {
        storage.delete(history.name());
      }
    }
  }

  private void requireNotOvertaken(Commit draft, Log base, Log log, Set<String> needed)
      throws Overtaken {
    if (draft.command() == Commit.Command.RUN && log.snapshot().number() >= stage.number()) {
      throw new Overtaken("run");
    } else if (draft.command() == Commit.Command.RECONCILE
        && log.reconciledAt() > base.reconciledAt()) {
      throw new Overtaken("reconcile");
    } else if (draft.command() == Commit.Command.CLOSE && closesIn(log) > closesIn(base)) {
      throw new Overtaken("close");
    }
    Set<String> live = log.names();
    if (!live.containsAll(needed)
        || draft.added().stream().anyMatch(file -> live.contains(file.name()))) {
      throw new Overtaken("command");
    }
  }

  private static long closesIn(Log log) {
    return log.files().stream()
        .filter(file -> file.kind() == FileKind.CLOSES)
        .mapToLong(DataFile::count)
        .sum();
  }

  /** A commit with a checkpoint stores in brief the ones since the last, whose entries will go. */
  private Commit withHistory(Commit draft, Log log) throws IOException {
    if ((log.version() + 1) % Log.CHECKPOINT_EVERY != 0) {
      return draft;
    }
    List<DataFile> added = new ArrayList<>(draft.added());
    try (InProgressFile file = new InProgressFile(storage())) {
      for (Commit commit : log.recent()) {
        if (commit.number() > log.version() - Log.CHECKPOINT_EVERY) {
          file.add(commit.brief());
        }
      }
      make(file, FileKind.HISTORY).ifPresent(added::add);
    }
    return draft.withFiles(added, draft.removed());
  }

  /** Ends the stage, and deletes what no commit lists and no other stage may still commit. */
  public void end() throws IOException {
    stage.discard();
    deleteOrphans(stage.root());
  }

  public static void deleteOrphans(String root) throws IOException {
    Storage storage = Storage.at(root);
    // In this order, because a stage goes only after its last commit.
    List<DataFile> there = DataFile.listAll(storage, FileKind.logged());
    Set<String> stages = Stage.all(root).stream().map(Stage::name).collect(Collectors.toSet());
    Log log = Log.read(storage);
    if (log.version() == 0) {
      return; // A log that was lost may yet be restored.
    }
    Set<String> committed = log.names();
    Set<String> removed = log.lastRemoved();
    for (DataFile file : there) {
      String stage = file.writer().substring(0, file.writer().lastIndexOf('-'));
      if (removed.contains(file.name())
          || (!committed.contains(file.name()) && !stages.contains(stage))) {
        storage.delete(file.name());
      }
    }
  }
}
