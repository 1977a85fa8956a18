package dev.latecomer.format;

import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.Original;
import dev.latecomer.format.value.BadValue;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The records of one file, in order. */
public interface RecordReader extends Closeable {
  /**
   * The next record, valid until the next call; or null at the end. A {@link BadValue} is a fault
   * of the whole file.
   */
  @Nullable Original next() throws IOException, BadValue;

  /** Adds the next record to the block, or returns false at the end. */
  default boolean addNext(EventParser parser, EventBlock block) throws IOException, BadValue {
    Original record = next();
    if (record != null) {
      parser.add(fields(), record, EventBlock.NO_ARRIVAL, block);
    }
    return record != null;
  }

  Fields fields();

  /** With {@link #line}, where the next record is. */
  long offset();

  long line();
}
