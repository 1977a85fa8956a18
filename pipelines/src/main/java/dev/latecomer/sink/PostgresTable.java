package dev.latecomer.sink;

import com.fasterxml.jackson.databind.JsonNode;
import dev.latecomer.config.Destination;
import dev.latecomer.config.Secrets;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.postgresql.Driver;

/**
 * The SQL for one table. Its names are of letters, digits and _, and every value is a parameter.
 */
record PostgresTable(Destination.Postgres destination, Shape shape) implements Serializable {

  Connection connect() throws SQLException {
    Properties properties = new Properties();
    properties.putAll(
        Map.of("connectTimeout", "8", "socketTimeout", "120", "ApplicationName", "latecomer"));
    destination.properties().forEach((name, value) -> properties.put(name, Secrets.resolve(value)));
    Connection connection = new Driver().connect(destination.url(), properties);
    if (connection == null) {
      throw new SQLException("its URL cannot be parsed");
    }
    connection.setAutoCommit(false);
    return connection;
  }

  /** Creates the table if need be, and returns what it lacks. */
  List<String> prepare(Connection connection) throws SQLException {
    Map<String, String> found = new HashMap<>();
    try (Statement sql = connection.createStatement()) {
      try (ResultSet exists = sql.executeQuery("SELECT to_regclass('" + name() + "') IS NULL")) {
        if (exists.next() && exists.getBoolean(1)) {
          sql.execute(
              "CREATE TABLE "
                  + name()
                  + " ("
                  + each(column -> quoted(column) + " " + typeName(column.type()))
                  + ", PRIMARY KEY ("
                  + primaryKey()
                  + "))");
        }
      }
      try (ResultSet none = sql.executeQuery("SELECT * FROM " + name() + " LIMIT 0")) {
        for (int i = 1; i <= none.getMetaData().getColumnCount(); i++) {
          found.put(none.getMetaData().getColumnName(i), none.getMetaData().getColumnTypeName(i));
        }
      }
      List<String> misfits = shape.misfits(found, PostgresTable::typeName);
      if (misfits.isEmpty()) {
        // Planning the upsert shows a missing key or permission.
        sql.execute("EXPLAIN " + upsert().replace("?", "NULL"));
      }
      connection.commit();
      return misfits;
    }
  }

  /**
   * Writes the rows in one transaction. Writing them again, or in another order, changes nothing.
   */
  void write(Connection connection, List<JsonNode> rows) throws SQLException {
    try (Statement lock = connection.createStatement();
        PreparedStatement upsert = connection.prepareStatement(upsert())) {
      // One writer at a time, so that a session and its parts cannot pass each other unseen.
      lock.execute("SELECT pg_advisory_xact_lock(hashtext('" + name() + "'))");
      for (JsonNode row : rows) {
        for (int i = 0; i < shape.columns().size(); i++) {
          Shape.Column column = shape.columns().get(i);
          String value = column.in(row);
          if (value != null && column.type() == Shape.Type.TIME) {
            upsert.setObject(i + 1, Instant.parse(value).atOffset(ZoneOffset.UTC));
          } else {
            upsert.setString(i + 1, value == null ? null : value.replace('\0', (char) 0xFFFD));
          }
        }
        upsert.addBatch();
      }
      upsert.executeBatch();
      connection.commit();
    }
  }

  private String upsert() {
    String given =
        "WITH given AS (SELECT "
            + each(column -> "?::" + typeName(column.type()) + " AS " + quoted(column))
            + ")";
    String removeParts =
        shape.hasSessions()
            ? ", parts AS (DELETE FROM "
                + name()
                + " t USING given g WHERE "
                + contains("g", "t")
                + ")"
            : "";
    String unlessPart =
        shape.hasSessions()
            ? " WHERE NOT EXISTS (SELECT FROM " + name() + " t WHERE " + contains("t", "g") + ")"
            : "";
    String isNewer =
        shape.isAudit()
            ? "excluded.resolution_outcome IS NOT NULL"
            : "excluded.revision > old.revision";
    return given
        + removeParts
        + " INSERT INTO "
        + name()
        + " AS old ("
        + each(PostgresTable::quoted)
        + ") SELECT * FROM given g"
        + unlessPart
        + " ON CONFLICT ("
        + primaryKey()
        + ") DO UPDATE SET "
        + each(column -> quoted(column) + " = excluded." + quoted(column))
        + " WHERE "
        + isNewer;
  }

  private static String contains(String outer, String inner) {
    return "O.\"keyId\" = I.\"keyId\" AND O.\"windowStart\" <= I.\"windowStart\" AND O.\"windowEnd\" >= I.\"windowEnd\" AND (O.\"windowStart\", O.\"windowEnd\") <> (I.\"windowStart\", I.\"windowEnd\")"
        .replace("O.", outer + ".")
        .replace("I.", inner + ".");
  }

  private String primaryKey() {
    return shape.isAudit() ? "id" : "\"keyId\", \"windowStart\", \"windowEnd\"";
  }

  private String name() {
    return '"' + destination.table().replace(".", "\".\"") + '"';
  }

  private String each(Function<Shape.Column, String> text) {
    return shape.columns().stream().map(text).collect(Collectors.joining(", "));
  }

  private static String quoted(Shape.Column column) {
    return '"' + column.name() + '"';
  }

  private static String typeName(Shape.Type type) {
    return switch (type) {
      case TEXT -> "text";
      case TIME -> "timestamptz";
      case INTEGER -> "int8";
      case DECIMAL -> "numeric";
      case BOOLEAN -> "bool";
    };
  }
}
