package dev.latecomer.store.files;

import dev.latecomer.storage.Storage;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;

/** The kinds of file that a folder holds. None changes once it has appeared. */
public enum FileKind {
  FINAL("results", "final"),
  PROVISIONAL("results", "provisional"),
  RESTATED("results", "restated"),
  AUDIT("records", "audit"),
  RESOLUTIONS("records", "resolutions"),
  RECEIPTS("receipts", "receipts"),
  LATE("records", "late"),
  CROSSINGS("crossings", "crossings"),
  VERSIONS("records", "versions"),
  SUPERSEDED("records", "superseded"),
  /** The rows that each delivery of a lookup table put or removed. */
  LOOKUPS("lookups", "lookups"),
  /** One line for each close. */
  CLOSES("closes", "closes"),
  /** The rows that a close signed. */
  SIGNED("signed", "rows"),
  /** The adjustments that a close took in, or that a migration carried over. */
  ADJUSTMENTS("signed", "adjustments"),
  /** What a cut left of the ids, in a job whose records can be amended. */
  HELD("state", "held"),
  /** The fingerprints of the ids whose records are no longer held. */
  RETIRED("state", "retired"),
  /** What a cut left of the open windows. */
  OPEN("state", "open"),
  /** The commits that the log itself no longer has, in brief. */
  HISTORY("history", "history"),
  /** It counts as soon as it is written, as does {@link #REFUSED}. */
  JOURNAL("journal", "journal"),
  REFUSED("refused", "refused");

  private static final Pattern UNIQUE_PART =
      Pattern.compile("\\d+-[0-9a-f]{12}(\\.merged)?\\.(jsonl|parquet)");

  private static final Set<String> TABLES =
      Set.of("results", "records", "state", "lookups", "signed");

  private final String folder;
  private final String prefix;

  FileKind(String folder, String stem) {
    this.folder = folder;
    this.prefix = folder + "/" + stem + "-";
  }

  /** Those whose files count only once a commit lists them. */
  public static Set<FileKind> logged() {
    return EnumSet.range(FINAL, HISTORY);
  }

  public String folder() {
    return folder;
  }

  /** Whether its files are Parquet, and not JSON Lines. */
  public boolean isTable() {
    return TABLES.contains(folder);
  }

  /** What the names of its files end with. */
  String suffix() {
    return isTable() ? ".parquet" : ".jsonl";
  }

  /** What the names of its files begin with. */
  String prefix() {
    return prefix;
  }

  /** A name for a file that no commit is to list. */
  public String newName(String suffix) {
    return prefix + System.currentTimeMillis() + "-" + randomId() + suffix;
  }

  public static String randomId() {
    return UUID.randomUUID().toString().substring(24);
  }

  /** Whether {@link #newName} gave a file its name. Any other file is never touched. */
  public boolean owns(String name) {
    return name.startsWith(prefix)
        && UNIQUE_PART.matcher(name.substring(prefix.length())).matches();
  }

  /** The files that it {@linkplain #owns owns}. */
  public List<Storage.Entry> list(Storage storage) throws IOException {
    return storage.list(folder).stream().filter(entry -> owns(entry.name())).toList();
  }
}
