package dev.latecomer.store.lookup;

import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Notes;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a job last found when it looked at its tables' inputs. Losing it only costs time.
 *
 * @param commit that of the last delivery then
 * @param hold null unless the running pipeline waits for a table
 */
public record TablesNote(int commit, Map<String, LookupProgress> tables, @Nullable Hold hold) {

  private static final String NAME = "tables";

  /**
   * These lookups keep changing, so events that are later than their reading wait for the next
   * delivery.
   */
  public record Hold(List<String> lookups, Instant after) {}

  /** Nothing if a delivery has been committed since it was written. */
  static Optional<TablesNote> of(JobFolder folder) throws IOException {
    return Notes.read(folder.storage(), NAME, TablesNote.class)
        .filter(note -> note.commit == StoredTables.lastCommit(folder));
  }

  public static Optional<Hold> holdIn(Storage storage) throws IOException {
    return Notes.read(storage, NAME, TablesNote.class).map(TablesNote::hold);
  }

  /** Lets the next pipeline read on with the tables as they are. */
  public static void release(Storage storage) throws IOException {
    Optional<TablesNote> note = Notes.read(storage, NAME, TablesNote.class);
    if (note.isPresent()) {
      new TablesNote(note.get().commit, note.get().tables, null).write(storage);
    }
  }

  void write(Storage storage) throws IOException {
    Notes.write(storage, NAME, this);
  }
}
