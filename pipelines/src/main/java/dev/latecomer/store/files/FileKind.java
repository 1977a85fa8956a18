package dev.latecomer.store.files;

import dev.latecomer.storage.Storage;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * The kinds of line that a folder holds, each in JSON Lines files that never change once they
 * appear.
 */
public enum FileKind {
  FINAL("results", "final"),
  PROVISIONAL("results", "provisional"),
  AUDIT("audit", "audit"),
  RECEIPTS("receipts", "receipts"),
  JOURNAL("journal", "journal"),
  REFUSED("refused", "refused"),
  LATE("late", "late"),
  CROSSINGS("crossings", "crossings"),
  VERSIONS("versions", "versions"),
  SUPERSEDED("superseded", "superseded"),
  /** What a cut left of the ids, in a job whose records can be amended. Only a stage has these. */
  HELD("open", "held"),
  /** What a cut left of the open windows. Only a stage has these. */
  OPEN("open", "open");

  private static final Pattern UNIQUE_PART =
      Pattern.compile("\\d+-[0-9a-f]{12}(" + TimeSpan.IN_NAME + ")?(\\.merged)?\\.jsonl");

  private final String folder;
  private final String prefix;

  FileKind(String folder, String stem) {
    this.folder = folder;
    this.prefix = folder + "/" + stem + "-";
  }

  /** Those that a job's own folder has. */
  public static Set<FileKind> lasting() {
    return EnumSet.complementOf(EnumSet.of(HELD, OPEN));
  }

  public String newName(String suffix) {
    return prefix
        + System.currentTimeMillis()
        + "-"
        + UUID.randomUUID().toString().substring(24)
        + suffix;
  }

  /** Whether a job gave a file this name. Any other file is its owner's, and is never touched. */
  public boolean owns(String name) {
    return name.startsWith(prefix)
        && UNIQUE_PART.matcher(name.substring(prefix.length())).matches();
  }

  public List<Storage.Entry> list(Storage storage) throws IOException {
    return storage.list(folder).stream().filter(entry -> owns(entry.name())).toList();
  }
}
