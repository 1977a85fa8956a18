package dev.latecomer.sink.table;

import com.google.common.collect.Lists;
import dev.latecomer.format.file.InputFile;
import dev.latecomer.format.parquet.ParquetFile;
import java.io.IOException;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to merge rows into one version of a table. It rewrites only the files in which a row
 * is replaced, and each month's small ones. If the table has the rows already, it commits nothing.
 */
final class Merge {
  /** A file has at most this many rows, or as many as take this much memory. */
  static final int MOST_ROWS = 100_000;

  static final long MOST_BYTES = 64 << 20;

  private static final long SMALL_FILE_BYTES = 4 << 20;

  private final TableRows table;
  private final Revisions revisions;
  private final LakeTable.Version version;
  private final List<LakeTable.DataFile> removed = new ArrayList<>();
  private final List<LakeTable.DataFile> added = new ArrayList<>();
  private final List<Revisions.Row> unwritten = new ArrayList<>();

  Merge(TableRows table, Revisions revisions, LakeTable.Version version) {
    this.table = table;
    this.revisions = revisions;
    this.version = version;
  }

  /** None of the rows replaces another. Returns false if another writer came first. */
  boolean commit(Collection<Revisions.Row> rows) throws IOException {
    Set<Revisions.Row> news = new HashSet<>(rows);
    for (LakeTable.DataFile file : version.files()) {
      List<Revisions.Row> near = news.stream().filter(row -> revisions.mayMeet(row, file)).toList();
      if (!near.isEmpty()) {
        List<Revisions.Row> old = read(file);
        Set<Revisions.Row> current =
            revisions.current(Stream.concat(old.stream(), near.stream()).toList());
        near.stream().filter(row -> !current.contains(row)).forEach(news::remove);
        if (!current.containsAll(old)) {
          rewrite(file, old.stream().filter(current::contains).toList());
        }
      }
    }
    news.removeIf(row -> row.isWithdrawn);
    unwritten.addAll(news);
    Set<@Nullable YearMonth> months =
        unwritten.stream().map(Revisions.Row::month).collect(Collectors.toCollection(HashSet::new));
    for (LakeTable.DataFile file : version.files()) {
      if (file.rows() < MOST_ROWS / 2
          && file.size() < SMALL_FILE_BYTES
          && months.contains(file.month())
          && !removed.contains(file)) {
        rewrite(file, read(file));
      }
    }
    flush();
    if ((removed.isEmpty() && added.isEmpty()) || version.commit(removed, added)) {
      return true;
    }
    for (LakeTable.DataFile file : added) {
      TableFiles.delete(file.path());
    }
    return false;
  }

  private void rewrite(LakeTable.DataFile file, List<Revisions.Row> kept) throws IOException {
    removed.add(file);
    unwritten.addAll(kept);
    if (unwritten.size() > 2 * MOST_ROWS || bytesOf(unwritten) > 2 * MOST_BYTES) {
      flush();
    }
  }

  private List<Revisions.Row> read(LakeTable.DataFile file) throws IOException {
    List<Revisions.Row> rows = new ArrayList<>();
    new ParquetFile(new InputFile(TableFiles.plain(file.path()), file.path(), file.size()))
        .readRows(table.names(), values -> rows.add(revisions.of(values)));
    return rows;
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
  }

  private void write(List<Revisions.Row> rows) throws IOException {
    YearMonth month = rows.get(0).month();
    String path = version.folderOf(month) + "/" + UUID.randomUUID() + ".parquet";
    RowWriter writer = new RowWriter(table, version.columnIds(), TableFiles.create(path));
    try (writer) {
      for (Revisions.Row row : rows) {
        writer.write(row.values);
      }
    }
    added.add(
        new LakeTable.DataFile(path, writer.size(), rows.size(), month, revisions.boundsOf(rows)));
  }

  static long bytesOf(Collection<Revisions.Row> rows) {
    return rows.stream().mapToLong(row -> row.bytes).sum();
  }
}
