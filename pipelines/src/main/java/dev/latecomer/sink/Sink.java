package dev.latecomer.sink;

import dev.latecomer.config.Destination;
import dev.latecomer.problem.UserError;
import java.util.List;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;

/**
 * Sends rows of JSON to one destination, at least once. Its output is the rows that were refused.
 */
abstract class Sink extends PTransform<PCollection<String>, PCollectionList<Refusal>> {
  private static final long serialVersionUID = 1;

  static Sink to(Destination destination, Shape shape) {
    if (destination instanceof Destination.BigQuery table) {
      return new WriteToBigQuery(table, shape);
    }
    return destination instanceof Destination.Kafka kafka
        ? new WriteToKafka(kafka.topic(), shape)
        : new WriteToPostgres((Destination.Postgres) destination, shape);
  }

  /** Throws {@link UserError} if the destination cannot be reached or has the wrong shape. */
  abstract void check(PipelineOptions options);

  static UserError wrongShape(Destination destination, List<String> misfits) {
    return new UserError(
        destination
            + " needs these columns: "
            + String.join(", ", misfits)
            + "; add them, or name a new table");
  }
}
