package dev.latecomer.sink.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.io.CountingOutputStream;
import dev.latecomer.format.parquet.Codecs;
import dev.latecomer.sink.Shape;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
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
  private final ParquetWriter<@Nullable Object[]> writer;

  /**
   * The ids are those that the table knows its columns by, if it has any. Closing this closes the
   * stream.
   */
  RowWriter(TableRows rows, Map<String, Integer> ids, OutputStream file) throws IOException {
    this.out = new CountingOutputStream(file);
    MessageType schema =
        new MessageType(
            "row",
            rows.shape().columns().stream()
                .map(
                    column -> {
                      Types.PrimitiveBuilder<PrimitiveType> type =
                          typeOf(column.type(), rows.scale());
                      Optional.ofNullable(ids.get(column.name())).ifPresent(type::id);
                      return (Type) type.named(column.name());
                    })
                .toList());
    this.writer =
        new Builder(new Target(out), new Support(schema))
            .withConf(new PlainParquetConfiguration())
            .withCodecFactory(new Codecs(""))
            .withCompressionCodec(CompressionCodecName.ZSTD)
            .withRowGroupSize(GROUP_BYTES)
            .build();
  }

  void write(@Nullable Object[] row) throws IOException {
    writer.write(row);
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
      case TIME ->
          Types.optional(PrimitiveTypeName.INT64)
              .as(LogicalTypeAnnotation.timestampType(true, LogicalTypeAnnotation.TimeUnit.MICROS));
      case DECIMAL ->
          Types.optional(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
              .length(DECIMAL_BYTES)
              .as(LogicalTypeAnnotation.decimalType(scale, TableRows.PRECISION));
    };
  }

  private static final class Support extends WriteSupport<@Nullable Object[]> {
    private final MessageType schema;
    private @Nullable RecordConsumer consumer;

    Support(MessageType schema) {
      this.schema = schema;
    }

    @Override
    public WriteContext init(Configuration unused) {
      return new WriteContext(schema, Map.of());
    }

    @Override
    public WriteContext init(ParquetConfiguration unused) {
      return new WriteContext(schema, Map.of());
    }

    @Override
    public void prepareForWrite(RecordConsumer next) {
      consumer = next;
    }

    @Override
    public void write(@Nullable Object[] row) {
      RecordConsumer to = requireNonNull(consumer);
      to.startMessage();
      for (int i = 0; i < row.length; i++) {
        Object value = row[i];
        if (value != null) {
          to.startField(schema.getFieldName(i), i);
          add(value, to);
          to.endField(schema.getFieldName(i), i);
        }
      }
      to.endMessage();
    }

    private static void add(Object value, RecordConsumer to) {
      if (value instanceof Long number) {
        to.addLong(number);
      } else if (value instanceof Boolean truth) {
        to.addBoolean(truth);
      } else if (value instanceof Instant time) {
        to.addLong(time.toEpochMilli() * 1000);
      } else if (value instanceof BigDecimal number) {
        byte[] digits = number.unscaledValue().toByteArray();
        byte[] padded = new byte[DECIMAL_BYTES];
        Arrays.fill(padded, (byte) (number.signum() < 0 ? -1 : 0));
        System.arraycopy(digits, 0, padded, DECIMAL_BYTES - digits.length, digits.length);
        to.addBinary(Binary.fromConstantByteArray(padded));
      } else {
        to.addBinary(Binary.fromConstantByteArray(value.toString().getBytes(UTF_8)));
      }
    }
  }

  private static final class Builder extends ParquetWriter.Builder<@Nullable Object[], Builder> {
    private final Support support;

    Builder(OutputFile file, Support support) {
      super(file);
      this.support = support;
    }

    @Override
    protected Builder self() {
      return this;
    }

    @Override
    protected Support getWriteSupport(Configuration unused) {
      return support;
    }

    @Override
    protected Support getWriteSupport(ParquetConfiguration unused) {
      return support;
    }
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
