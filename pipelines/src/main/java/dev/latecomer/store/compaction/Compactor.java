package dev.latecomer.store.compaction;

import dev.latecomer.storage.Storage;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.files.Lines;
import dev.latecomer.store.files.TimeSpan;
import dev.latecomer.store.progress.Journal;
import dev.latecomer.store.progress.Receipts;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * Merges small files, of which a job writes one for each bundle. The merged file appears before its
 * parts go, so a crash or a reader in between only meets some lines twice.
 */
public final class Compactor {
  private static final int FAN_IN = 32;

  /** Files merge with others of their own size class, so a line is copied only a few times. */
  private static final long[] SIZE_CLASSES = {32 << 10, 1 << 20, 16 << 20};

  private static final long FINISHED_BYTES = 2 << 20;

  private Compactor() {}

  /** Leaves fewer than {@value #FAN_IN} files of each kind in each size class under 16 MiB. */
  public static void tidy(Storage storage, boolean isStream) throws IOException {
    tidy(storage, isStream, FileKind.lasting());
  }

  /** The same for the readers' own files alone. Each night's rows stay in files of their own. */
  public static void tidyProgress(Storage storage) throws IOException {
    tidy(storage, false, EnumSet.of(FileKind.RECEIPTS, FileKind.JOURNAL, FileKind.CROSSINGS));
  }

  private static void tidy(Storage storage, boolean isStream, Set<FileKind> kinds)
      throws IOException {
    // Only a stream makes so many files that copying large ones is worth it.
    long[] ceilings = isStream ? SIZE_CLASSES : Arrays.copyOf(SIZE_CLASSES, 2);
    for (FileKind kind : kinds) {
      long floor = 0;
      List<Storage.Entry> files = kind.list(storage);
      for (long ceiling : ceilings) {
        if (merge(storage, kind, within(files, floor, ceiling), FAN_IN)) {
          files = kind.list(storage);
        }
        floor = ceiling;
      }
    }
  }

  /**
   * Merges all that is small, when no more will be written. Neighbours in time go together, so that
   * readers can still pass over most.
   */
  public static void finish(Storage storage) throws IOException {
    for (FileKind kind : FileKind.values()) {
      List<Storage.Entry> parts = new ArrayList<>();
      long bytes = 0;
      for (Storage.Entry file :
          within(kind.list(storage), 0, SIZE_CLASSES[1]).stream()
              .sorted(Comparator.comparingLong(file -> TimeSpan.of(file.name()).last()))
              .toList()) {
        parts.add(file);
        bytes += file.size();
        if (bytes >= FINISHED_BYTES) {
          merge(storage, kind, parts, 2);
          parts.clear();
          bytes = 0;
        }
      }
      merge(storage, kind, parts, 2);
    }
  }

  private static List<Storage.Entry> within(List<Storage.Entry> files, long floor, long ceiling) {
    return files.stream().filter(file -> file.size() >= floor && file.size() < ceiling).toList();
  }

  private static boolean merge(
      Storage storage, FileKind kind, List<Storage.Entry> parts, int atLeast) throws IOException {
    if (parts.size() < atLeast) {
      return false;
    }
    try (InProgressFile merged = new InProgressFile(storage)) {
      Receipts.Longest receipts = new Receipts.Longest();
      Journal.Latest decisions = new Journal.Latest();
      for (Storage.Entry part : parts) {
        Lines.read(
            storage,
            part.name(),
            kind == FileKind.RECEIPTS
                ? receipts::add
                : kind == FileKind.JOURNAL ? decisions::add : merged::addLine);
      }
      for (Object kept : kind == FileKind.RECEIPTS ? receipts.all() : decisions.all()) {
        merged.add(kept);
      }
      TimeSpan span =
          parts.stream()
              .map(part -> TimeSpan.of(part.name()))
              .reduce(TimeSpan.EMPTY, TimeSpan::union);
      merged.commit(kind.newName(span.suffix() + Lines.MERGED), true);
    } catch (NoSuchFileException mergedByAnother) {
      return false;
    }
    for (Storage.Entry part : parts) {
      storage.delete(part.name());
    }
    return true;
  }
}
