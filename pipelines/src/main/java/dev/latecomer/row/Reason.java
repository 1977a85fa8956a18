package dev.latecomer.row;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** Why a record was not counted. */
public enum Reason {
  TOO_LATE,
  FUTURE,
  DUPLICATE,
  UNREADABLE;

  private final String text = name().toLowerCase(Locale.ROOT);

  @JsonValue
  @Override
  public String toString() {
    return text;
  }
}
