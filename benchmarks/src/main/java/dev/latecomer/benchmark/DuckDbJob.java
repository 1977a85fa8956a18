package dev.latecomer.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** The limit: one GROUP BY over the file, on all cores, with no watermark and no audit. */
public final class DuckDbJob {
  private DuckDbJob() {}

  /** Takes the input file and the output folder. */
  public static void main(String[] args) throws IOException, SQLException {
    Path output = Files.createDirectories(Path.of(args[1])).resolve("results.csv");
    try (Connection database = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = database.createStatement()) {
      sql.execute(
          "COPY (SELECT shop, time // 60000 * 60000 AS start, count(*), sum(amount) FROM read_csv("
              + quoted(args[0])
              + ", header = true, columns = {time: BIGINT, shop: VARCHAR, amount: 'DECIMAL(18,2)'})"
              + " GROUP BY ALL) TO "
              + quoted(output.toString()));
    }
  }

  private static String quoted(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
