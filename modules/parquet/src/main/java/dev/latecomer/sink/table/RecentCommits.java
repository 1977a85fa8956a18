package dev.latecomer.sink.table;

import com.google.common.base.Splitter;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.Visitor;
import dev.latecomer.store.files.JsonFile;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Notes of the commits that another writer may yet overwrite. On S3, Spark looks that a Delta
 * table's next version is free and then writes it, whatever has come in between.
 *
 * <p>So each commit is looked at again: by the next, by the first after ten minutes, and by every
 * run and reconcile. The rows of a lost one are merged again.
 */
public final class RecentCommits {
  /** Far longer than another writer takes from its look to the end of its write. */
  private static final Duration AT_RISK = Duration.ofMinutes(10);

  /** A file that a commit added. */
  record Added(String path, long size) {}

  /** What one commit added. */
  record Note(List<Added> files) {}

  /** What a note's name says. */
  private record Commit(String name, long millis, long version) {
    static Commit of(Storage.Entry note) {
      List<String> parts = Splitter.onPattern("[/.-]").splitToList(note.name());
      return new Commit(note.name(), Long.parseLong(parts.get(1)), Long.parseLong(parts.get(2)));
    }
  }

  private final LakeTable lake;
  private final Storage side;

  public RecentCommits(LakeTable lake) {
    this.lake = lake;
    this.side = SideFolder.of(lake);
  }

  public void add(long version, List<LakeTable.DataFile> added) throws IOException {
    JsonFile.write(
        side,
        SideFolder.COMMITS + "/" + System.currentTimeMillis() + "-" + version + ".json",
        new Note(added.stream().map(file -> new Added(file.path(), file.size())).toList()));
  }

  /**
   * If a commit was overwritten, has its files merged again. So are those of the commits that were
   * built on it, whose rows the table may now have twice.
   *
   * @param looksAtAll false to look only at the last commit, and at those that are past the risk
   */
  void redoOverwritten(boolean looksAtAll, Visitor<List<Added>> merge) throws IOException {
    List<Commit> commits =
        side.list(SideFolder.COMMITS).stream()
            .filter(note -> note.name().matches(".*/\\d+-\\d+\\.json"))
            .map(Commit::of)
            .sorted(Comparator.comparingLong(Commit::version))
            .toList();
    long safeBefore = System.currentTimeMillis() - AT_RISK.toMillis();
    for (int i = 0; i < commits.size(); i++) {
      Commit commit = commits.get(i);
      boolean isDue = looksAtAll || commit.millis < safeBefore || i == commits.size() - 1;
      if (isDue && lake.isOverwritten(commit.version)) {
        // Only a job's own folder can make up for a file that is gone, or for a lost clearing.
        JsonFile.write(side, SideFolder.doubtFile(lake), commit.version);
        merge.visit(remainingFilesOf(commits.subList(i, commits.size())));
        break;
      }
    }
    for (Commit commit : commits) {
      if (commit.millis < safeBefore) {
        side.delete(commit.name);
      }
    }
  }

  private List<Added> remainingFilesOf(List<Commit> commits) throws IOException {
    List<Added> files = new ArrayList<>();
    for (Commit commit : commits) {
      for (Added file :
          JsonFile.read(side, commit.name, Note.class).map(Note::files).orElse(List.of())) {
        if (TableFiles.find(file.path).isPresent()) {
          files.add(file);
        }
      }
    }
    return files;
  }
}
