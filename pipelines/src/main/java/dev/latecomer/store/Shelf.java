package dev.latecomer.store;

import java.io.IOException;
import java.util.List;
import java.util.UUID;

/**
 * The kinds of line that a folder holds, each in JSON Lines files that never change once they
 * appear.
 */
public enum Shelf {
  FINAL("results", "final"),
  PROVISIONAL("results", "provisional"),
  AUDIT("audit", "audit"),
  RECEIPTS("receipts", "receipts"),
  JOURNAL("journal", "journal"),
  REFUSED("refused", "refused");

  final String folder;
  private final String prefix;

  Shelf(String folder, String stem) {
    this.folder = folder;
    this.prefix = folder + "/" + stem + "-";
  }

  String newName(String suffix) {
    return prefix
        + System.currentTimeMillis()
        + "-"
        + UUID.randomUUID().toString().substring(24)
        + suffix;
  }

  public List<Storage.Entry> list(Storage storage) throws IOException {
    return storage.list(folder).stream()
        .filter(entry -> entry.name().startsWith(prefix) && entry.name().endsWith(".jsonl"))
        .toList();
  }
}
