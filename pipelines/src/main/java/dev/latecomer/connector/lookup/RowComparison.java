package dev.latecomer.connector.lookup;

import com.google.common.collect.Range;
import dev.latecomer.columnar.Keys;
import dev.latecomer.config.LookupSpec;
import dev.latecomer.lookup.LookupRow;
import dev.latecomer.lookup.RowPacker;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.sort.SortKey;
import dev.latecomer.sort.SpillSorter;
import java.io.Closeable;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds the rows that a table's input now has against those that a job knows, in bounded memory.
 */
final class RowComparison implements Closeable {

  /** Sorts a row that was just read after those that are known. */
  private static final long READ = Long.MAX_VALUE;

  private final LookupSpec lookup;
  private final boolean isLog;
  private final int delivery;
  private final RowPacker packer = new RowPacker();
  private final SpillSorter sorter = new SpillSorter();
  private long earliest = Long.MAX_VALUE;
  private long latest = Long.MIN_VALUE;

  /** A log's records only add to what was read before. Any other input is all that there is. */
  RowComparison(LookupSpec lookup, boolean isLog, int delivery) {
    this.lookup = lookup;
    this.isLog = isLog;
    this.delivery = delivery;
  }

  /** Takes them in the order in which they are read. */
  void addRead(LookupRow row) throws IOException {
    add(row, READ);
    earliest = Math.min(earliest, row.time());
    latest = Math.max(latest, row.time());
  }

  void addKnown(LookupRow row) throws IOException {
    add(row, 2L * row.delivery() + (row.values() == null ? 0 : 1));
  }

  /** The times of the known rows that those which were read can bear on. Nothing if none can. */
  Optional<Range<Long>> times() {
    if (isLog && earliest > latest) {
      return Optional.empty();
    }
    return Optional.of(
        isLog && !lookup.table().fields().areOfChangeEvents()
            ? Range.closed(earliest, latest)
            : Range.all());
  }

  /**
   * Visits each row that has come or gone, and counts them. One that has changed has done both, and
   * counts once.
   */
  long visitNews(IOConsumer<LookupRow> visitor) throws IOException {
    long count = 0;
    LookupRow known = null;
    LookupRow now = null;
    for (SpillSorter.Item item = sorter.next(); item != null; ) {
      LookupRow row = packer.unpack(item.value);
      if (SortKey.lastNumberOf(item.key) == READ) {
        now = now == null ? row : later(now, row);
      } else {
        known = row.values() == null ? null : row;
        now = isLog ? known : null;
      }
      SpillSorter.Item last = item;
      item = sorter.next();
      if (!last.isAlike(item, 1)) {
        count += tell(known, now, visitor) ? 1 : 0;
        known = null;
        now = null;
      }
    }
    return count;
  }

  private boolean tell(
      @Nullable LookupRow known, @Nullable LookupRow now, IOConsumer<LookupRow> visitor)
      throws IOException {
    if (known != null && now != null && known.saysAs(now)) {
      return false;
    }
    if (known != null) {
      visitor.accept(known.goneIn(delivery));
    }
    if (now != null && now.values() != null) {
      visitor.accept(now);
      return true;
    }
    return known != null;
  }

  /** Within a lane the later record wins, and between lanes the one with the later timestamp. */
  private LookupRow later(LookupRow first, LookupRow second) {
    if (!isLog && !first.saysAs(second)) {
      throw new UserError(
          "%s and %s are different rows for %s%s; remove one, or deliver the right one in a later file"
              .formatted(
                  first.place(),
                  second.place(),
                  Words.quote(
                      String.join(
                          " ", Keys.split(first.key(), lookup.table().fields().keys().size()))),
                  lookup.hasTimes() ? " at " + Instant.ofEpochMilli(first.time()) : ""));
    }
    return !first.part().lane().equals(second.part().lane()) && first.arrival() > second.arrival()
        ? first
        : second;
  }

  private void add(LookupRow row, long order) throws IOException {
    boolean hasId = !row.id().isEmpty();
    sorter.add(
        new SortKey()
            .add(row.part().rank())
            .add(hasId ? Long.MIN_VALUE : row.time())
            .add(hasId ? row.id() : row.key())
            .add(order),
        packer.pack(row));
  }

  @Override
  public void close() throws IOException {
    sorter.close();
  }
}
