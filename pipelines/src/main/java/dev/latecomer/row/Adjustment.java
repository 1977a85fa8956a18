package dev.latecomer.row;

import static java.util.Objects.requireNonNullElse;

import dev.latecomer.config.Columns;
import dev.latecomer.measure.Measure;
import dev.latecomer.table.Column;
import dev.latecomer.table.Mapping;
import dev.latecomer.table.Row;
import dev.latecomer.table.RowOut;
import dev.latecomer.table.Schema;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far one cause moved a signed row between two closes, or since the last.
 *
 * @param after the name of the close that came before it. With the row and the cause, that is what
 *     it is known by
 * @param postedIn the name of the close that took it in
 */
public record Adjustment(
    Cell cell, Cause cause, String after, Difference difference, @Nullable String postedIn) {

  private static final List<Cause> CAUSES = List.of(Cause.values());

  public Adjustment postIn(String close) {
    return new Adjustment(cell, cause, after, difference, close);
  }

  /** As a part of a row that it is rolled up into. */
  public Adjustment of(Cell other) {
    return new Adjustment(other, cause, after, difference, postedIn);
  }

  public Adjustment plus(Adjustment other) {
    return new Adjustment(cell, cause, after, difference.plus(other.difference), postedIn);
  }

  public static Mapping<Adjustment> mapping(Columns columns) {
    Schema schema = new Schema();
    CellColumns cell = new CellColumns(schema, columns);
    Column cause = schema.add(Column.Type.TEXT, "cause");
    Column after = schema.add(Column.Type.TEXT, "after");
    Column postedIn = schema.add(Column.Type.TEXT, "postedIn");
    Column count = schema.add(Column.Type.WHOLE, List.of("difference"), "count");
    List<Column> sums =
        schema.addGroup(
            Column.Type.DECIMAL,
            List.of(),
            "difference",
            columns.sums().stream().map(Measure::column).toList());
    return new Mapping<>() {
      @Override
      public Schema schema() {
        return schema;
      }

      @Override
      public void write(Adjustment one, RowOut out) {
        cell.write(one.cell.source(), one.cell.key(), one.cell.start(), one.cell.end(), out);
        out.text(cause, one.cause.toString());
        out.text(after, one.after);
        out.text(postedIn, one.postedIn);
        out.whole(count, one.difference.count());
        for (int i = 0; i < sums.size(); i++) {
          out.value(sums.get(i), one.difference.sums().get(i));
        }
      }

      @Override
      public Adjustment read(Row row) throws IOException {
        List<BigDecimal> amounts = new ArrayList<>();
        for (Column sum : sums) {
          amounts.add(requireNonNullElse(row.number(sum), BigDecimal.ZERO));
        }
        return new Adjustment(
            new Cell(cell.source(row), cell.key(row), cell.start(row), cell.end(row)),
            row.oneOf(cause, CAUSES),
            row.text(after),
            new Difference(row.whole(count), amounts),
            row.textOrNull(postedIn));
      }
    };
  }
}
