package dev.latecomer.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import com.google.common.base.Preconditions;
import com.google.common.primitives.Bytes;
import dev.latecomer.columnar.ByteReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesReader;
import org.apache.parquet.column.values.plain.BooleanPlainValuesReader;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Util;

/** One column of a row group, decoded from what a {@link ChunkWriter} wrote. */
final class Chunk {
  /** That of a column with nothing in any row. */
  static final Chunk EMPTY = new Chunk(new byte[0], 0);

  /** What comes before each text, and before a page's levels. */
  static final VarHandle LENGTH =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private final byte[] page;
  private final boolean[] filled;

  /** Each row's number, or else where in the page its bytes start and end. */
  private final long[] values;

  private Chunk(byte[] page, int rows) {
    this.page = page;
    this.filled = new boolean[rows];
    this.values = new long[rows];
  }

  /** Parquet reports damage by all kinds of exception. */
  static Chunk decode(Column column, ColumnMetaData about, byte[] stored) throws IOException {
    int data = Math.toIntExact(dictionaryBytes(about));
    byte[] page = pageOf(about, stored, data);
    // The dictionary follows the page here, so that each row's text is a part of one array.
    Chunk chunk =
        new Chunk(
            data == 0 ? page : Bytes.concat(page, dictionaryOf(stored, data)),
            Math.toIntExact(about.getNum_values()));
    chunk.readLevels(about);
    int start = Integer.BYTES + (int) LENGTH.get(chunk.page, 0);
    if (data > 0) {
      chunk.findInDictionary(start, page.length);
    } else if (column.holdsBytes()) {
      chunk.findBytes(start, column.type() == Column.Type.DECIMAL);
    } else {
      chunk.readWholes(start, column.type() == Column.Type.FLAG);
    }
    return chunk;
  }

  /** How many of its bytes come before its one data page. */
  static long dictionaryBytes(ColumnMetaData about) {
    return about.isSetDictionary_page_offset()
        ? about.getData_page_offset() - about.getDictionary_page_offset()
        : 0;
  }

  boolean has(int row) {
    return row < filled.length && filled[row];
  }

  long whole(int row) {
    return values[row];
  }

  byte[] bytes(int row) {
    return Arrays.copyOfRange(page, start(row), end(row));
  }

  String text(int row) {
    return new String(page, start(row), end(row) - start(row), UTF_8);
  }

  void copyBytes(int row, Column column, RowOut out) {
    out.bytes(column, page, start(row), end(row));
  }

  private int start(int row) {
    return (int) (values[row] >> Integer.SIZE);
  }

  private int end(int row) {
    return (int) values[row];
  }

  private void readLevels(ColumnMetaData about) {
    Statistics known = about.getStatistics();
    if (known != null && known.isSetNull_count() && known.getNull_count() == 0) {
      Arrays.fill(filled, true);
      return;
    }
    ByteReader runs = new ByteReader(page, Integer.BYTES);
    for (int row = 0; row < filled.length; ) {
      int end = row + runs.readInt();
      Arrays.fill(filled, row, end, runs.get() > 0);
      row = end;
    }
  }

  private void findBytes(int first, boolean areDecimals) {
    int at = first;
    for (int row = 0; row < filled.length; row++) {
      if (filled[row]) {
        int start = areDecimals ? at : at + Integer.BYTES;
        at = start + (areDecimals ? Decimals.BYTES : (int) LENGTH.get(page, at));
        values[row] = (long) start << Integer.SIZE | at;
      }
    }
    Preconditions.checkState(at == page.length);
  }

  private void findInDictionary(int codes, int dictionary) throws IOException {
    LongStream.Builder entries = LongStream.builder();
    for (int at = dictionary; at != page.length; ) {
      int start = at + Integer.BYTES;
      at = start + (int) LENGTH.get(page, at);
      entries.add((long) start << Integer.SIZE | at);
    }
    long[] texts = entries.build().toArray();
    var decoder = new RunLengthBitPackingHybridDecoder(page[codes], from(codes + 1));
    for (int row = 0; row < filled.length; row++) {
      if (filled[row]) {
        values[row] = texts[decoder.readInt()];
      }
    }
  }

  private void readWholes(int start, boolean areFlags) throws IOException {
    ValuesReader reader =
        areFlags ? new BooleanPlainValuesReader() : new DeltaBinaryPackingValuesReader();
    reader.initFromPage(filled.length, from(start));
    for (int row = 0; row < filled.length; row++) {
      if (filled[row]) {
        values[row] = !areFlags ? reader.readLong() : reader.readBoolean() ? 1 : 0;
      }
    }
  }

  private ByteBufferInputStream from(int start) {
    return ByteBufferInputStream.wrap(ByteBuffer.wrap(page, start, page.length - start));
  }

  private static byte[] dictionaryOf(byte[] stored, int length) throws IOException {
    InputStream in = new ByteArrayInputStream(stored, 0, length);
    PageHeader header = Util.readPageHeader(in);
    byte[] texts = in.readAllBytes();
    Preconditions.checkState(header.getCrc() == ChunkWriter.checksum(texts, texts.length));
    return texts;
  }

  private static byte[] pageOf(ColumnMetaData about, byte[] stored, int from) throws IOException {
    InputStream in = new ByteArrayInputStream(stored, from, stored.length - from);
    PageHeader header = Util.readPageHeader(in);
    byte[] page = in.readAllBytes();
    // Each of these is stored twice, so that no damaged size is ever allocated.
    if (header.getCrc() != ChunkWriter.checksum(page, page.length)
        || header.getData_page_header().getNum_values() != about.getNum_values()
        || header.getUncompressed_page_size()
            != about.getTotal_uncompressed_size() - (stored.length - page.length)) {
      throw new IOException("a page is not as it was written");
    }
    return about.getCodec() == CompressionCodec.ZSTD
        ? Zstd.decompress(page, header.getUncompressed_page_size())
        : page;
  }
}
