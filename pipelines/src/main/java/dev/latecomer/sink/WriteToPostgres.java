package dev.latecomer.sink;

import com.fasterxml.jackson.databind.JsonNode;
import dev.latecomer.config.Destination;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.Json;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.jspecify.annotations.Nullable;

/** Keeps a table that always holds the current answer, or each audit record once. */
final class WriteToPostgres extends Sink {
  private static final long serialVersionUID = 1;

  private final PostgresTable table;

  WriteToPostgres(Destination.Postgres destination, Shape shape) {
    this.table = new PostgresTable(destination, shape);
  }

  /** Also creates the table, so it must be called before the pipeline runs. */
  @Override
  void check(PipelineOptions options) {
    try (Connection connection = table.connect()) {
      List<String> misfits = table.prepare(connection);
      if (!misfits.isEmpty()) {
        throw wrongShape(table.destination(), misfits);
      }
    } catch (SQLException e) {
      throw new UserError(table.destination() + " cannot be used: " + cause(e), e);
    }
  }

  @Override
  public PCollectionList<Refusal> expand(PCollection<String> rows) {
    rows.apply("Upsert", ParDo.of(new UpsertFn(table)));
    return PCollectionList.empty(rows.getPipeline());
  }

  /** A batch's own message quotes its statement and values. */
  private static String cause(SQLException e) {
    return String.valueOf(Objects.requireNonNullElse(e.getNextException(), e).getMessage())
        .lines()
        .findFirst()
        .orElse("");
  }

  static final class UpsertFn extends DoFn<String, Void> {
    private static final long serialVersionUID = 1;
    private static final int BATCH = 500;
    private static final int ATTEMPTS = 6;

    private final PostgresTable table;
    private transient List<JsonNode> batch;
    private transient @Nullable Connection connection;

    UpsertFn(PostgresTable table) {
      this.table = table;
    }

    @Setup
    public void setUp() {
      batch = new ArrayList<>();
    }

    @ProcessElement
    public void add(@Element String line) throws IOException, InterruptedException {
      batch.add(Json.MAPPER.readTree(line));
      if (batch.size() == BATCH) {
        flush();
      }
    }

    /** Waits a quarter of a second after a failure, and twice as long after each further one. */
    @FinishBundle
    public void flush() throws IOException, InterruptedException {
      for (int attempt = 1; !batch.isEmpty(); attempt++) {
        try {
          connection = connection == null ? table.connect() : connection;
          table.write(connection, batch);
          batch.clear();
        } catch (SQLException e) {
          disconnect();
          if (attempt == ATTEMPTS) {
            throw new IOException(
                table.destination()
                    + " failed "
                    + ATTEMPTS
                    + " times: "
                    + cause(e)
                    + " Once it is back, run the same command again");
          }
          Thread.sleep(125L << attempt);
        }
      }
    }

    @Teardown
    public void disconnect() {
      try {
        if (connection != null) {
          connection.close();
        }
      } catch (SQLException e) {
        // It is already broken, and the server rolls back what it had begun.
      }
      connection = null;
    }
  }
}
