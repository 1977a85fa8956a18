package dev.latecomer.row;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonValue;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What became of an audit record. It carries the event that was counted, so that a later replay can
 * count it again after the audit record has been removed.
 *
 * @param id the audit record's; an accepted or repaired event has a resolution for each of its
 *     windows
 * @param note why it was dismissed, or the repaired record
 */
public record Resolution(
    String id,
    Reason reason,
    String source,
    int laneIndex,
    long sequence,
    Outcome outcome,
    Instant at,
    @Nullable String note,
    long windowStart,
    long windowEnd,
    @Nullable Addition event) {

  /** The ways in which a record stops being pending. */
  public enum Outcome {
    COUNTED,
    /** It was a retry of an id that its window had counted. */
    DUPLICATE,
    DISMISSED;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** An event to add to a window, with the watermark that orders it among retries. */
  public record Addition(
      String key, String id, List<@Nullable BigDecimal> values, long watermark) {}

  public Resolution {
    requireNonNull(id, "id");
    requireNonNull(source, "source");
  }

  public Resolution asDuplicate() {
    return new Resolution(
        id,
        reason,
        source,
        laneIndex,
        sequence,
        Outcome.DUPLICATE,
        at,
        note,
        windowStart,
        windowEnd,
        event);
  }
}
