package dev.latecomer.row;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** Why a record was not counted on time. */
public enum Reason {
  TOO_LATE,
  FUTURE,
  DUPLICATE,
  UNREADABLE,
  /** It was counted after its window had closed. No record of the audit has this. */
  LATE;

  private final String text = name().toLowerCase(Locale.ROOT);

  @JsonValue
  @Override
  public String toString() {
    return text;
  }
}
