package dev.latecomer.format.parquet;

import dev.latecomer.columnar.Original;
import dev.latecomer.columnar.RowSource;
import dev.latecomer.format.typed.RowJson;
import dev.latecomer.problem.UserError;
import java.util.function.Supplier;

/**
 * A stretch of a row group. It has the columns that the job reads, and fetches the others if one of
 * its rows is wanted whole.
 *
 * <p>So a file must stay in place until the job has stored its rows.
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record RowBatch(ParquetFile file, FieldTree tree, long[] digests, Supplier<Vector[]> allColumns)
    implements RowSource {
  private static final ThreadLocal<RowJson> WRITER = ThreadLocal.withInitial(RowJson::new);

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
