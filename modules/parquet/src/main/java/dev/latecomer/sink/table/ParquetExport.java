package dev.latecomer.sink.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.auto.service.AutoService;
import dev.latecomer.plugin.Plugin;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Json;
import dev.latecomer.sink.FileExport;
import dev.latecomer.sink.Shape;
import dev.latecomer.sink.Unfit;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;

/** Exports to Parquet. Its decimals have as many places as the finest number among the rows. */
@AutoService(Plugin.class)
public final class ParquetExport implements FileExport {
  @Override
  public String suffix() {
    return ".parquet";
  }

  @Override
  public void write(Shape shape, Source rows, OutputStream file) throws IOException {
    List<Shape.Column> decimals =
        shape.columns().stream().filter(column -> column.type() == Shape.Type.DECIMAL).toList();
    int[] scale = {0};
    if (!decimals.isEmpty()) {
      rows.forEach(
          line -> {
            JsonNode row = Json.MAPPER.readTree(line);
            for (Shape.Column column : decimals) {
              String text = column.in(row);
              scale[0] = Math.max(scale[0], text == null ? 0 : new BigDecimal(text).scale());
            }
          });
    }
    TableRows table = new TableRows(shape, Math.min(scale[0], TableRows.PRECISION));
    try (RowWriter writer = new RowWriter(table, Map.of(), file)) {
      rows.forEach(
          line -> {
            try {
              writer.write(table.valuesOf(Json.MAPPER.readTree(line)));
            } catch (Unfit e) {
              throw new UserError(
                  "Parquet cannot hold the row "
                      + Words.quote(new String(line, UTF_8))
                      + ": "
                      + e.getMessage()
                      + "; export to .csv or .jsonl",
                  e);
            }
          });
    }
  }
}
