package dev.latecomer.harness;

import java.io.IOException;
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
import java.util.Properties;

/** DuckDB, which writes and reads Parquet for tests. */
public final class Duck {
  private Duck() {}

  /** Each row's values with spaces between, and "-" for null. */
  public static List<String> sql(String statement) throws SQLException {
    Properties offline = new Properties();
    offline.setProperty("autoinstall_known_extensions", "false");
    List<String> rows = new ArrayList<>();
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:", offline);
        Statement sql = duck.createStatement()) {
      for (ResultSet found = sql.execute(statement) ? sql.getResultSet() : null;
          found != null && found.next(); ) {
        List<String> values = new ArrayList<>();
        for (int column = 1; column <= found.getMetaData().getColumnCount(); column++) {
          values.add(Objects.requireNonNullElse(found.getString(column), "-"));
        }
        rows.add(String.join(" ", values));
      }
    }
    return rows;
  }

  /** The options are those of COPY, each after a comma. */
  public static Path parquet(Path file, String query, String options)
      throws SQLException, IOException {
    Files.createDirectories(file.getParent());
    sql("COPY (" + query + ") TO '" + file + "' (FORMAT parquet" + options + ")");
    return file;
  }
}
