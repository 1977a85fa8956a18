package dev.latecomer.sink.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latecomer.config.Secrets;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.sink.Destination;
import dev.latecomer.sink.Owner;
import dev.latecomer.sink.Refusal;
import dev.latecomer.sink.Shape;
import dev.latecomer.sink.SinkUrl;
import dev.latecomer.sink.SinkWriter;
import dev.latecomer.sink.WriteFn;
import dev.latecomer.store.Visitor;
import java.io.IOException;
import java.io.Serializable;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.postgresql.Driver;
import org.postgresql.PGConnection;

/**
 * A table that always holds the current answer, or each audit record once. Its names are of
 * letters, digits and _.
 *
 * <p>Its owner is a line of its comment. Another line has the table's file, which a truncation
 * changes. So that is noticed even after more rows have come.
 *
 * <p>If the job's role may not comment on the table, each command compares the table with the
 * folder instead. If it may not add columns, the job goes on without them, and warns with the
 * statement to run.
 */
record PostgresTable(SinkUrl url, String table, Shape shape) implements Destination, Serializable {
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{[^}]*}");
  private static final String BAD_URL =
      "its URL cannot be parsed; write jdbc:postgresql://host:port/database?name=value, with %25"
          + " for a % in a value";
  private static final String NOT_ALLOWED = "42501";
  private static final String NO_SUCH_TABLE = "42P01";
  private static final String FILE = "Latecomer file: ";
  private static final int ROWS_AT_ONCE = 1000;

  private interface Work<T> {
    T doWith(Statement sql) throws SQLException, IOException;
  }

  @Override
  public String name() {
    return "table " + table + " of " + url;
  }

  /** With a socket factory, as for Cloud SQL, the driver does not use the host. */
  @Override
  public Optional<String> address() {
    return url.parameters().containsKey("socketFactory") ? Optional.empty() : Optional.of(name());
  }

  @Override
  public void check() {
    try {
      inTransaction(this::prepare);
    } catch (IOException e) {
      throw unusable(Words.cause(e), e);
    }
  }

  private boolean prepare(Statement sql) throws SQLException {
    if (ask(sql, inCatalog()).isEmpty()) {
      String columns = each(column -> quoted(column) + " " + typeName(column.type()));
      sql.execute(
          "CREATE TABLE %s (%s, PRIMARY KEY (%s))".formatted(quotedName(), columns, primaryKey()));
    }
    shape.require(name(), typesIn(sql), PostgresTable::typeName);
    // Planning the upsert shows a missing key or permission.
    sql.execute("EXPLAIN " + fitted(sql).upsert().replace("?", "NULL"));
    // A column that needs a value and would get none would refuse every row.
    String unfilled =
        ask(
            sql,
            """
            string_agg(attname, ', ' ORDER BY attnum) FROM pg_attribute
            WHERE attrelid = %s AND attnum > 0 AND attnotnull AND NOT atthasdef
            AND attidentity = '' AND attname NOT IN (%s)
            """
                .formatted(inCatalog(), each(column -> "'" + column.name() + "'")));
    if (!unfilled.isEmpty()) {
      throw new UserError(
          ("%s requires columns that rows do not have: %s; give them defaults, or name a"
                  + " new table")
              .formatted(name(), Words.harmless(unfilled)));
    }
    return true;
  }

  private Map<String, String> typesIn(Statement sql) throws SQLException {
    Map<String, String> found = new HashMap<>();
    ResultSetMetaData columns =
        sql.executeQuery("SELECT * FROM " + quotedName() + " LIMIT 0").getMetaData();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      found.put(columns.getColumnName(i), columns.getColumnTypeName(i));
    }
    return found;
  }

  /** The same, less any columns that could not be added to it. */
  PostgresTable fitted(Statement sql) throws SQLException {
    return new PostgresTable(url, table, shape.fittedTo(typesIn(sql).keySet()));
  }

  @Override
  public Optional<String> addStamps() {
    try {
      List<Shape.Column> missing =
          inTransaction(sql -> shape.stampsMissingFrom(typesIn(sql).keySet()));
      String alter =
          missing.stream()
              .map(column -> "ADD IF NOT EXISTS " + quoted(column) + " " + typeName(column.type()))
              .collect(Collectors.joining(", ", "ALTER TABLE " + quotedName() + " ", ""));
      return missing.isEmpty() || unless(NOT_ALLOWED, sql -> sql.execute(alter))
          ? Optional.empty()
          : Optional.of(
              name()
                  + " goes on without some columns, which the job's role may not add; as its owner,"
                  + " run: "
                  + alter);
    } catch (IOException e) {
      throw unusable(Words.cause(e), e);
    }
  }

  @Override
  public Holding look() throws IOException {
    return inTransaction(
        sql -> {
          String comment = comment(sql);
          Optional<Owner> owner = Owner.in(comment);
          boolean isEmpty = isEmpty(sql);
          return comment.lines().anyMatch(fileLine(sql)::equals)
              ? new Holding(owner, isEmpty)
              : new Holding(
                  Optional.empty(), isEmpty ? List.of() : owner.stream().toList(), isEmpty);
        });
  }

  /** Only a table's own role may comment on it. A job's table keeps no row that is taken back. */
  @Override
  public void mark(Owner owner) throws IOException {
    if (!shape.isAudit()) {
      inTransaction(sql -> sql.execute("DELETE FROM " + quotedName() + " WHERE count = 0"));
    }
    unless(
        NOT_ALLOWED,
        sql -> {
          String others = comment(sql).replaceAll("(?m)^" + FILE + ".*\\n?", "");
          PGConnection driver = sql.getConnection().unwrap(PGConnection.class);
          String comment = driver.escapeLiteral(owner.addedTo(others) + "\n" + fileLine(sql));
          return sql.execute("COMMENT ON TABLE " + quotedName() + " IS '" + comment + "'");
        });
  }

  /** A truncation would wait for every reader, and then keep them all waiting. */
  @Override
  public void clear(Owner next) throws IOException {
    inTransaction(sql -> isEmpty(sql) || sql.execute("DELETE FROM " + quotedName()));
  }

  @Override
  public boolean read(Visitor<Map<String, String>> rows) throws IOException {
    unless(
        NO_SUCH_TABLE,
        sql -> {
          PostgresTable held = fitted(sql);
          sql.setFetchSize(ROWS_AT_ONCE);
          ResultSet found =
              sql.executeQuery(
                  "SELECT " + held.each(PostgresTable::quoted) + " FROM " + quotedName());
          while (found.next()) {
            rows.visit(held.valuesOf(found));
          }
          return true;
        });
    return true;
  }

  private Map<String, String> valuesOf(ResultSet row) throws SQLException {
    Map<String, String> values = new HashMap<>();
    int index = 0;
    for (Shape.Column column : shape.columns()) {
      Object value = row.getObject(++index);
      if (value != null) {
        Object plain =
            column.type() == Shape.Type.TIME
                ? row.getObject(index, OffsetDateTime.class).toInstant()
                : value;
        values.put(column.name(), plain.toString());
      }
    }
    return values;
  }

  @Override
  public SinkWriter writer(Optional<Sender> job) {
    return new PostgresWriter(this, job.filter(any -> !shape.isAudit()).map(Sender::takenBack));
  }

  @Override
  public PCollectionList<Refusal> expand(PCollection<String> rows) {
    return WriteFn.applyTo(rows, "Upsert", this);
  }

  /** Secrets go to the driver apart from the URL, which it quotes in messages and logs. */
  Connection connect() throws SQLException {
    Properties properties = new Properties();
    properties.putAll(
        Map.of("connectTimeout", "8", "socketTimeout", "120", "ApplicationName", "latecomer"));
    StringJoiner plain = new StringJoiner("&", url.place() + "?", "").setEmptyValue(url.place());
    for (Map.Entry<String, String> given : url.parameters().entrySet()) {
      if (given.getValue().contains("${")) {
        properties.put(given.getKey(), filledIn(given.getValue()));
      } else if (!given.getKey().matches("table|")) {
        plain.add(given.getKey() + "=" + given.getValue());
      }
    }
    Driver driver = new Driver();
    if (!driver.acceptsURL(plain.toString())) {
      throw new SQLException(BAD_URL);
    }
    Connection connection = requireNonNull(driver.connect(plain.toString(), properties));
    connection.setAutoCommit(false);
    return connection;
  }

  /** The text around a reference is URL-decoded, and the secret is taken as it is. */
  private static String filledIn(String value) throws SQLException {
    String encoded =
        REFERENCE
            .matcher(value)
            .replaceAll(one -> URLEncoder.encode(Secrets.resolve(one.group()), UTF_8));
    try {
      return URLDecoder.decode(encoded, UTF_8);
    } catch (IllegalArgumentException mayQuoteTheSecret) {
      throw new SQLException(BAD_URL);
    }
  }

  /** Closing the statement closes the results that the work has opened. */
  private <T> T inTransaction(Work<T> work) throws IOException {
    try (Connection connection = connect();
        Statement sql = connection.createStatement()) {
      T result = work.doWith(sql);
      connection.commit();
      return result;
    } catch (SQLException e) {
      throw unusable(cause(e), e);
    }
  }

  /** The same, for work that may fail with this SQLSTATE. Returns whether it was done. */
  private boolean unless(String expected, Work<?> work) throws IOException {
    try {
      inTransaction(work);
      return true;
    } catch (UserError e) {
      if (!(e.getCause() instanceof SQLException cause && expected.equals(cause.getSQLState()))) {
        throw e;
      }
      return false;
    }
  }

  /** A batch's own message quotes its statement and values. */
  static String cause(SQLException e) {
    return Words.firstLine(Objects.requireNonNullElse(e.getNextException(), e).getMessage());
  }

  private String comment(Statement sql) throws SQLException {
    return ask(sql, "obj_description(" + inCatalog() + ", 'pg_class')");
  }

  private String fileLine(Statement sql) throws SQLException {
    return FILE + ask(sql, "pg_relation_filenode(" + inCatalog() + ")");
  }

  private boolean isEmpty(Statement sql) throws SQLException {
    return ask(sql, "1 FROM " + quotedName() + " LIMIT 1").isEmpty();
  }

  /** Empty for no row, and for null. */
  private static String ask(Statement sql, String value) throws SQLException {
    ResultSet found = sql.executeQuery("SELECT " + value);
    return Objects.requireNonNullElse(found.next() ? found.getString(1) : null, "");
  }

  /** Every value is a parameter. */
  String upsert() {
    String isNewer =
        shape.isAudit()
            ? "excluded.resolution_outcome IS NOT NULL"
            : "excluded.revision > old.revision";
    String isSame =
        shape.isAudit() ? "old.resolution_outcome IS NULL" : "excluded.revision = old.revision";
    return "INSERT INTO %s AS old (%s) VALUES (%s) ON CONFLICT (%s) DO UPDATE SET %s WHERE %s"
        .formatted(
            quotedName(),
            each(PostgresTable::quoted),
            each(column -> "?::" + typeName(column.type())),
            primaryKey(),
            each(column -> quoted(column) + " = excluded." + quoted(column)),
            shape.names().contains(Shape.COMMIT)
                ? isNewer + " OR (old.commit IS NULL AND " + isSame + ")"
                : isNewer);
  }

  List<String> keyNames() {
    return shape.isAudit() ? List.of("id") : List.of("keyId", "windowStart", "windowEnd");
  }

  String primaryKey() {
    return '"' + String.join("\", \"", keyNames()) + '"';
  }

  String quotedName() {
    return '"' + table.replace(".", "\".\"") + '"';
  }

  private String inCatalog() {
    return "to_regclass('" + quotedName() + "')";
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
      case DATE -> "date";
      case INTEGER -> "int8";
      case DECIMAL -> "numeric";
      case BOOLEAN -> "bool";
    };
  }
}
