package dev.latecomer.row;

import java.io.Serializable;

/** Where a lane's next record is: a byte offset and line in one of its files, or a Kafka offset. */
public record Cursor(int file, long offset, long line) implements Serializable {
  public static final Cursor START = new Cursor(0, 0, 1);
}
