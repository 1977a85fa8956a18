package dev.latecomer.store.progress;

import java.io.File;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** A complete Flink checkpoint in a job's folder, of whichever stage and submission. */
public record SavedCheckpoint(File folder, Instant writtenAt) {
  /** Flink replaces checkpoints while they are listed, which File's methods pass over. */
  public static Optional<SavedCheckpoint> newestIn(Path jobFolder) {
    return under(jobFolder.resolve("checkpoints").toFile())
        .max(Comparator.comparing(SavedCheckpoint::writtenAt));
  }

  private static Stream<SavedCheckpoint> under(File folder) {
    if (folder.getName().startsWith("chk-")) {
      long written = new File(folder, "_metadata").lastModified();
      return written == 0
          ? Stream.empty()
          : Stream.of(new SavedCheckpoint(folder, Instant.ofEpochMilli(written)));
    }
    return Stream.ofNullable(folder.listFiles(File::isDirectory))
        .flatMap(Stream::of)
        .flatMap(SavedCheckpoint::under);
  }
}
