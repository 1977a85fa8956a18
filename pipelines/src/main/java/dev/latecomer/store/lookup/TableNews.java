package dev.latecomer.store.lookup;

import dev.latecomer.config.JobSpec;
import dev.latecomer.lookup.LookupRow;
import dev.latecomer.lookup.RowPacker;
import dev.latecomer.sort.SortKey;
import dev.latecomer.sort.SpillSorter;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.files.DataFile;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.transaction.Transaction;
import dev.latecomer.table.TableWriter;
import java.io.Closeable;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The rows that have come or gone in a job's tables, from their reading until their commit. */
public final class TableNews implements Closeable {

  private final Instant readAt = Instant.now();
  private final RowPacker packer = new RowPacker();
  private final SpillSorter rows = new SpillSorter();
  private final Map<String, LookupProgress> progress = new LinkedHashMap<>();
  private final Set<String> changed = new TreeSet<>();

  public void add(LookupRow row) throws IOException {
    changed.add(row.part().lookup());
    rows.add(new SortKey().add(row.part().lookup()).add(row.time()), packer.pack(row));
  }

  /** Takes how far a table has been read with these rows. */
  public void reach(String lookup, LookupProgress reached) {
    progress.put(lookup, reached);
  }

  public Map<String, LookupProgress> progress() {
    return progress;
  }

  public boolean isEmpty() {
    return changed.isEmpty();
  }

  /** Writes the rows once, for a commit to list. Each file has one stretch of a table's times. */
  public List<DataFile> write(JobSpec job, Transaction transaction) throws IOException {
    LookupColumns columns = new LookupColumns(job);
    List<DataFile> files = new ArrayList<>();
    for (LookupRow row = next(); row != null; ) {
      String lookup = row.part().lookup();
      try (InProgressFile file = new InProgressFile(transaction.storage())) {
        TableWriter table = file.table(columns.schema);
        for (;
            row != null
                && row.part().lookup().equals(lookup)
                && table.count() < StoredTables.SLICE_ROWS;
            row = next()) {
          file.cover(row.time());
          columns.write(row, table.beginRow());
          table.endRow();
        }
        transaction.make(file, FileKind.LOOKUPS).ifPresent(files::add);
      }
    }
    return files;
  }

  /**
   * Notes how far the tables have been read, in a folder that has these rows by now.
   *
   * @param holds whether later events are to wait for the tables that had news
   */
  public void note(JobFolder folder, boolean holds) throws IOException {
    if (!progress.isEmpty()) {
      TablesNote.Hold hold =
          holds && !isEmpty() ? new TablesNote.Hold(List.copyOf(changed), readAt) : null;
      new TablesNote(StoredTables.lastCommit(folder), progress, hold).write(folder.storage());
    }
  }

  private @Nullable LookupRow next() throws IOException {
    SpillSorter.Item item = rows.next();
    return item == null ? null : packer.unpack(item.value);
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }
}
