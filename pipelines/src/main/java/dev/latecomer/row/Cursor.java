package dev.latecomer.row;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Where a lane's next record is: a byte offset and line in one of its files, or an offset in a log.
 *
 * @param token for a log whose places are not numbers, its connector's own words for the place
 */
public record Cursor(
    int file,
    long offset,
    long line,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String token)
    implements Serializable {
  public static final Cursor START = new Cursor(0, 0, 1);

  /** That of a lane which is closed, and has been read to its end. */
  public static final Cursor EXHAUSTED = new Cursor(0, 0, 0, "end");

  public Cursor(int file, long offset, long line) {
    this(file, offset, line, null);
  }

  @JsonIgnore
  public boolean isExhausted() {
    return equals(EXHAUSTED);
  }
}
