package dev.latecomer.store;

import static java.util.Objects.requireNonNull;

import dev.latecomer.format.InputFile;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * One reconcile's changes. Its files mean nothing until this record appears, by one rename, so a
 * reader sees all of them or none.
 *
 * @param addedFiles input files that a backfill found, each of which became a lane
 */
public record Commit(
    int number, Instant at, String strategy, List<Part> parts, List<AddedFile> addedFiles) {
  static final String FOLDER = "reconciled";

  /** What a file of a commit holds. */
  public enum Kind {
    ROWS,
    RESOLUTIONS,
    AUDIT,
    RECEIPTS
  }

  /** A file, with its number of lines so that a lost one is noticed. */
  public record Part(Kind kind, String name, long lines) {}

  /** A file that appeared after the job had ended. */
  public record AddedFile(String source, InputFile file) {}

  public Commit {
    requireNonNull(parts, "parts");
    requireNonNull(addedFiles, "addedFiles");
  }

  static List<Commit> readAll(Storage storage) throws IOException {
    List<Commit> commits = new ArrayList<>();
    for (Storage.Entry file : storage.list(FOLDER)) {
      if (file.name().matches(".*/\\d+\\.json")) {
        JobFolder.read(storage, file.name(), Commit.class).ifPresent(commits::add);
      }
    }
    return commits;
  }

  String name() {
    return String.format(Locale.ROOT, "%s/%06d.json", FOLDER, number);
  }
}
