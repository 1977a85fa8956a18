package dev.latecomer.source;

import dev.latecomer.event.Reading;
import dev.latecomer.row.Cursor;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The records of one lane, in its order. */
public interface Readings extends Closeable {
  /** The next record, or null if there is none for now. */
  @Nullable Reading next() throws IOException;

  /** Where the next record is. */
  Cursor cursor();
}
