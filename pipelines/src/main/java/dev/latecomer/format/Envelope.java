package dev.latecomer.format;

import dev.latecomer.config.SourceSpec;
import org.jspecify.annotations.Nullable;

/**
 * What a log keeps about a message beside its value, which a job reads as two more fields.
 *
 * @param time in epoch milliseconds, or negative if it has none
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record Envelope(long time, byte @Nullable [] key) {
  static final String TIME = "_recordTime";
  static final String KEY = "_recordKey";

  public static boolean has(String field) {
    return field.equals(TIME) || field.equals(KEY);
  }

  /** Whether the source reads either field. */
  public static boolean isWanted(SourceSpec source) {
    return source.log().isPresent() && source.fields().all().stream().anyMatch(Envelope::has);
  }
}
