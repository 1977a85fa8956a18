package dev.latecomer.store.transaction;

import dev.latecomer.storage.Storage;
import dev.latecomer.store.Commit;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.OwnFiles;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.files.Lines;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** The files of a reconcile that has not been committed. Workers write them too. */
public record Transaction(String root, String id) implements Serializable {

  /** Starts one, and removes what killed reconciles left. The caller holds the folder's lock. */
  public static Transaction begin(JobFolder folder, String root) throws IOException {
    // With no lock, other files may be those of a reconcile that is still running.
    if (folder.storage().hasLocks()) {
      Set<String> committed =
          folder.commits().stream()
              .flatMap(commit -> commit.parts().stream())
              .map(Commit.Part::name)
              .collect(Collectors.toSet());
      for (Storage.Entry file : folder.storage().list(Commit.FOLDER)) {
        if (OwnFiles.isOfTransaction(file.name()) && !committed.contains(file.name())) {
          folder.storage().delete(file.name());
        }
      }
    }
    return new Transaction(root, UUID.randomUUID().toString().substring(24));
  }

  public Storage storage() {
    return Storage.at(root);
  }

  /** The same part always gets the same name, so a step that a runner retries replaces its file. */
  public String name(Commit.Kind kind, String part) {
    return prefix(kind) + part + ".jsonl";
  }

  /** The name of a file of work for the pipeline, which is no part of the commit. */
  public String stagedName(int number) {
    return Commit.FOLDER + "/" + id + ".work." + number + ".jsonl";
  }

  /** Leaves few files, once the pipeline has written its last. */
  public void mergeWindowFiles() throws IOException {
    WindowFiles.merge(storage(), prefix(Commit.Kind.ROWS));
    WindowFiles.merge(storage(), prefix(Commit.Kind.RESOLUTIONS));
  }

  /** What has been written so far. */
  public List<Commit.Part> parts() throws IOException {
    List<Commit.Part> parts = new ArrayList<>();
    for (Storage.Entry file : storage().list(Commit.FOLDER)) {
      for (Commit.Kind kind : Commit.Kind.values()) {
        if (file.name().startsWith(prefix(kind))) {
          long[] lines = {0};
          Lines.read(storage(), file.name(), line -> lines[0]++);
          if (lines[0] > 0) {
            parts.add(new Commit.Part(kind, file.name(), lines[0]));
          }
        }
      }
    }
    return parts;
  }

  public void commit(Commit commit) throws IOException {
    String overtaken =
        "another reconcile finished first, so this one changed nothing; run it again";
    if (Commit.readAll(storage()).stream().anyMatch(other -> other.number() >= commit.number())) {
      throw new IOException(overtaken);
    }
    try (InProgressFile file = new InProgressFile(storage())) {
      file.add(commit);
      file.commitFirst(commit.name(), overtaken);
    }
  }

  /** Removes those of its files that no commit names. */
  public void tidy() throws IOException {
    Set<String> kept =
        Commit.readAll(storage()).stream()
            .flatMap(commit -> commit.parts().stream())
            .map(Commit.Part::name)
            .collect(Collectors.toSet());
    for (Storage.Entry file : storage().list(Commit.FOLDER)) {
      if (file.name().startsWith(Commit.FOLDER + "/" + id + ".") && !kept.contains(file.name())) {
        storage().delete(file.name());
      }
    }
  }

  private String prefix(Commit.Kind kind) {
    return Commit.FOLDER + "/" + id + "." + kind.name().toLowerCase(Locale.ROOT) + ".";
  }
}
