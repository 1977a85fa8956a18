package dev.latecomer.sink.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.CountingOutputStream;
import dev.latecomer.format.parquet.Codecs;
import dev.latecomer.sink.Shape;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** Writes rows as one Parquet file. */
final class RowWriter implements Closeable {
  private static final int DECIMAL_BYTES = 16;
  private static final long GROUP_BYTES = 32 << 20;

  private final CountingOutputStream out;
  private final MessageType schema;
  private final ParquetWriter<Group> writer;

  /**
   * The ids are those that the table knows its columns by, if it has any. Closing this closes the
   * stream.
   */
  RowWriter(TableRows rows, Map<String, Integer> ids, OutputStream file) throws IOException {
    this.out = new CountingOutputStream(file);
    List<Type> fields = new ArrayList<>();
    for (Shape.Column column : rows.shape().columns()) {
      Types.PrimitiveBuilder<PrimitiveType> type = typeOf(column.type(), rows.scale());
      Optional.ofNullable(ids.get(column.name())).ifPresent(type::id);
      fields.add(type.named(column.name()));
    }
    this.schema = new MessageType("row", fields);
    this.writer =
        ExampleParquetWriter.builder(new Target(out))
            .withType(schema)
            .withConf(new PlainParquetConfiguration())
            .withCodecFactory(new Codecs(""))
            .withCompressionCodec(CompressionCodecName.ZSTD)
            .withRowGroupSize(GROUP_BYTES)
            .build();
  }

  void write(@Nullable Object[] row) throws IOException {
    Group group = new SimpleGroup(schema);
    for (int i = 0; i < row.length; i++) {
      if (row[i] instanceof Long number) {
        group.add(i, number.longValue());
      } else if (row[i] instanceof Boolean truth) {
        group.add(i, truth.booleanValue());
      } else if (row[i] instanceof Instant time) {
        group.add(i, time.toEpochMilli() * 1000);
      } else if (row[i] instanceof LocalDate date) {
        group.add(i, Math.toIntExact(date.toEpochDay()));
      } else if (row[i] instanceof BigDecimal number) {
        byte[] digits = number.unscaledValue().toByteArray();
        byte[] padded = new byte[DECIMAL_BYTES];
        Arrays.fill(padded, (byte) (number.signum() < 0 ? -1 : 0));
        System.arraycopy(digits, 0, padded, DECIMAL_BYTES - digits.length, digits.length);
        group.add(i, Binary.fromConstantByteArray(padded));
      } else if (row[i] instanceof String text) {
        group.add(i, Binary.fromConstantByteArray(text.getBytes(UTF_8)));
      }
    }
    writer.write(group);
  }

  /** The file's size, once it is closed. */
  long size() {
    return out.getCount();
  }

  @Override
  public void close() throws IOException {
    writer.close();
  }

  private static Types.PrimitiveBuilder<PrimitiveType> typeOf(Shape.Type type, int scale) {
    return switch (type) {
      case TEXT -> Types.optional(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.stringType());
      case INTEGER -> Types.optional(PrimitiveTypeName.INT64);
      case BOOLEAN -> Types.optional(PrimitiveTypeName.BOOLEAN);
      case DATE -> Types.optional(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.dateType());
      case TIME ->
          Types.optional(PrimitiveTypeName.INT64)
              .as(LogicalTypeAnnotation.timestampType(true, LogicalTypeAnnotation.TimeUnit.MICROS));
      case DECIMAL ->
          Types.optional(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
              .length(DECIMAL_BYTES)
              .as(LogicalTypeAnnotation.decimalType(scale, TableRows.PRECISION));
    };
  }

  private record Target(CountingOutputStream out) implements OutputFile {
    @Override
    public PositionOutputStream create(long blockSize) {
      return new DelegatingPositionOutputStream(out) {
        @Override
        public long getPos() {
          return out.getCount();
        }
      };
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSize) {
      return create(blockSize);
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }
  }
}
