package dev.latecomer.format.parquet;

import com.google.common.base.Suppliers;
import dev.latecomer.columnar.Original;
import dev.latecomer.columnar.RowSource;
import dev.latecomer.format.typed.RowJson;
import dev.latecomer.problem.UserError;
import java.util.List;
import java.util.function.Supplier;

/**
 * A stretch of a row group. It has the columns that the job reads, and fetches the others if one of
 * its rows is wanted whole.
 */
final class RowBatch implements RowSource {
  private static final ThreadLocal<RowJson> WRITER = ThreadLocal.withInitial(RowJson::new);

  private final ParquetFile file;
  private final FieldTree tree;
  private final Supplier<Vector[]> allColumns;
  private final long[] digests;

  RowBatch(
      ParquetFile file,
      FieldTree tree,
      int rows,
      List<Vector> read,
      Supplier<Vector[]> allColumns) {
    this.file = file;
    this.tree = tree;
    this.allColumns = Suppliers.memoize(allColumns::get);
    this.digests = new long[rows];
    read.forEach(column -> column.addTo(digests));
  }

  int size() {
    return digests.length;
  }

  @Override
  public Original original(int index, Original record) {
    try {
      return write(index, WRITER.get(), record);
    } catch (UserError e) {
      WRITER.remove();
      throw e;
    }
  }

  Original write(int index, RowJson out, Original record) {
    Vector[] columns = allColumns.get();
    return file.decoding(
        "a row",
        () -> {
          out.begin();
          tree.write(columns, index, out);
          return out.end(record);
        });
  }

  @Override
  public long digest(int index) {
    return digests[index] == 0 ? 1 : digests[index];
  }
}
