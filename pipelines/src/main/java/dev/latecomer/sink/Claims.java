package dev.latecomer.sink;

import dev.latecomer.problem.Patience;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.Notes;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * The folder's own record of the sinks that it has taken, and of what each holds. It outlasts
 * {@code --overwrite}, which is how the new run knows the old one's sinks.
 *
 * @param sinks by their {@link JobSink#name}
 */
record Claims(Map<String, Claim> sinks) {
  private static final String NOTE = "claims";

  /**
   * One sink's.
   *
   * @param cursor the last commit whose rows it has taken or refused
   * @param isFilled false if it may have lost some of those, and must be compared with the folder
   * @param isStamped false if its rows may lack the columns that a job adds
   */
  record Claim(Owner owner, int cursor, boolean isFilled, boolean isStamped) {}

  static Claims in(Storage folder) throws IOException {
    return Notes.read(folder, NOTE, Claims.class).orElse(new Claims(Map.of()));
  }

  Optional<Claim> on(JobSink sink) {
    return Optional.ofNullable(sinks.get(sink.name()));
  }

  static void put(Storage folder, String sink, Claim claim) throws IOException {
    change(folder, all -> all.put(sink, claim));
  }

  /** It stays if another command has changed the claim, and so may have cleared the sink. */
  static void moveCursor(Storage folder, JobSink sink, Claim from, int commit) throws IOException {
    change(
        folder,
        all ->
            all.replace(
                sink.name(), from, new Claim(from.owner, commit, from.isFilled, from.isStamped)));
  }

  /** Nobody keeps the refusals of a sink that the job has left, so it is compared if it returns. */
  static void leaveAllBut(List<JobSink> kept, Storage folder) throws IOException {
    Set<String> left = new HashSet<>(in(folder).sinks.keySet());
    kept.forEach(sink -> left.remove(sink.name()));
    for (String sink : left) {
      change(
          folder,
          all ->
              all.computeIfPresent(
                  sink, (name, old) -> new Claim(old.owner, old.cursor, false, old.isStamped)));
    }
  }

  /**
   * Processes take turns at a local folder. An object store's lock would cost each of a stream's
   * commits several requests, so there two that write at once may undo a move, and rows are then
   * sent a second time.
   */
  private static synchronized void change(Storage folder, Consumer<Map<String, Claim>> change)
      throws IOException {
    try (Closeable turn = folder.localPath().isEmpty() ? () -> {} : awaitTurn(folder)) {
      Map<String, Claim> before = in(folder).sinks;
      Map<String, Claim> after = new TreeMap<>(before);
      change.accept(after);
      if (!after.equals(before)) {
        Notes.write(folder, NOTE, new Claims(after));
      }
    }
  }

  private static Closeable awaitTurn(Storage folder) throws IOException {
    return Patience.afterFirstContact()
        .with(
            () ->
                folder
                    .lock(NOTE)
                    .orElseThrow(() -> new IOException("another command keeps " + NOTE + ".lock")));
  }
}
