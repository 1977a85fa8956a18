package dev.latecomer.store.signed;

import static java.util.Objects.requireNonNull;

import dev.latecomer.config.Columns;
import dev.latecomer.row.Adjustment;
import dev.latecomer.row.ResultMapping;
import dev.latecomer.row.ResultRow;
import dev.latecomer.store.Commit;
import dev.latecomer.store.files.DataFile;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.transaction.Transaction;
import dev.latecomer.table.Mapping;
import java.io.Closeable;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;

/**
 * The files of a commit that signs, while they are being written.
 *
 * <p>An adjustment with no {@code postedIn} was carried over by a migration, and counts only until
 * the next close.
 */
public final class CloseFiles implements Closeable {

  private final Transaction transaction;
  private final Mapping<ResultRow> withAccumulators;
  private final Mapping<ResultRow> without;
  private final Mapping<Adjustment> adjustments;
  private final Map<FileKind, InProgressFile> open = new EnumMap<>(FileKind.class);
  private final List<DataFile> written = new ArrayList<>();

  public CloseFiles(Transaction transaction, Columns columns) {
    this.transaction = transaction;
    this.withAccumulators = new ResultMapping(columns, true);
    this.without = new ResultMapping(columns);
    this.adjustments = Adjustment.mapping(columns);
  }

  public void add(Close close) throws IOException {
    file(FileKind.CLOSES).add(close);
  }

  /** It keeps no ids, which only reconciling needs. */
  public void add(ResultRow row) throws IOException {
    if (row.totals().hasIds()) {
      row.totals().ids().clear();
    }
    file(FileKind.SIGNED).cover(row.start());
    file(FileKind.SIGNED).add(row.totals().canBeMerged() ? withAccumulators : without, row);
  }

  public void add(Adjustment one) throws IOException {
    file(FileKind.ADJUSTMENTS).cover(one.cell().start());
    file(FileKind.ADJUSTMENTS).add(adjustments, one);
  }

  /** The commit of all that has been added so far. */
  public Commit draft(Instant at) throws IOException {
    for (Map.Entry<FileKind, InProgressFile> file : open.entrySet()) {
      transaction.make(file.getValue(), file.getKey()).ifPresent(written::add);
    }
    close();
    return Commit.by(Commit.Command.CLOSE, at).withFiles(List.copyOf(written), List.of());
  }

  private InProgressFile file(FileKind kind) throws IOException {
    if (!open.containsKey(kind)) {
      open.put(kind, new InProgressFile(transaction.storage()));
    }
    return requireNonNull(open.get(kind));
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(open.values().toArray(Closeable[]::new));
    open.clear();
  }
}
