package dev.latecomer.lookup;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A row of a lookup table as a job's folder keeps it, or the news that it is gone.
 *
 * @param id its primary key in change events. Any other row is known by its key and time
 * @param time from when it holds, in epoch milliseconds
 * @param values those of the fields that the job uses, with an empty text for none; null if it is
 *     gone
 * @param delivery a row that the job took in later has a higher one
 */
public record LookupRow(
    Part part,
    String id,
    String key,
    long time,
    @Nullable List<String> values,
    long position,
    long arrival,
    int delivery) {

  /**
   * Where some rows of a lookup were read.
   *
   * @param file the one that replaces them when it is delivered again, or empty for an input that
   *     is read as a whole
   * @param rank of two files with a row for one key and time, the higher one's holds
   */
  public record Part(String lookup, String file, int rank, String lane) {}

  /** Of the rows with one key and time that are not gone, the last holds. */
  static final Comparator<LookupRow> IN_EFFECT =
      Comparator.<LookupRow>comparingInt(row -> row.part.rank)
          .thenComparingInt(LookupRow::delivery)
          .thenComparing(row -> row.values != null)
          .thenComparingLong(LookupRow::position);

  /** The news that a delivery has removed or replaced it. */
  public LookupRow goneIn(int later) {
    return new LookupRow(part, id, key, time, null, position, arrival, later);
  }

  /** Whether it gives events what the other does. */
  public boolean saysAs(LookupRow other) {
    return key.equals(other.key) && time == other.time && Objects.equals(values, other.values);
  }

  public String place() {
    return part.lane + ":" + position;
  }
}
