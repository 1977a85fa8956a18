package dev.latecomer.sink.table;

import com.fasterxml.jackson.databind.JsonNode;
import dev.latecomer.format.file.InputFile;
import dev.latecomer.format.parquet.ParquetFile;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.sink.Shape;
import dev.latecomer.sink.Unfit;
import dev.latecomer.store.Visitor;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows as typed values, in the order of its columns.
 *
 * @param scale the places of its decimals
 */
public record TableRows(Shape shape, int scale) implements Serializable {
  public static final int PRECISION = 38;

  /** That of a lake table, which leaves 20 digits before the point. */
  public static final int SCALE = 18;

  /** The column that a table is partitioned and sorted by. */
  public String timeColumn() {
    return shape.isAudit() ? "eventTime" : "windowStart";
  }

  /**
   * Refuses a table whose columns, given with their types, are not just these. Rewriting a file
   * would empty any other.
   */
  public void require(
      String table, Map<String, String> found, Function<Shape.Type, String> typeName) {
    shape.require(table, found, typeName);
    Set<String> others = new TreeSet<>(found.keySet());
    shape.names().forEach(others::remove);
    if (!others.isEmpty()) {
      throw new UserError(
          "%s has columns that these rows do not: %s; name a new table"
              .formatted(table, Words.harmless(Words.some(others))));
    }
  }

  /** Visits a file's rows, in which all but the named columns are left null. */
  void read(String path, long size, List<String> wanted, Visitor<@Nullable Object[]> rows)
      throws IOException {
    ParquetFile file = new ParquetFile(new InputFile(TableFiles.plain(path), path, size));
    List<String> columns = new ArrayList<>(wanted);
    shape.stampsMissingFrom(file.columnNames()).forEach(missing -> columns.remove(missing.name()));
    int[] places = columns.stream().mapToInt(shape.names()::indexOf).toArray();
    try {
      file.readRows(
          columns,
          stored -> {
            try {
              rows.visit(rowOf(stored, places));
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /** Trino stores a Delta table's instants in UTC, and does not say so in the file. */
  private @Nullable Object[] rowOf(@Nullable Object[] stored, int[] places) {
    @Nullable Object[] row = new Object[shape.columns().size()];
    for (int i = 0; i < places.length; i++) {
      row[places[i]] =
          stored[i] instanceof LocalDateTime time ? time.toInstant(ZoneOffset.UTC) : stored[i];
    }
    return row;
  }

  /** The values that are not null, by the names of their columns. */
  Map<String, String> textsOf(@Nullable Object[] row) {
    Map<String, String> texts = new HashMap<>();
    for (int i = 0; i < row.length; i++) {
      if (row[i] != null) {
        texts.put(shape.columns().get(i).name(), String.valueOf(row[i]));
      }
    }
    return texts;
  }

  @Nullable Object[] valuesOf(JsonNode row) throws Unfit {
    @Nullable Object[] values = new Object[shape.columns().size()];
    for (int i = 0; i < values.length; i++) {
      Shape.Column column = shape.columns().get(i);
      String text = column.in(row);
      try {
        values[i] = text == null ? null : valueOf(column, text);
      } catch (NumberFormatException e) {
        throw new Unfit(column.name() + " is not a number");
      }
    }
    return values;
  }

  private static LocalDate dateOf(String column, String text) throws Unfit {
    return LocalDate.ofInstant(Shape.time(column, text + "T00:00:00Z"), ZoneOffset.UTC);
  }

  private Object valueOf(Shape.Column column, String text) throws Unfit {
    return switch (column.type()) {
      case TEXT -> text;
      case INTEGER -> Long.valueOf(text);
      case BOOLEAN -> Boolean.valueOf(text);
      case TIME -> Shape.time(column.name(), text);
      case DATE -> dateOf(column.name(), text);
      case DECIMAL -> {
        BigDecimal number = new BigDecimal(text).stripTrailingZeros();
        if (number.scale() > scale || number.precision() - number.scale() > PRECISION - scale) {
          throw new Unfit(
              column.name() + " does not fit decimal(" + PRECISION + ", " + scale + ")");
        }
        yield number.setScale(scale, RoundingMode.UNNECESSARY);
      }
    };
  }
}
