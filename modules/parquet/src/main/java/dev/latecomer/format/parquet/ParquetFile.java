package dev.latecomer.format.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Throwables;
import dev.latecomer.format.Head;
import dev.latecomer.format.file.InputFile;
import dev.latecomer.format.value.Limits;
import dev.latecomer.problem.Patience;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.storage.StorageProvider;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** A file's footer, and its row groups on demand. It holds nothing open between calls. */
public final class ParquetFile {
  private static final int TAIL_BYTES = 8;

  private final InputFile file;
  private final ParquetReadOptions options;
  private final ParquetMetadata footer;
  private final @Nullable TableMapping mapping;
  private final org.apache.parquet.io.InputFile access = new Access();

  public ParquetFile(InputFile file) throws IOException {
    this.file = file;
    this.options =
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .withCodecFactory(new Codecs(file.path()))
            .withPageChecksumVerification(true)
            .withUseHadoopVectoredIo(false)
            .build();
    try (SeekableInputStream in = access.newStream()) {
      int length = footerLength(in);
      this.footer =
          decoding(
              "its footer",
              () -> {
                in.seek(Objects.checkIndex(file.size() - TAIL_BYTES - length, file.size()));
                return Footer.read(new BufferedInputStream(in, 1 << 16));
              });
    }
    Set<List<String>> paths = new HashSet<>();
    for (String[] path : schema().getPaths()) {
      if (!paths.add(List.of(path))) {
        throw new UserError(
            file.path()
                + " has two columns named "
                + Words.quote(String.join(".", path))
                + "; write it again with a name for each");
      }
    }
    if (schema().getColumns().size() > Limits.COLUMNS
        || schema().getColumns().stream()
            .anyMatch(column -> column.getPath().length > Byte.MAX_VALUE)) {
      throw new UserError(
          file.path()
              + " has over "
              + Words.number(Limits.COLUMNS)
              + " columns, or is nested over "
              + Byte.MAX_VALUE
              + " deep, which is the limit");
    }
    this.mapping =
        file.part() == null
            ? null
            : new TableMapping(file.path(), FieldTree.of(schema()), file.part());
  }

  /**
   * Gives each row, with the values of the columns that are named. None of those may be in a list.
   */
  public void readRows(List<String> names, Consumer<@Nullable Object[]> rows) {
    FieldTree fields = fields();
    List<String> all = fields.plainPaths().toList();
    List<Integer> columns = names.stream().map(all::indexOf).toList();
    @Nullable Object[] constants = new Object[names.size()];
    for (int i = 0; i < constants.length; i++) {
      String name = names.get(i);
      if (columns.get(i) < 0 && mapping == null) {
        throw file.damaged("it has no column " + Words.quote(name));
      }
      constants[i] = fields.constant(name).map(FieldTree.Constant::value).orElse(null);
    }
    List<Integer> stored = columns.stream().filter(column -> column >= 0).toList();
    for (int group = 0; group < groups().size(); group++) {
      GroupReader reader = new GroupReader(this, group, stored);
      long end = groups().get(group).getRowCount();
      for (long first = 0; first < end; first += ParquetRowReader.MOST_ROWS) {
        int count = (int) Math.min(ParquetRowReader.MOST_ROWS, end - first);
        Vector[] vectors = reader.read(first, count, new Vector[all.size()]);
        for (int row = 0; row < count; row++) {
          @Nullable Object[] values = constants.clone();
          for (int i = 0; i < values.length; i++) {
            values[i] = columns.get(i) < 0 ? values[i] : vectors[columns.get(i)].value(row);
          }
          rows.accept(values);
        }
      }
    }
  }

  public List<String> columnNames() {
    return fields().plainPaths().toList();
  }

  /** Its fields, as its table means them if it has one. */
  FieldTree fields() {
    return mapping == null ? FieldTree.of(schema()) : mapping.tree();
  }

  ValueType typeOf(int place, ColumnDescriptor column) {
    return new ValueType(
        Optional.ofNullable(mapping)
            .flatMap(table -> table.typeOf(place))
            .orElse(column.getPrimitiveType()));
  }

  MessageType schema() {
    return footer.getFileMetaData().getSchema();
  }

  String createdBy() {
    return footer.getFileMetaData().getCreatedBy();
  }

  List<BlockMetaData> groups() {
    return footer.getBlocks();
  }

  /** Reads these columns of a row group into memory, still packed. */
  PageReadStore pages(int group, List<ColumnDescriptor> columns) {
    if (!file.isIntact()) {
      throw new UserError(
          file.path()
              + " was changed or removed while it was being read; put it back, and run the same"
              + " command again");
    }
    try (ParquetFileReader reader =
        new ParquetFileReader(access, footer, options, access.newStream())) {
      reader.setRequestedSchema(columns);
      return decoding("row group " + (group + 1), () -> reader.readRowGroup(group));
    } catch (IOException e) {
      throw file.unusable(e);
    }
  }

  /** Parquet reports damage by all kinds of exception. */
  <T> T decoding(String part, Patience.Call<T> step) {
    try {
      return step.make();
    } catch (IOException | RuntimeException e) {
      for (Throwable cause : Throwables.getCausalChain(e)) {
        if (cause instanceof UserError error) {
          throw error;
        } else if (cause instanceof Unreachable unreachable) {
          throw file.unusable(unreachable);
        }
      }
      Throwable root = Throwables.getRootCause(e);
      throw file.damaged(
          part
              + " cannot be decoded ("
              + Words.quote(
                  Objects.requireNonNullElse(root.getMessage(), root.getClass().getSimpleName()))
              + ")");
    }
  }

  private int footerLength(SeekableInputStream in) throws IOException {
    if (!new String(in.readNBytes(Head.PARQUET.length()), ISO_8859_1).equals(Head.PARQUET)) {
      throw new UserError(
          file.path()
              + " is Parquet inside a compressed file, which cannot be read by column; unpack it");
    }
    in.seek(Math.max(0, file.size() - TAIL_BYTES));
    byte[] tail = in.readNBytes(TAIL_BYTES);
    if (file.size() <= TAIL_BYTES || !new String(tail, ISO_8859_1).endsWith(Head.PARQUET)) {
      throw new EOFException();
    }
    return ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt();
  }

  /** A failure of the store, and not of the file. */
  private static final class Unreachable extends IOException {
    private static final long serialVersionUID = 1;

    Unreachable(IOException cause) {
      super(Words.cause(cause), cause);
    }
  }

  private final class Access implements org.apache.parquet.io.InputFile {
    @Override
    public long getLength() {
      return file.size();
    }

    @Override
    public SeekableInputStream newStream() throws IOException {
      SeekableByteChannel channel = StorageProvider.seekable(file.path());
      InputStream bytes =
          new ProxyInputStream(Channels.newInputStream(channel)) {
            @Override
            protected void handleIOException(IOException e) throws IOException {
              throw new Unreachable(e);
            }
          };
      return new DelegatingSeekableInputStream(bytes) {
        @Override
        public long getPos() throws IOException {
          return channel.position();
        }

        @Override
        public void seek(long position) throws IOException {
          channel.position(position);
        }
      };
    }
  }
}
