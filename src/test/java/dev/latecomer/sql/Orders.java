package dev.latecomer.sql;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;

/**
 * A random log, as a file and as the table {@code log} in DuckDB. Some records are retries, and
 * many are out of order.
 */
final class Orders implements AutoCloseable {
  static final long START = 1_711_670_400_000L;
  static final long HOUR = 3_600_000;

  final Path file;
  private final Connection database = DriverManager.getConnection("jdbc:duckdb:");

  Orders(Random random, Path file) throws IOException, SQLException {
    RandomSql any = new RandomSql(random);
    StringBuilder csv = new StringBuilder("ms,id,a,b,s,t\n");
    for (int id = 0; id < 80; id++) {
      String line =
          String.join(
              ",",
              "" + (START + (id + 30 - random.nextInt(1 + random.nextInt(30))) / 2 * 2 * HOUR),
              "" + id,
              random.nextInt(8) == 0
                  ? ""
                  : BigDecimal.valueOf(random.nextInt(2000) - 500, 2).toString(),
              random.nextInt(8) == 0 ? "" : "" + (random.nextInt(9) - 2),
              any.pick("ab", "a-b", "b", "Ab-\u00e5", ""),
              any.pick("ab", "\" ba \"", "b-b-a", "B", ""));
      csv.append((line + "\n").repeat(random.nextInt(10) == 0 ? 2 : 1));
    }
    this.file = Files.writeString(file, csv);
    try (Statement sql = database.createStatement()) {
      sql.execute("SET autoinstall_known_extensions = false");
      sql.execute(
          "CREATE TABLE log AS SELECT * FROM read_csv('"
              + file
              + "', header = true, columns = {ms: BIGINT, id: INTEGER, a: 'DECIMAL(20,2)', b:"
              + " 'DECIMAL(20,0)', s: VARCHAR, t: VARCHAR})");
    }
  }

  /** Each value as text, with numbers in their shortest form and null as "-". */
  List<List<String>> query(String select) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    try (Statement sql = database.createStatement();
        ResultSet found = sql.executeQuery(RandomSql.forDuckDb(select))) {
      while (found.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= found.getMetaData().getColumnCount(); i++) {
          row.add(shown(found.getObject(i)));
        }
        rows.add(row);
      }
    }
    return rows;
  }

  static String shown(Object value) {
    return value instanceof Number
        ? new BigDecimal(value.toString()).stripTrailingZeros().toPlainString()
        : Objects.toString(value, "-");
  }

  @Override
  public void close() throws SQLException {
    database.close();
  }
}
