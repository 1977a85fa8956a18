package dev.latecomer.table;

import com.github.luben.zstd.Zstd;
import com.google.common.io.CountingOutputStream;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.Dictionary;
import dev.latecomer.columnar.TextColumn;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** One column of a row group, which becomes one page. A row with nothing in it costs nothing. */
final class ChunkWriter {

  /** A small job then never loads the compressor's native library. */
  private static final int LEAST_TO_COMPRESS = 2 << 10;

  private static final int MOST_DICTIONARY_BYTES = 16 << 10;

  /** With fewer rows than this for each text, a dictionary gains nothing. */
  private static final int LEAST_REPEATS = 8;

  /** Where the pages of one file are put together, one after another. */
  record Buffers(ByteWriter header, ByteWriter page, ByteWriter compressed) {
    Buffers() {
      this(new ByteWriter(), new ByteWriter(), new ByteWriter());
    }
  }

  private final Column column;

  /** The values of whole numbers, times and flags, or the texts' codes in the dictionary. */
  private long[] wholes = {};

  /** Null for good once the column has had too many texts. */
  private @Nullable Dictionary dictionary;

  /** Parquet's plain encoding, which is the bytes themselves. */
  private final ByteWriter plain = new ByteWriter();

  /** The runs of filled and of empty rows before the present run of filled ones. */
  private final ByteWriter levels = new ByteWriter();

  private int runStart;
  private int runEnd;
  private int filled;

  ChunkWriter(Column column) {
    this.column = column;
    this.dictionary = column.type() == Column.Type.TEXT ? new Dictionary() : null;
  }

  void set(int row, long value) {
    makeRoom(1);
    wholes[filled] = value;
    fill(row, 1);
  }

  /** Sets so many rows from this one on. */
  void set(int row, long[] values, int count) {
    makeRoom(count);
    System.arraycopy(values, 0, wholes, filled, count);
    fill(row, count);
  }

  void set(int row, byte[] bytes, int from, int to) {
    if (dictionary != null && dictionary.texts().byteCount() + to - from > MOST_DICTIONARY_BYTES) {
      spellOut(dictionary.texts());
      dictionary = null;
    }
    if (dictionary != null) {
      set(row, dictionary.codeOf(bytes, from, to));
    } else if (column.type() == Column.Type.DECIMAL) {
      fill(row, 1);
      plain.put(bytes, from, to);
    } else {
      fill(row, 1);
      putText(bytes, from, to, plain);
    }
  }

  /** Sets so many rows from this one on to the same text. */
  void repeat(int row, byte[] text, int count) {
    set(row, text, 0, text.length);
    if (dictionary != null) {
      makeRoom(count);
      Arrays.fill(wholes, filled, filled + count - 1, wholes[filled - 1]);
      fill(row + 1, count - 1);
    }
    for (int i = 1; dictionary == null && i < count; i++) {
      set(row + i, text, 0, text.length);
    }
  }

  /** Writes the page, and starts the next. */
  ColumnChunk flush(int rows, Buffers buffers, CountingOutputStream out) throws IOException {
    skipTo(rows);
    TextColumn texts = dictionary == null || filled == 0 ? null : dictionary.texts();
    if (texts != null
        && (filled < texts.size() * LEAST_REPEATS || levels.size() >= LEAST_TO_COMPRESS)) {
      spellOut(texts);
      texts = null;
    }
    ByteWriter header = buffers.header;
    header.clear();
    if (texts != null) {
      writeDictionary(texts, buffers.page, header);
    }
    int dataOffset = header.size();
    ByteWriter page = page(texts, buffers.page);
    boolean compresses = texts == null && page.size() >= LEAST_TO_COMPRESS;
    byte[] stored = page.array();
    int size = page.size();
    if (compresses) {
      buffers.compressed.clear();
      int room = buffers.compressed.extend(Math.toIntExact(Zstd.compressBound(size)));
      stored = buffers.compressed.array();
      size = (int) Zstd.compressByteArray(stored, 0, room, page.array(), 0, size, 1);
    }
    Type type = ParquetSchema.typeOf(column);
    Encoding own = type == Type.INT64 && filled > 0 ? Encoding.DELTA_BINARY_PACKED : Encoding.PLAIN;
    Encoding encoding = texts != null ? Encoding.RLE_DICTIONARY : own;
    Util.writePageHeader(
        new PageHeader(PageType.DATA_PAGE, page.size(), size)
            .setCrc(checksum(stored, size))
            .setData_page_header(new DataPageHeader(rows, encoding, Encoding.RLE, Encoding.RLE)),
        header);
    ColumnMetaData about =
        new ColumnMetaData(
                type,
                Stream.of(Encoding.RLE, own, encoding).distinct().toList(),
                column.path(),
                compresses ? CompressionCodec.ZSTD : CompressionCodec.UNCOMPRESSED,
                rows,
                (long) header.size() + page.size(),
                (long) header.size() + size,
                out.getCount() + dataOffset)
            .setStatistics(new Statistics().setNull_count((long) rows - filled));
    if (texts != null) {
      about.setDictionary_page_offset(out.getCount());
    }
    out.write(header.array(), 0, header.size());
    out.write(stored, 0, size);
    clear();
    return new ColumnChunk(0).setMeta_data(about);
  }

  static int checksum(byte[] stored, int size) {
    CRC32 crc = new CRC32();
    crc.update(stored, 0, size);
    return (int) crc.getValue();
  }

  private void clear() {
    dictionary = dictionary == null || filled == 0 ? dictionary : new Dictionary();
    levels.clear();
    plain.clear();
    runStart = 0;
    runEnd = 0;
    filled = 0;
  }

  private void makeRoom(int more) {
    if (filled + more + Packing.GROUP > wholes.length) {
      wholes = Arrays.copyOf(wholes, 2 * (filled + more + Packing.GROUP));
    }
  }

  private static void putText(byte[] bytes, int from, int to, ByteWriter out) {
    int at = out.extend(Integer.BYTES) - Integer.BYTES;
    Chunk.LENGTH.set(out.array(), at, to - from);
    out.put(bytes, from, to);
  }

  /** Puts each row's text in the place of its code. */
  private void spellOut(TextColumn texts) {
    for (int i = 0; i < filled; i++) {
      putText(texts.bytes(), texts.start((int) wholes[i]), texts.end((int) wholes[i]), plain);
    }
  }

  private static void writeDictionary(TextColumn texts, ByteWriter page, ByteWriter out)
      throws IOException {
    page.clear();
    for (int code = 0; code < texts.size(); code++) {
      putText(texts.bytes(), texts.start(code), texts.end(code), page);
    }
    Util.writePageHeader(
        new PageHeader(PageType.DICTIONARY_PAGE, page.size(), page.size())
            .setCrc(checksum(page.array(), page.size()))
            .setDictionary_page_header(new DictionaryPageHeader(texts.size(), Encoding.PLAIN)),
        out);
    out.put(page.array(), 0, page.size());
  }

  private void fill(int row, int count) {
    if (row != runEnd) {
      skipTo(row);
    }
    runEnd = row + count;
    filled += count;
  }

  private void skipTo(int row) {
    Packing.run(runEnd - runStart, 1, levels);
    Packing.run(row - runEnd, 0, levels);
    runStart = row;
  }

  private ByteWriter page(@Nullable TextColumn texts, ByteWriter page) throws IOException {
    page.clear();
    page.extend(Integer.BYTES);
    Chunk.LENGTH.set(page.array(), 0, levels.size());
    page.put(levels.array(), 0, levels.size());
    page.put(plain.array(), 0, plain.size());
    if (texts != null) {
      Packing.codes(wholes, filled, texts.size(), page);
    } else if (column.type() == Column.Type.FLAG) {
      Packing.bits(wholes, filled, 1, page);
    } else if (!column.holdsBytes() && filled > 0) {
      Packing.deltas(wholes, filled, page);
    }
    return page;
  }
}
