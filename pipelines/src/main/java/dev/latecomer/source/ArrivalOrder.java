package dev.latecomer.source;

import dev.latecomer.event.Event;
import dev.latecomer.event.Reading;
import dev.latecomer.event.ReadingCoder;
import dev.latecomer.row.Cursor;
import dev.latecomer.store.sort.SortKey;
import dev.latecomer.store.sort.SpillSorter;
import java.io.IOException;
import org.apache.beam.sdk.util.CoderUtils;
import org.jspecify.annotations.Nullable;

/** A lane's records in order of arrival, with ties in file order. Unreadable ones come first. */
final class ArrivalOrder implements Readings {
  private final Readings inFileOrder;
  private final SpillSorter sorter;
  private final long alreadyRead;
  private boolean isSorted;

  ArrivalOrder(Readings inFileOrder, long alreadyRead, long memoryBudget) {
    this.inFileOrder = inFileOrder;
    this.sorter = new SpillSorter(memoryBudget);
    this.alreadyRead = alreadyRead;
  }

  @Override
  public @Nullable Reading next() throws IOException {
    if (!isSorted) {
      isSorted = true;
      for (Reading reading = inFileOrder.next(); reading != null; reading = inFileOrder.next()) {
        sorter.add(
            new SortKey()
                .add(
                    reading instanceof Event event
                        ? event.arrivalMillis().orElseThrow()
                        : Long.MIN_VALUE),
            CoderUtils.encodeToByteArray(ReadingCoder.INSTANCE, reading));
      }
      for (long skipped = 0; skipped < alreadyRead; skipped++) {
        sorter.next();
      }
    }
    SpillSorter.Item item = sorter.next();
    return item == null ? null : CoderUtils.decodeFromByteArray(ReadingCoder.INSTANCE, item.value);
  }

  /** The next record could be anywhere, so going on means sorting again. */
  @Override
  public Cursor cursor() {
    return Cursor.START;
  }

  @Override
  public void close() throws IOException {
    try (sorter) {
      inFileOrder.close();
    }
  }
}
