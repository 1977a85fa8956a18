package dev.latecomer.sink.postgres;

import com.google.common.collect.Maps;
import dev.failsafe.RetryPolicy;
import dev.latecomer.problem.Patience;
import dev.latecomer.problem.Words;
import dev.latecomer.sink.Shape;
import dev.latecomer.sink.SinkRow;
import dev.latecomer.sink.SinkWriter;
import dev.latecomer.sink.TakenBackRows;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * Writes each batch in one transaction. Writing rows again, or in another order, changes nothing.
 *
 * <p>A limit of the server itself, such as its stop before a wraparound, is an outage and not a
 * refused row. A stream and a reconcile take turns at a table of results, through an advisory lock.
 */
final class PostgresWriter implements SinkWriter {
  private static final int ATTEMPTS = 6;
  private static final RetryPolicy<Object> WHILE_DOWN =
      RetryPolicy.builder()
          .handle(SQLException.class)
          .withBackoff(Duration.ofMillis(250), Duration.ofSeconds(4))
          .withMaxAttempts(ATTEMPTS)
          .build();

  /** The SQLSTATEs of a bad value and of a broken constraint. */
  private static final String REFUSALS = "(22|23)...";

  /**
   * The server's routines that find a row or an index entry too large. Their SQLSTATE is also that
   * of the server's own limits, and their messages are translated.
   */
  private static final String SIZE_CHECKS =
      "_bt_check_third_page|index_form_tuple.*|RelationGetBufferForTuple";

  /** Before this time, which is in 4713 BC, the driver would write -infinity without a word. */
  private static final Instant EARLIEST = Instant.parse("-4712-01-01T00:00:00Z");

  private PostgresTable table;
  private final Optional<TakenBackRows> log;
  private @Nullable Connection connection;

  /** With a job's log, results that are taken back are deleted. */
  PostgresWriter(PostgresTable table, Optional<TakenBackRows> log) {
    this.table = table;
    this.log = log;
  }

  @Override
  public void write(List<SinkRow> rows) throws IOException {
    try {
      Patience.retry(WHILE_DOWN, () -> attempt(rows)).forEach(SinkRow::refuse);
    } catch (IOException e) {
      throw e.getCause() instanceof SQLException last
          ? new IOException(
              "%s failed %s times: %s Once it is back, run the same command again"
                  .formatted(table.name(), ATTEMPTS, PostgresTable.cause(last)))
          : e;
    }
  }

  /** Returns why some were refused. */
  private Map<SinkRow, String> attempt(List<SinkRow> rows) throws SQLException, IOException {
    try {
      if (connection == null) {
        connection = table.connect();
        try (Statement sql = connection.createStatement()) {
          table = table.fitted(sql);
        }
        connection.commit();
      }
      Map<SinkRow, String> refused = new LinkedHashMap<>();
      writeByHalves(connection, rows, refused);
      return refused;
    } catch (SQLException | IOException e) {
      close();
      throw e;
    }
  }

  /** One bad row fails its whole transaction, so the rows are halved until it is alone. */
  private void writeByHalves(Connection open, List<SinkRow> rows, Map<SinkRow, String> refused)
      throws SQLException, IOException {
    try {
      upsert(open, log.isPresent() ? deleteTakenBack(open, rows, log.get()) : inKeyOrder(rows));
      open.commit();
    } catch (SQLException e) {
      if (!isOfARow(e)) {
        throw e;
      }
      open.rollback();
      if (rows.size() == 1) {
        refused.put(rows.get(0), PostgresTable.cause(e));
      } else {
        writeByHalves(open, rows.subList(0, rows.size() / 2), refused);
        writeByHalves(open, rows.subList(rows.size() / 2, rows.size()), refused);
      }
    }
  }

  /** Whether the fault is in a row, so that trying again cannot help. */
  private static boolean isOfARow(SQLException e) {
    ServerErrorMessage said =
        Objects.requireNonNullElse(e.getNextException(), e) instanceof PSQLException own
            ? own.getServerErrorMessage()
            : null;
    return String.valueOf(e.getSQLState()).matches(REFUSALS)
        || (said != null && String.valueOf(said.getRoutine()).matches(SIZE_CHECKS));
  }

  /** Every writer takes its rows in the same order, so that no two wait for each other. */
  private List<SinkRow> inKeyOrder(List<SinkRow> rows) {
    List<Shape.Column> key = columns(table.keyNames().stream());
    Map<SinkRow, String> keys =
        Maps.toMap(
            rows, row -> key.stream().map(column -> column.in(row.json)).toList().toString());
    return rows.stream().sorted(Comparator.comparing(keys::get)).toList();
  }

  /**
   * Returns the rows that stand. Writers take turns, so the one that deletes a row comes after any
   * that found it still standing in the log.
   */
  private List<SinkRow> deleteTakenBack(
      Connection open, List<SinkRow> rows, TakenBackRows takenBack)
      throws SQLException, IOException {
    try (Statement sql = open.createStatement()) {
      sql.execute(
          ("SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SELECT"
                  + " pg_advisory_xact_lock(hashtext('latecomer'), '%s'::regclass::oid::int4)")
              .formatted(table.quotedName()));
    }
    List<SinkRow> due = takenBack.leaveOutOf(rows);
    boolean isDerived = table.shape().isDerived();
    execute(
        open,
        "DELETE FROM %s WHERE (%s) = (?, ?::timestamptz, ?::timestamptz) AND %s"
            .formatted(
                table.quotedName(),
                table.primaryKey(),
                isDerived ? "revision <= ?::int8" : "(final, revision) <= (?::bool, ?::int8)"),
        columns(
            Stream.concat(
                table.keyNames().stream(),
                isDerived ? Stream.of("revision") : Stream.of("final", "revision"))),
        due.stream().filter(SinkRow::isWithdrawn).toList());
    return due.stream().filter(row -> !row.isWithdrawn()).toList();
  }

  private void upsert(Connection open, List<SinkRow> rows) throws SQLException {
    execute(open, table.upsert(), table.shape().columns(), rows);
  }

  private List<Shape.Column> columns(Stream<String> names) {
    return names.map(table.shape().names()::indexOf).map(table.shape().columns()::get).toList();
  }

  private static void execute(
      Connection open, String sql, List<Shape.Column> columns, List<SinkRow> rows)
      throws SQLException {
    try (PreparedStatement statement = open.prepareStatement(sql)) {
      for (SinkRow row : rows) {
        for (int i = 0; i < columns.size(); i++) {
          Shape.Column column = columns.get(i);
          String value = column.in(row.json);
          if (value != null && column.type() == Shape.Type.TIME) {
            statement.setObject(i + 1, time(column.name(), value));
          } else {
            statement.setString(i + 1, value == null ? null : value.replace('\0', (char) 0xFFFD));
          }
        }
        statement.addBatch();
      }
      statement.executeBatch();
    }
  }

  private static OffsetDateTime time(String column, String value) throws SQLException {
    Optional<Instant> time =
        Shape.timeWithin(value, EARLIEST, Instant.ofEpochMilli(Long.MAX_VALUE));
    if (time.isEmpty()) {
      throw new SQLException(
          column + " is not a time that PostgreSQL can hold: " + Words.quote(value), "22008");
    }
    return time.get().atOffset(ZoneOffset.UTC);
  }

  @Override
  public void close() {
    try (Connection open = connection) {
      connection = null;
    } catch (SQLException e) {
      // It is already broken, and the server rolls back what it had begun.
    }
  }
}
