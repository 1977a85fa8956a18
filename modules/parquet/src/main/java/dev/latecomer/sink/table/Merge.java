package dev.latecomer.sink.table;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.time.Instant;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to merge rows into one version of a table. It rewrites only the files in which a row
 * is replaced, and each month's small ones. If the table has the rows already, it commits nothing.
 * No file is held in memory, because other engines compact a table into very large ones.
 */
final class Merge {
  /** A file has at most this many rows, or as many as take this much memory. */
  static final int MOST_ROWS = 100_000;

  static final long MOST_BYTES = 64 << 20;

  private static final long SMALL_FILE_BYTES = 4 << 20;

  /** Where the table has a row. */
  private record Place(LakeTable.DataFile file, int row, long revision) {}

  private final TableRows table;
  private final Revisions revisions;
  private final LakeTable lake;
  private final List<LakeTable.DataFile> removed = new ArrayList<>();
  private final List<LakeTable.DataFile> added = new ArrayList<>();
  private final List<Revisions.Row> unwritten = new ArrayList<>();
  private long unwrittenBytes;

  /** The rows that are to go from each file, by their numbers. */
  private final Map<LakeTable.DataFile, BitSet> replaced = new HashMap<>();

  Merge(TableRows table, Revisions revisions, LakeTable lake) {
    this.table = table;
    this.revisions = revisions;
    this.lake = lake;
  }

  /** None of the rows replaces another. Returns false if another writer came first. */
  boolean commit(Collection<Revisions.Row> rows) throws IOException {
    List<LakeTable.DataFile> files = lake.refresh();
    Set<Revisions.Identity> held = compare(rows, files);
    Set<@Nullable YearMonth> months = new HashSet<>();
    replaced.keySet().forEach(file -> months.add(file.month()));
    for (Revisions.Row row : rows) {
      if (row.withdrawal == null && !held.contains(row.identity)) {
        months.add(row.month());
        keep(row);
      }
    }
    for (LakeTable.DataFile file : files) {
      boolean isSmall = file.rows() < MOST_ROWS / 2 && file.size() < SMALL_FILE_BYTES;
      if (replaced.containsKey(file) || (isSmall && months.contains(file.month()))) {
        rewrite(file);
      }
    }
    flush();
    if ((removed.isEmpty() && added.isEmpty()) || lake.commit(removed, added)) {
      return true;
    }
    for (LakeTable.DataFile file : added) {
      TableFiles.delete(file.path());
    }
    return false;
  }

  /**
   * Finds the table's rows that these replace, and any second copies of them. Returns those of
   * which it has the same or a higher revision.
   */
  private Set<Revisions.Identity> compare(
      Collection<Revisions.Row> rows, List<LakeTable.DataFile> files) throws IOException {
    Map<Revisions.Identity, Revisions.Row> news = Maps.uniqueIndex(rows, row -> row.identity);
    Map<Revisions.Identity, Place> held = new HashMap<>();
    for (LakeTable.DataFile file : files) {
      if (rows.stream().anyMatch(row -> row.mayBeIn(file))) {
        int[] number = {-1};
        revisions.skim(
            file,
            old -> {
              number[0]++;
              Revisions.Row next = news.get(old.identity);
              if (next != null) {
                Place place = new Place(file, number[0], old.revision);
                if (next.replaces(old)) {
                  replace(place);
                } else {
                  held.merge(old.identity, place, this::keepHigher);
                }
              }
            });
      }
    }
    return held.keySet();
  }

  private Place keepHigher(Place first, Place second) {
    boolean isFirst = first.revision >= second.revision;
    replace(isFirst ? second : first);
    return isFirst ? first : second;
  }

  private void replace(Place place) {
    replaced.computeIfAbsent(place.file, file -> new BitSet()).set(place.row);
  }

  private void rewrite(LakeTable.DataFile file) throws IOException {
    removed.add(file);
    BitSet gone = replaced.getOrDefault(file, new BitSet());
    int[] number = {0};
    revisions.read(
        file.path(),
        file.size(),
        row -> {
          if (!gone.get(number[0]++)) {
            keep(row);
          }
        });
  }

  private void keep(Revisions.Row row) throws IOException {
    unwritten.add(row);
    unwrittenBytes += row.bytes;
    if (unwritten.size() >= 2 * MOST_ROWS || unwrittenBytes >= 2 * MOST_BYTES) {
      flush();
    }
  }

  /**
   * A month's rows are shared evenly among its new files, so that only a month with few gets a
   * small one.
   */
  private void flush() throws IOException {
    unwritten.sort(Revisions.BY_TIME);
    for (List<Revisions.Row> month :
        unwritten.stream()
            .collect(Collectors.groupingBy(row -> Optional.ofNullable(row.month())))
            .values()) {
      long files = Math.max((month.size() - 1) / MOST_ROWS, bytesOf(month) / MOST_BYTES) + 1;
      for (List<Revisions.Row> part :
          Lists.partition(month, (int) ((month.size() - 1) / files + 1))) {
        write(part);
      }
    }
    unwritten.clear();
    unwrittenBytes = 0;
  }

  private void write(List<Revisions.Row> rows) throws IOException {
    YearMonth month = rows.get(0).month();
    String path = lake.folderOf(month) + "/" + UUID.randomUUID() + ".parquet";
    RowWriter writer = new RowWriter(table, lake.columnIds(), TableFiles.create(path));
    try (writer) {
      for (Revisions.Row row : rows) {
        writer.write(row.values);
      }
    }
    // They are in order of time, and either all or none have one.
    Instant first = rows.get(0).time;
    LakeTable.Bounds bounds =
        first == null
            ? null
            : new LakeTable.Bounds(first, requireNonNull(Iterables.getLast(rows).time));
    added.add(new LakeTable.DataFile(path, writer.size(), rows.size(), month, bounds));
  }

  private static long bytesOf(Collection<Revisions.Row> rows) {
    return rows.stream().mapToLong(row -> row.bytes).sum();
  }
}
