package dev.latecomer.row;

import java.util.Locale;

/** Why a row has moved. */
public enum Cause {
  /** A record came after its window had closed. */
  LATE,
  /** A later version took the place of a record. */
  AMENDED,
  WITHDRAWN,
  /** A lookup table's row came, changed or went. */
  LOOKUP,
  /** A corrected file was read, or the job was migrated. */
  REREAD,
  /** A person repaired or accepted a record. */
  MANUAL;

  /** That of one record taking the place of another. */
  public static Cause ofReplacing(KeptEvent old, KeptEvent by) {
    if (by.originPlace().equals(old.originPlace())) {
      return LOOKUP;
    }
    return by.withdraws() && by.missing() == null ? WITHDRAWN : AMENDED;
  }

  /** That of a record which comes in, and takes no other's place. */
  public static Cause ofAdding(KeptEvent record) {
    return record.amendment() > 0 ? LOOKUP : LATE;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
