package dev.latecomer.table;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.io.CountingOutputStream;
import com.google.common.primitives.Ints;
import dev.latecomer.columnar.ByteWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;

/**
 * Writes rows as a Parquet file, holding one row group in memory. The page headers and the footer
 * are the library's. Its own file writer is not used, because that needs Hadoop.
 */
public final class TableWriter implements RowOut {
  static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);

  private static final int GROUP_ROWS = 1 << 14;
  private static final int GROUP_BYTES = 4 << 20;

  /** When files are merged, smaller groups are joined, and others are not even decoded. */
  private static final int LEAST_COPIED_ROWS = GROUP_ROWS / 16;

  private static final int LEAST_COPIED_BYTES = GROUP_BYTES / 16;

  private final ParquetSchema schema;
  private final CountingOutputStream out;
  private final ChunkWriter[] chunks;
  private final ChunkWriter.Buffers buffers = new ChunkWriter.Buffers();

  private final List<RowGroup> groups = new ArrayList<>();
  private long count;
  private long earlierBytes;
  private int rows;

  /** The one in the group that is being set. */
  private int row;

  private long bytes;

  /** It stays set if a row or a group fails half way, after which the file can never be whole. */
  private boolean isWriting;

  /** The stream stays the caller's to close. */
  public TableWriter(Schema schema, OutputStream file) throws IOException {
    this.schema = new ParquetSchema(schema);
    this.out = new CountingOutputStream(file);
    this.chunks = schema.columns().stream().map(ChunkWriter::new).toArray(ChunkWriter[]::new);
    out.write(MAGIC);
  }

  /** Begins a row, whose columns are then set. */
  public RowOut beginRow() throws IOException {
    beginWrite();
    row = rows;
    return this;
  }

  @Override
  public void whole(Column column, long value) {
    chunks[column.index()].set(row, value);
    bytes += Long.BYTES;
  }

  @Override
  public void bytes(Column column, byte[] value, int from, int to) {
    chunks[column.index()].set(row, value, from, to);
    bytes += to - from;
  }

  public void endRow() throws IOException {
    endRows(1);
  }

  /** Adds so many rows, whose columns are set one after another. */
  public void addRows(int size, Consumer<RowsOut> setter) throws IOException {
    beginWrite();
    if (size > 0) {
      setter.accept(
          new RowsOut() {
            @Override
            public RowOut row(int index) {
              row = rows + index;
              return TableWriter.this;
            }

            @Override
            public void wholes(Column column, long[] values) {
              chunks[column.index()].set(rows, values, size);
              bytes += (long) size * Long.BYTES;
            }

            @Override
            public void repeat(Column column, byte[] text, int from, int to) {
              chunks[column.index()].repeat(rows + from, text, to - from);
              bytes += (long) (to - from) * text.length;
            }
          });
    }
    endRows(size);
  }

  private void endRows(int size) throws IOException {
    count += size;
    rows += size;
    if (rows >= GROUP_ROWS || bytes >= GROUP_BYTES) {
      endGroup();
    }
    isWriting = false;
  }

  public <T> void add(Mapping<T> mapping, T value) throws IOException {
    mapping.write(value, beginRow());
    endRow();
  }

  /** Adds the rows of a file with the same schema. Those of one commit may be given its number. */
  public void addAll(TableReader from, OptionalInt commit) throws IOException {
    while (from.next()) {
      if (commit.isEmpty()
          && (from.groupRows() >= LEAST_COPIED_ROWS || from.groupBytes() >= LEAST_COPIED_BYTES)) {
        copyGroup(from);
      } else {
        from.copy(schema.leaves, beginRow());
        commit.ifPresent(number -> whole(Schema.COMMIT, number));
        endRow();
      }
    }
  }

  public long count() {
    return count;
  }

  /** The size of the values that were set, before they were encoded. */
  public long valueBytes() {
    return earlierBytes + bytes;
  }

  /** Writes the footer. */
  public void finish() throws IOException {
    beginWrite();
    if (rows > 0) {
      endGroup();
    }
    ByteWriter footer = new ByteWriter();
    Util.writeFileMetaData(
        new FileMetaData(1, schema.elements, count, groups).setCreated_by("latecomer"), footer);
    footer.put(Ints.toByteArray(Integer.reverseBytes(footer.size())));
    footer.put(MAGIC);
    out.write(footer.array(), 0, footer.size());
  }

  private void beginWrite() throws IOException {
    if (isWriting) {
      throw new IOException("a table's file is not whole, because an earlier write to it failed");
    }
    isWriting = true;
  }

  private void copyGroup(TableReader from) throws IOException {
    beginWrite();
    if (rows > 0) {
      endGroup();
    }
    List<ColumnChunk> written = new ArrayList<>();
    for (Column column : schema.leaves) {
      ColumnMetaData about = from.about(column);
      written.add(placed(about));
      out.write(from.bytesOf(about));
    }
    addGroup(written, from.groupRows());
    count += from.groupRows();
    from.skipGroup();
    isWriting = false;
  }

  /** A chunk as the footer lists it, if it is the next to be written. */
  private ColumnChunk placed(ColumnMetaData about) {
    ColumnMetaData moved =
        about.deepCopy().setData_page_offset(out.getCount() + Chunk.dictionaryBytes(about));
    return new ColumnChunk(0)
        .setMeta_data(
            about.isSetDictionary_page_offset()
                ? moved.setDictionary_page_offset(out.getCount())
                : moved);
  }

  private void addGroup(List<ColumnChunk> written, long size) {
    groups.add(
        new RowGroup(
            written,
            written.stream()
                .mapToLong(chunk -> chunk.getMeta_data().getTotal_uncompressed_size())
                .sum(),
            size));
  }

  private void endGroup() throws IOException {

    List<ColumnChunk> written = new ArrayList<>();

    for (Column column : schema.leaves) {
      written.add(chunks[column.index()].flush(rows, buffers, out));
    }
    addGroup(written, rows);
    rows = 0;
    earlierBytes += bytes;
    bytes = 0;
  }
}
