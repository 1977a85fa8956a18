package dev.latecomer.store;

import dev.latecomer.storage.Storage;
import dev.latecomer.store.files.DataFile;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.upgrade.Upgrade;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Tells the files that a job wrote from anybody else's, by their names. Only the job's are deleted.
 */
public final class OwnFiles {
  private static final Pattern STATUS =
      Pattern.compile(
          "status/(job|reconcile|bookmark|rewind|migration|ledger|verified|stop|pulse|tables|(source|files|reader|repeats)-[\\w-]+)\\.json");
  private static final Pattern SCRATCH =
      Pattern.compile("tmp(/[0-9a-f-]{36}\\.tmp)?|(run|reconcile|claims)\\.lock");

  private OwnFiles() {}

  /** Whether the folder holds anything but what a start that failed would leave. */
  public static boolean isOccupied(String root) throws IOException {
    return Storage.at(root).holdsAny(name -> !isScratch(name));
  }

  private static boolean isScratch(String name) {
    return SCRATCH.matcher(name).matches();
  }

  /** Removes what killed writers left unfinished. The caller holds the lock of a run. */
  public static void deleteUnfinished(Storage storage) throws IOException {
    List<Storage.Entry> files = storage.list(InProgressFile.FOLDER);
    // Asked after the listing, so that none of these can be a live reconcile's.
    if (!files.isEmpty() && storage.isUnlocked("reconcile")) {
      for (Storage.Entry file : files) {
        if (isScratch(file.name())) {
          storage.delete(file.name());
        }
      }
    }
  }

  /** Removes all but the manifest and the checkpoints. */
  static void deleteAll(String root) throws IOException {
    Storage storage = Storage.at(root);
    for (Stage stage : Stage.all(root)) {
      stage.discard();
    }
    Log.deleteAll(storage);
    Upgrade.deleteOldFiles(root);
    for (String folder : List.of(Notes.FOLDER, InProgressFile.FOLDER)) {
      for (Storage.Entry file : storage.list(folder)) {
        if (STATUS.matcher(file.name()).matches() || isScratch(file.name())) {
          storage.delete(file.name());
        }
      }
    }
    for (DataFile file : DataFile.listAll(storage, FileKind.logged())) {
      storage.delete(file.name());
    }
    for (FileKind kind : List.of(FileKind.JOURNAL, FileKind.REFUSED)) {
      for (Storage.Entry file : kind.list(storage)) {
        storage.delete(file.name());
      }
    }
  }
}
