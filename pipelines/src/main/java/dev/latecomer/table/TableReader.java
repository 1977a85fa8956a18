package dev.latecomer.table;

import com.google.common.base.Preconditions;
import com.google.common.primitives.Ints;
import dev.latecomer.sort.SpillSorter;
import dev.latecomer.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.apache.commons.compress.utils.SeekableInMemoryByteChannel;
import org.apache.commons.io.IOUtils;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/**
 * Reads a file that a {@link TableWriter} wrote, and is itself the present row. It holds in memory
 * only those columns of one row group that have been asked for.
 */
public final class TableReader implements Row, Closeable {
  private static final int MOST_FETCHED_TO_MEMORY = 4 << 20;
  private static final int TAIL_BYTES = Integer.BYTES + TableWriter.MAGIC.length;

  private final String name;
  private final SeekableByteChannel file;
  private final Schema schema;
  private final long count;
  private final Iterator<RowGroup> groups;
  private final Map<List<String>, ColumnMetaData> stored = new HashMap<>();
  private final @Nullable Chunk[] chunks;
  private long rows;
  private long groupBytes;
  private int row;

  private TableReader(String name, SeekableByteChannel file, @Nullable Schema known)
      throws IOException {
    this.name = name;
    this.file = file;
    FileMetaData footer = footer();
    try {
      this.schema = known != null ? known : ParquetSchema.parse(footer.getSchema());
    } catch (NoSuchElementException e) {
      throw badFooter(e);
    }
    this.chunks = new Chunk[schema.columns().size()];
    this.count = footer.getNum_rows();
    this.groups = footer.getRow_groups().iterator();
  }

  /**
   * Throws {@link java.nio.file.NoSuchFileException} if there is no such file.
   *
   * @param schema null for the file's own
   */
  public static TableReader open(Storage storage, String name, @Nullable Schema schema)
      throws IOException {
    Optional<Path> root = storage.localPath();
    SeekableByteChannel file =
        root.isPresent() ? FileChannel.open(root.get().resolve(name)) : fetch(storage, name);
    try {
      return new TableReader(name, file, schema);
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  public Schema schema() {
    return schema;
  }

  /** The CRC-32C of all the file's bytes. */
  public long checksum() throws IOException {
    CRC32C sum = new CRC32C();
    new CheckedInputStream(Channels.newInputStream(file.position(0)), sum)
        .transferTo(OutputStream.nullOutputStream());
    return sum.getValue();
  }

  /** How many rows the file has. */
  public long count() {
    return count;
  }

  /** Moves to the next row, which at first is the first. Returns false after the last. */
  public boolean next() {
    row++;
    while (row >= rows && groups.hasNext()) {
      RowGroup group = groups.next();
      stored.clear();
      for (ColumnChunk chunk : group.getColumns()) {
        stored.put(chunk.getMeta_data().getPath_in_schema(), chunk.getMeta_data());
      }
      Arrays.fill(chunks, null);
      rows = group.getNum_rows();
      groupBytes = group.getTotal_byte_size();
      row = 0;
    }
    return row < rows;
  }

  @Override
  public boolean has(Column column) throws IOException {
    return chunk(column).has(row);
  }

  @Override
  public void skipThoseWithout(Column column) throws IOException {
    Chunk chunk = chunk(column);
    while (row + 1 < rows && !chunk.has(row + 1)) {
      row++;
    }
  }

  @Override
  public long whole(Column column) throws IOException {
    return filled(column).whole(row);
  }

  @Override
  public byte[] bytes(Column column) throws IOException {
    return filled(column).bytes(row);
  }

  @Override
  public String text(Column column) throws IOException {
    return filled(column).text(row);
  }

  @Override
  public void copy(List<Column> columns, RowOut out) throws IOException {
    for (Column column : columns) {
      Chunk chunk = chunk(column);
      if (chunk.has(row) && column.holdsBytes()) {
        chunk.copyBytes(row, column, out);
      } else if (chunk.has(row)) {
        out.whole(column, chunk.whole(row));
      }
    }
  }

  @Override
  public DamagedTable damaged(Column column) {
    return new DamagedTable(name, column);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private Chunk filled(Column column) throws IOException {
    Chunk chunk = chunk(column);
    if (!chunk.has(row)) {
      throw damaged(column);
    }
    return chunk;
  }

  private Chunk chunk(Column column) throws IOException {
    Chunk chunk = chunks[column.index()];
    if (chunk == null) {
      chunk = load(column);
      chunks[column.index()] = chunk;
    }
    return chunk;
  }

  /** How many rows the present row's group has. */
  long groupRows() {
    return rows;
  }

  /** The size of that group's pages once they are unpacked. */
  long groupBytes() {
    return groupBytes;
  }

  /** Passes over the rest of the group. */
  void skipGroup() {
    rows = 0;
  }

  ColumnMetaData about(Column column) throws IOException {
    ColumnMetaData about = stored.get(column.path());
    if (about == null || about.getNum_values() != rows) {
      throw damaged(column);
    }
    return about;
  }

  byte[] bytesOf(ColumnMetaData chunk) throws IOException {
    return read(
        chunk.getData_page_offset() - Chunk.dictionaryBytes(chunk),
        chunk.getTotal_compressed_size());
  }

  private Chunk load(Column column) throws IOException {
    ColumnMetaData about = about(column);
    if (about.isSetStatistics() && about.getStatistics().getNull_count() == rows) {
      return Chunk.EMPTY;
    }
    byte[] bytes = bytesOf(about);
    try {
      return Chunk.decode(column, about, bytes);
    } catch (IOException | RuntimeException e) {
      throw (DamagedTable) damaged(column).initCause(e);
    }
  }

  private FileMetaData footer() throws IOException {
    byte[] tail = read(file.size() - TAIL_BYTES, TAIL_BYTES);
    if (!Arrays.equals(Arrays.copyOfRange(tail, Integer.BYTES, TAIL_BYTES), TableWriter.MAGIC)) {
      throw cutShort();
    }
    int length = Integer.reverseBytes(Ints.fromByteArray(tail));
    byte[] bytes = read(file.size() - TAIL_BYTES - length, length);
    try {
      FileMetaData footer =
          Util.readFileMetaData(ByteBufferInputStream.wrap(ByteBuffer.wrap(bytes)), length);
      long inGroups = 0;
      for (RowGroup group : footer.getRow_groups()) {
        inGroups += group.getNum_rows();
        group.getColumns().forEach(chunk -> Objects.requireNonNull(chunk.getMeta_data()));
      }
      Preconditions.checkState(inGroups == footer.getNum_rows());
      return footer;
    } catch (IOException | RuntimeException e) {
      throw badFooter(e);
    }
  }

  private byte[] read(long from, long length) throws IOException {
    if (from < 0 || length < 0 || length > Math.min(Integer.MAX_VALUE, file.size() - from)) {
      throw cutShort();
    }
    ByteBuffer bytes = ByteBuffer.allocate((int) length);
    IOUtils.readFully(file.position(from), bytes);
    return bytes.array();
  }

  private DamagedTable badFooter(Exception cause) {
    return (DamagedTable) new DamagedTable(name, "its footer cannot be read").initCause(cause);
  }

  private DamagedTable cutShort() {
    return new DamagedTable(name, "it is not a whole Parquet file");
  }

  /** One request for the whole file costs less than one for each column of each group. */
  private static SeekableByteChannel fetch(Storage storage, String name) throws IOException {
    try (InputStream in = storage.open(name)) {
      byte[] start = in.readNBytes(MOST_FETCHED_TO_MEMORY);
      if (start.length < MOST_FETCHED_TO_MEMORY) {
        return new SeekableInMemoryByteChannel(start);
      }
      FileChannel copy = SpillSorter.namelessFile();
      try {
        OutputStream out = Channels.newOutputStream(copy);
        out.write(start);
        in.transferTo(out);
        return copy;
      } catch (IOException e) {
        copy.close();
        throw e;
      }
    }
  }
}
