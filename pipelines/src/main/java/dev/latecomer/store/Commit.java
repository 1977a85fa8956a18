package dev.latecomer.store;

import static java.util.Objects.requireNonNull;

import dev.latecomer.format.file.InputFile;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.files.TimeSpan;
import java.io.IOException;
import java.io.Serializable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One reconcile's changes. Its files mean nothing until this record appears, by one rename, so a
 * reader sees all of them or none.
 *
 * @param addedFiles input files that a backfill found or that were read again, each of which became
 *     a lane
 * @param replacedThrough for each scope, the watermark up to which final windows have been rid of
 *     replaced records
 */
public record Commit(
    int number,
    Instant at,
    String strategy,
    List<Part> parts,
    List<AddedFile> addedFiles,
    Map<String, Long> replacedThrough) {
  /**
   * The index of the first added file's lane, far above that of any lane that a job starts with.
   */
  public static final int FIRST_ADDED_LANE = 1_000_000;

  public static final String FOLDER = "reconciled";

  private static final Pattern OF_ONE_WINDOW =
      Pattern.compile(FOLDER + "/\\w+\\.(?:rows|resolutions)\\.[\\w-]*_(-?\\d{1,18})_\\d+\\.jsonl");

  /** What a file of a commit holds. */
  public enum Kind {
    ROWS,
    RESOLUTIONS,
    AUDIT,
    RECEIPTS,
    SUPERSEDED
  }

  /** A file, with its number of lines so that a lost one is noticed. */
  public record Part(Kind kind, String name, long lines) {}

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
    requireNonNull(parts, "parts");
    requireNonNull(addedFiles, "addedFiles");
    replacedThrough = Objects.requireNonNullElse(replacedThrough, Map.of());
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

  public static List<Commit> readAll(Storage storage) throws IOException {
    List<Commit> commits = new ArrayList<>();
    for (Storage.Entry file : storage.list(FOLDER)) {
      if (OwnFiles.isCommit(file.name())) {
        JobFolder.read(storage, file.name(), Commit.class).ifPresent(commits::add);
      }
    }
    return commits;
  }

  public String name() {
    return String.format(Locale.ROOT, "%s/%06d.json", FOLDER, number);
  }

  /**
   * Restated rows and their resolutions are written to files that are named for a scope, a window's
   * start and a shard. Merged ones are named like any with a {@link TimeSpan}.
   */
  public static Optional<TimeSpan> spanOf(String part) {
    return Optional.of(OF_ONE_WINDOW.matcher(part))
        .filter(Matcher::matches)
        .map(name -> Long.parseLong(name.group(1)))
        .map(start -> new TimeSpan(start, start));
  }
}
