package dev.latecomer.store.files;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The earliest and the latest window start among a file's lines. Its name has them, in epoch
 * milliseconds, so that a question about one day passes over the files of other days.
 */
public record TimeSpan(long first, long last) {
  /** That of a file with no lines. */
  public static final TimeSpan EMPTY = new TimeSpan(Long.MAX_VALUE, Long.MIN_VALUE);

  /** That of a file whose name does not say. */
  public static final TimeSpan UNKNOWN = new TimeSpan(Long.MIN_VALUE, Long.MAX_VALUE);

  static final String IN_NAME = "\\.(-?\\d{1,18})_(-?\\d{1,18})";
  private static final Pattern NAME = Pattern.compile(IN_NAME + "(\\.merged)?\\.jsonl$");

  public static TimeSpan of(String fileName) {
    Matcher parts = NAME.matcher(fileName);
    return parts.find()
        ? new TimeSpan(Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2)))
        : UNKNOWN;
  }

  public TimeSpan union(TimeSpan other) {
    return new TimeSpan(Math.min(first, other.first), Math.max(last, other.last));
  }

  /** Whether a line may start at or after {@code from} and before {@code to}. */
  public boolean overlaps(long from, long to) {
    return first < to && last >= from;
  }

  /** What it adds to a file's name. */
  public String suffix() {
    return first > last || equals(UNKNOWN) ? "" : "." + first + "_" + last;
  }
}
