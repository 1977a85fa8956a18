package dev.latecomer.lookup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import dev.latecomer.columnar.Bytes;
import dev.latecomer.sort.SortKey;
import dev.latecomer.sort.SpillSorter;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BinaryOperator;
import org.apache.commons.io.function.IOConsumer;

/**
 * The rows of a table that begin to hold in one stretch of time, divided by key into buckets. It
 * never changes, so threads can share it.
 */
public final class Slice {

  /** All the slices of a process take at most an eighth of its heap. */
  private static final AtomicLong ROOM = new AtomicLong(Runtime.getRuntime().maxMemory() / 8);

  // An entry is these three numbers.
  private static final int HASH = 0;
  private static final int TIME = 1;
  private static final int START = 2;
  private static final int NUMBERS = 3;

  private final RowPacker packer = new RowPacker();

  /** Each bucket's first entry. */
  private final Pages buckets;

  /** In order of hash and time. One more ends the last row. */
  private final Pages entries;

  private final Pages rows;
  private final int shift;
  private long count;
  private long bucketCount;

  /** Gives the rows that deliveries have put or removed, in any order. */
  public interface Source {
    void read(IOConsumer<LookupRow> visitor) throws IOException;
  }

  public Slice(Source source) throws IOException {
    this(source, ROOM);
  }

  Slice(Source source, AtomicLong room) throws IOException {
    buckets = new Pages(room);
    entries = new Pages(room);
    rows = new Pages(room);
    try (SpillSorter sorter = new SpillSorter()) {
      long[] added = {0};
      source.read(
          row -> {
            byte[] key = row.key().getBytes(UTF_8);
            sorter.add(
                new SortKey().add(hashOf(Bytes.fingerprint(key, 0, key.length))).add(row.time()),
                packer.pack(row));
            added[0]++;
          });
      shift = Long.numberOfLeadingZeros(added[0] | 1) - 1;
      for (List<SpillSorter.Item> alike = sorter.nextAlike(0);
          !alike.isEmpty();
          alike = sorter.nextAlike(0)) {
        for (byte[] row : standing(alike)) {
          add(alike.get(0).key, row);
        }
      }
    }
    endBucketsThrough((Long.MAX_VALUE >>> shift) + 1);
    addEntry(0, 0);
    for (Pages pages : List.of(buckets, entries, rows)) {
      pages.finish();
    }
  }

  /** It is never negative. */
  static long hashOf(long fingerprint) {
    return Bytes.mix(Bytes.mix(fingerprint)) >>> 1;
  }

  /** The time of the first row of a key that is after this time, or the end of time. */
  long nextTime(String key, long time) {
    byte[] utf8 = key.getBytes(UTF_8);
    long hash = hashOf(Bytes.fingerprint(utf8, 0, utf8.length));
    for (long entry = firstAfter(hash, time); isOf(entry, hash); entry++) {
      if (RowPacker.hasKey(packed(entry), utf8, 0, utf8.length)) {
        return timeOf(entry);
      }
    }
    return TimeRules.END_OF_TIME;
  }

  long timeOf(long entry) {
    return number(entry, TIME);
  }

  /** Whether there is such an entry, and it has this hash. */
  boolean isOf(long entry, long hash) {
    return entry >= 0 && entry < count && number(entry, HASH) == hash;
  }

  byte[] packed(long entry) {
    return rows.copy(number(entry, START), number(entry + 1, START));
  }

  LookupRow unpack(byte[] row) {
    return packer.unpack(row);
  }

  /** The first entry that comes after a hash and a time. */
  long firstAfter(long hash, long time) {
    long low = buckets.number(hash >>> shift);
    for (long high = buckets.number((hash >>> shift) + 1); low < high; ) {
      long middle = (low + high) >>> 1;
      long other = number(middle, HASH);
      if (other < hash || (other == hash && timeOf(middle) <= time)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private long number(long entry, int which) {
    return entries.number(entry * NUMBERS + which);
  }

  /** Of what was delivered for one hash and time, the row that holds for each key. */
  private List<byte[]> standing(List<SpillSorter.Item> alike) {
    if (alike.size() == 1) {
      return RowPacker.isGone(alike.get(0).value) ? List.of() : List.of(alike.get(0).value);
    }
    Map<List<?>, LookupRow> newest = new HashMap<>();
    alike.stream()
        .map(item -> packer.unpack(item.value))
        .sorted(LookupRow.IN_EFFECT)
        .forEach(row -> newest.put(List.of(row.key(), row.part().rank(), row.id()), row));
    Map<String, LookupRow> byKey = new HashMap<>();
    newest.values().stream()
        .filter(row -> row.values() != null)
        .forEach(row -> byKey.merge(row.key(), row, BinaryOperator.maxBy(LookupRow.IN_EFFECT)));
    return byKey.values().stream().map(packer::pack).toList();
  }

  private void add(byte[] sortKey, byte[] row) throws IOException {
    long hash = Longs.fromByteArray(sortKey) ^ Long.MIN_VALUE;
    endBucketsThrough(hash >>> shift);
    addEntry(hash, SortKey.lastNumberOf(sortKey));
    rows.put(row);
    count++;
  }

  private void addEntry(long hash, long time) throws IOException {
    entries.put(hash);
    entries.put(time);
    entries.put(rows.size());
  }

  private void endBucketsThrough(long bucket) throws IOException {
    for (; bucketCount <= bucket; bucketCount++) {
      buckets.put(count);
    }
  }
}
