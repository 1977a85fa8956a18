package dev.latecomer.store.transaction;

import dev.latecomer.storage.Storage;
import dev.latecomer.store.Commit;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.files.Lines;
import dev.latecomer.store.files.TimeSpan;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;

/**
 * Merges the files that a reconcile's pipeline writes, one for each window and shard, before they
 * are committed. Neighbours in time go together, so that readers can still pass over most.
 */
final class WindowFiles {
  private static final long ENOUGH_BYTES = 2 << 20;

  private WindowFiles() {}

  /** The prefix is that of one transaction's files of one kind. */
  static void merge(Storage storage, String prefix) throws IOException {
    List<Storage.Entry> small =
        storage.list(Commit.FOLDER).stream()
            .filter(
                file ->
                    file.name().startsWith(prefix)
                        && file.size() < ENOUGH_BYTES
                        && Commit.spanOf(file.name()).isPresent())
            .sorted(Comparator.comparingLong(file -> spanOf(file).first()))
            .toList();
    int from = 0;
    long bytes = 0;
    for (int to = 1; to <= small.size(); to++) {
      bytes += small.get(to - 1).size();
      if (bytes >= ENOUGH_BYTES || to == small.size()) {
        if (to - from > 1) {
          merge(storage, small.subList(from, to), prefix + "merged" + from);
        }
        from = to;
        bytes = 0;
      }
    }
  }

  private static void merge(Storage storage, List<Storage.Entry> parts, String stem)
      throws IOException {
    TimeSpan span = spanOf(parts.get(0)).union(spanOf(parts.get(parts.size() - 1)));
    try (InProgressFile merged = new InProgressFile(storage)) {
      for (Storage.Entry part : parts) {
        Lines.read(storage, part.name(), merged::addLine);
      }
      merged.commit(stem + span.suffix() + ".jsonl", true);
    }
    for (Storage.Entry part : parts) {
      storage.delete(part.name());
    }
  }

  private static TimeSpan spanOf(Storage.Entry file) {
    return Commit.spanOf(file.name()).orElseThrow();
  }
}
