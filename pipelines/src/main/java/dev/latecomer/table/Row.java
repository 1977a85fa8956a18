package dev.latecomer.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The row that is being read, which is good only until the next. A column that is never asked for
 * is never read from its file.
 */
public interface Row {
  boolean has(Column column) throws IOException;

  /** Of a column of whole numbers, times or flags. It is damage if there is nothing in it. */
  long whole(Column column) throws IOException;

  /** Of any other column, likewise. */
  byte[] bytes(Column column) throws IOException;

  /** The error for a column that holds what it cannot. */
  DamagedTable damaged(Column column);

  /** Lets its reader pass over the next rows, if they have nothing in this column. */
  default void skipThoseWithout(Column column) throws IOException {}

  default long whole(Column column, long ifEmpty) throws IOException {
    return has(column) ? whole(column) : ifEmpty;
  }

  default boolean flag(Column column) throws IOException {
    return whole(column, 0) != 0;
  }

  default @Nullable Instant timeOrNull(Column column) throws IOException {
    return has(column) ? Instant.ofEpochMilli(whole(column)) : null;
  }

  default String text(Column column) throws IOException {
    return new String(bytes(column), UTF_8);
  }

  default String textOrEmpty(Column column) throws IOException {
    return has(column) ? text(column) : "";
  }

  default @Nullable String textOrNull(Column column) throws IOException {
    return has(column) ? text(column) : null;
  }

  /** The constant that prints as the column's text. */
  default <E> E oneOf(Column column, List<E> constants) throws IOException {
    String text = text(column);
    for (E constant : constants) {
      if (constant.toString().equals(text)) {
        return constant;
      }
    }
    throw damaged(column);
  }

  /** What a decimal column holds: a {@code BigDecimal}, a {@code String} or null. */
  default @Nullable Object value(Column column) throws IOException {
    return Decimals.read(this, column);
  }

  /** The same of a column that holds no text. */
  default @Nullable BigDecimal number(Column column) throws IOException {
    Object value = value(column);
    if (value instanceof String) {
      throw damaged(column);
    }
    return (BigDecimal) value;
  }

  default void copy(List<Column> columns, RowOut out) throws IOException {
    for (Column column : columns) {
      if (!has(column)) {
        continue;
      }
      if (column.holdsBytes()) {
        out.bytes(column, bytes(column));
      } else {
        out.whole(column, whole(column));
      }
    }
  }
}
