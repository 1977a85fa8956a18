package dev.latecomer.store;

import static java.util.Objects.requireNonNull;

import dev.latecomer.format.file.InputFile;
import dev.latecomer.store.files.DataFile;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.snapshot.Snapshot;
import java.io.Serializable;
import java.time.Instant;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the {@link Log}. Its files mean nothing until it appears, so a reader sees all of
 * them or none.
 *
 * @param read how many records the lanes read for it
 * @param counts how many lines of each kind are new in it
 * @param removed the files that its own take the place of
 * @param statuses the markers of the scopes that it moves
 * @param snapshot the saved state, if a run can start from it
 * @param addedFiles input files that a backfill found or that were read again, each of which became
 *     a lane
 * @param replacedThrough for each scope, the watermark up to which final windows have been rid of
 *     replaced records
 */
public record Commit(
    int number,
    Instant at,
    Command command,
    long read,
    Map<FileKind, Long> counts,
    List<DataFile> added,
    List<String> removed,
    Map<String, Status> statuses,
    @Nullable Snapshot snapshot,
    List<AddedFile> addedFiles,
    Map<String, Long> replacedThrough) {
  /**
   * The index of the first added file's lane, far above that of any lane that a job starts with.
   */
  public static final int FIRST_ADDED_LANE = 1_000_000;

  /** What made it. */
  public enum Command {
    RUN,
    RECONCILE,
    RETAIN,
    COMPACT,
    UPGRADE,
    LOOKUP,
    CLOSE
  }

  /** A file that appeared after the job had ended, or that corrects one which it had read. */
  public record AddedFile(String source, InputFile file, @Nullable Replaced replaces) {}

  /**
   * The records of a file's earlier version.
   *
   * @param from with {@code to}, their places in their lane
   * @param rank where the file's first version stood among retries, which every later one inherits
   * @param windows the end of each window that they bear on, by its start
   */
  public record Replaced(
      String name, int laneIndex, long from, long to, Rank rank, Map<Long, Long> windows)
      implements Serializable {}

  /** The stamp and the place of a file's first record. */
  public record Rank(long watermark, int laneIndex, long sequence) implements Serializable {}

  public Commit {
    requireNonNull(command, "command");
    requireNonNull(added, "added");
    requireNonNull(removed, "removed");
    requireNonNull(statuses, "statuses");
    requireNonNull(addedFiles, "addedFiles");
    requireNonNull(replacedThrough, "replacedThrough");
  }

  /** One that changes nothing yet, and has no number. */
  public static Commit by(Command command, Instant at) {
    return new Commit(
        0, at, command, 0, Map.of(), List.of(), List.of(), Map.of(), null, List.of(), Map.of());
  }

  public Commit withFiles(List<DataFile> files, List<String> replaced) {
    return with(files, replaced, statuses, snapshot);
  }

  public Commit reaching(Map<String, Status> markers, @Nullable Snapshot saved) {
    return with(added, removed, markers, saved);
  }

  private Commit with(
      List<DataFile> files,
      List<String> gone,
      Map<String, Status> markers,
      @Nullable Snapshot saved) {
    return new Commit(
        number,
        at,
        command,
        read,
        counts,
        files,
        gone,
        markers,
        saved,
        addedFiles,
        replacedThrough);
  }

  public Commit correcting(List<AddedFile> files, Map<String, Long> through) {
    return new Commit(
        number, at, command, read, counts, added, removed, statuses, snapshot, files, through);
  }

  /** The same as the log's next entry. */
  public Commit after(Log log) {
    int next = log.version() + 1;
    Map<FileKind, Long> lines = new EnumMap<>(FileKind.class);
    added.stream()
        .filter(file -> file.firstCommit() == 0 && file.kind() != FileKind.HISTORY)
        .forEach(file -> lines.merge(file.kind(), file.count(), Long::sum));
    return new Commit(
        next,
        at,
        command,
        statuses.entrySet().stream()
            .mapToLong(
                now -> Math.max(0, now.getValue().read() - log.statusOf(now.getKey()).read()))
            .sum(),
        lines,
        added.stream()
            .map(file -> file.firstCommit() == 0 ? file.ofCommits(next, next) : file)
            .toList(),
        removed,
        statuses,
        snapshot,
        addedFiles,
        replacedThrough);
  }

  /** Without its files, its lanes and its saved state. */
  public Commit brief() {
    Map<String, Status> markers = new TreeMap<>();
    statuses.forEach(
        (scope, status) ->
            markers.put(
                scope,
                new Status(
                    status.completeThrough(), List.of(), status.duplicates(), status.updatedAt())));
    return withFiles(List.of(), List.of()).reaching(markers, null);
  }

  /** The commit that added each lane's file, and the file, by the lane's index. */
  public static Map<Integer, Map.Entry<Commit, AddedFile>> addedLanes(List<Commit> commits) {
    Map<Integer, Map.Entry<Commit, AddedFile>> lanes = new LinkedHashMap<>();
    commits.forEach(
        commit ->
            commit
                .addedFiles()
                .forEach(
                    file -> lanes.put(FIRST_ADDED_LANE + lanes.size(), Map.entry(commit, file))));
    return lanes;
  }
}
