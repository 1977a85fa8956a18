package dev.latecomer.route.internal;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.coders.BigDecimalCoder;
import org.apache.beam.sdk.coders.BigEndianIntegerCoder;
import org.apache.beam.sdk.coders.BigEndianLongCoder;
import org.apache.beam.sdk.coders.BooleanCoder;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.DoubleCoder;
import org.apache.beam.sdk.coders.FloatCoder;
import org.apache.beam.sdk.coders.InstantCoder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.NullableCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.SchemaCoder;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** A user's key or value as a field of a Beam schema. Its coder is all that tells its type. */
public record SchemaField<T>(Coder<T> coder, FieldType type, List<SchemaField<?>> parts)
    implements Serializable {
  private static final Map<Class<?>, FieldType> PRIMITIVES =
      Map.ofEntries(
          Map.entry(StringUtf8Coder.class, FieldType.STRING),
          Map.entry(VarLongCoder.class, FieldType.INT64),
          Map.entry(BigEndianLongCoder.class, FieldType.INT64),
          Map.entry(VarIntCoder.class, FieldType.INT32),
          Map.entry(BigEndianIntegerCoder.class, FieldType.INT32),
          Map.entry(DoubleCoder.class, FieldType.DOUBLE),
          Map.entry(FloatCoder.class, FieldType.FLOAT),
          Map.entry(BigDecimalCoder.class, FieldType.DECIMAL),
          Map.entry(BooleanCoder.class, FieldType.BOOLEAN),
          Map.entry(ByteArrayCoder.class, FieldType.BYTES),
          Map.entry(InstantCoder.class, FieldType.DATETIME));

  /** Empty if the coder's values have no schema type. */
  public static <T> Optional<SchemaField<T>> of(Coder<T> coder) {
    if (coder instanceof SchemaCoder<T> rows) {
      return Optional.of(new SchemaField<>(coder, FieldType.row(rows.getSchema()), List.of()));
    } else if (coder instanceof NullableCoder<T> nullable) {
      return of(nullable.getValueCoder())
          .map(value -> new SchemaField<>(value.coder, value.type.withNullable(true), value.parts));
    } else if (coder instanceof ListCoder<?> list) {
      return of(list.getElemCoder())
          .map(
              element -> new SchemaField<>(coder, FieldType.array(element.type), List.of(element)));
    } else if (coder instanceof KvCoder<?, ?> kv) {
      return of(kv.getKeyCoder())
          .flatMap(key -> of(kv.getValueCoder()).map(value -> pair(coder, key, value)));
    }
    return Optional.ofNullable(PRIMITIVES.get(coder.getClass()))
        .map(type -> new SchemaField<>(coder, type, List.of()));
  }

  private static <T> SchemaField<T> pair(Coder<T> coder, SchemaField<?> key, SchemaField<?> value) {
    Schema schema =
        Schema.builder().addField("key", key.type).addField("value", value.type).build();
    return new SchemaField<>(coder, FieldType.row(schema), List.of(key, value));
  }

  /** The value as a {@code Row} holds it. */
  @SuppressWarnings("unchecked") // The coder is the value's.
  public @Nullable Object toField(@Nullable Object value) {
    if (value == null) {
      return null;
    } else if (coder instanceof SchemaCoder<T> rows) {
      return rows.getToRowFunction().apply((T) value);
    } else if (value instanceof List<?> list) {
      return list.stream().map(parts.get(0)::toField).toList();
    } else if (value instanceof KV<?, ?> kv) {
      return Row.withSchema(requireNonNull(type.getRowSchema()))
          .addValues(parts.get(0).toField(kv.getKey()), parts.get(1).toField(kv.getValue()))
          .build();
    }
    return value;
  }

  /** The reverse of {@link #toField}. It gives null only for null, which {@code T} then allows. */
  @SuppressWarnings({"unchecked", "NullAway"})
  public T fromField(@Nullable Object field) {
    if (field instanceof Row row) {
      return coder instanceof SchemaCoder<T> rows
          ? rows.getFromRowFunction().apply(row)
          : (T)
              KV.of(
                  parts.get(0).fromField(row.getValue(0)), parts.get(1).fromField(row.getValue(1)));
    } else if (field instanceof Collection<?> list) {
      return (T) list.stream().map(parts.get(0)::fromField).toList();
    }
    return (T) field;
  }
}
