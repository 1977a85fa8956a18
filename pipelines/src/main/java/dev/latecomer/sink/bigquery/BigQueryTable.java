package dev.latecomer.sink.bigquery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.api.services.bigquery.model.Clustering;
import com.google.api.services.bigquery.model.Job;
import com.google.api.services.bigquery.model.JobConfigurationQuery;
import com.google.api.services.bigquery.model.JobReference;
import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.api.services.bigquery.model.TableReference;
import com.google.api.services.bigquery.model.TableRow;
import com.google.api.services.bigquery.model.TableSchema;
import com.google.api.services.bigquery.model.TimePartitioning;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Json;
import dev.latecomer.sink.ConvertFn;
import dev.latecomer.sink.Destination;
import dev.latecomer.sink.Owner;
import dev.latecomer.sink.Refusal;
import dev.latecomer.sink.Shape;
import dev.latecomer.sink.SinkWriter;
import dev.latecomer.store.Visitor;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.beam.sdk.io.gcp.bigquery.BigQueryIO;
import org.apache.beam.sdk.io.gcp.bigquery.BigQueryOptions;
import org.apache.beam.sdk.io.gcp.bigquery.BigQueryServices;
import org.apache.beam.sdk.io.gcp.bigquery.BigQueryStorageApiInsertError;
import org.apache.beam.sdk.io.gcp.bigquery.TableRowJsonCoder;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * A table to which every row is appended, so that a view picks the current answer. Its owner is a
 * line of its description. Its rows are not read, because a query is billed.
 *
 * <p>It is partitioned by month of ingestion, because a partition by event time would refuse
 * far-off dates.
 */
record BigQueryTable(
    String project, String dataset, String table, Shape shape, @Nullable PipelineOptions options)
    implements Destination {
  private static final String USE = "that the job may read and update the table, and run queries";

  private interface Work<T> {
    T doWith(BigQueryServices.DatasetService datasets) throws Exception;
  }

  @Override
  public String name() {
    return "bigquery://" + String.join(".", project, dataset, table);
  }

  @Override
  public Destination with(PipelineOptions given) {
    return new BigQueryTable(project, dataset, table, shape, given);
  }

  @Override
  public void check() {
    Table found = call("the credentials, and that the dataset exists", this::findOrCreate);
    Map<String, String> types = new HashMap<>();
    for (TableFieldSchema field :
        found.getSchema() == null ? List.<TableFieldSchema>of() : found.getSchema().getFields()) {
      types.put(
          field.getName(),
          field.getType().replace("INT64", "INTEGER").replaceFirst("^BOOL$", "BOOLEAN"));
    }
    shape.require(name(), types, BigQueryTable::typeName);
  }

  @Override
  public Optional<String> addStamps() {
    return call(
        USE,
        datasets -> {
          Table found = find(datasets);
          String added =
              shape
                  .stampsMissingFrom(
                      found.getSchema().getFields().stream()
                          .map(TableFieldSchema::getName)
                          .toList())
                  .stream()
                  .map(
                      one ->
                          "ADD COLUMN IF NOT EXISTS `" + one.name() + "` " + typeName(one.type()))
                  .collect(Collectors.joining(", "));
          if (!added.isEmpty()) {
            query(
                found,
                "ALTER TABLE " + quotedName() + " " + added,
                "its new columns were not added");
          }
          return Optional.empty();
        });
  }

  private Table findOrCreate(BigQueryServices.DatasetService datasets) throws Exception {
    datasets.getDataset(project, dataset);
    Table found = datasets.getTable(reference());
    if (found == null) {
      found = new Table().setTableReference(reference()).setSchema(schema());
      datasets.createTable(found.setTimePartitioning(partitioning()).setClustering(clustering()));
    }
    return found;
  }

  @Override
  public Holding look() {
    return call(
        USE,
        datasets -> {
          Table found = find(datasets);
          return new Holding(Owner.in(found.getDescription()), isEmpty(datasets, found));
        });
  }

  @Override
  public void mark(Owner owner) {
    call(
        USE,
        datasets ->
            datasets.patchTableDescription(
                reference(), owner.addedTo(find(datasets).getDescription())));
  }

  /**
   * The table stays, with its grants. One that is made again may drop appended rows for a while.
   */
  @Override
  public void clear(Owner next) {
    call(
        USE,
        datasets -> {
          Table found = find(datasets);
          Instant run = Owner.in(found.getDescription()).orElse(next).createdAt();
          if (!run.equals(next.createdAt()) || !isEmpty(datasets, found)) {
            query(
                found,
                "DELETE FROM " + quotedName() + " WHERE TRUE",
                "its earlier rows were not deleted");
          }
          return found;
        });
  }

  @Override
  public boolean read(Visitor<Map<String, String>> rows) {
    return false;
  }

  @Override
  public SinkWriter writer(Optional<Sender> job) {
    return new TableAppender(this);
  }

  @Override
  public PCollectionList<Refusal> expand(PCollection<String> rows) {
    String name = name();
    ConvertFn.Converted<TableRow> converted =
        new ConvertFn<>(name, new ToTableRow(shape))
            .applyTo(rows, "ToTableRows", TableRowJsonCoder.of());
    BigQueryIO.Write<TableRow> append =
        BigQueryIO.writeTableRows()
            .to(reference())
            .withSchema(schema())
            .withTimePartitioning(partitioning())
            .withClustering(clustering())
            .withMethod(BigQueryIO.Write.Method.STORAGE_API_AT_LEAST_ONCE)
            .withCreateDisposition(BigQueryIO.Write.CreateDisposition.CREATE_IF_NEEDED)
            .withWriteDisposition(BigQueryIO.Write.WriteDisposition.WRITE_APPEND)
            .withoutValidation()
            .withTestServices(services());
    SerializableFunction<BigQueryStorageApiInsertError, Refusal> refusal =
        error ->
            new Refusal(
                name,
                String.valueOf(error.getErrorMessage()),
                new String(Json.bytes(error.getRow()), UTF_8));
    PCollection<Refusal> failed =
        converted
            .fitting()
            .apply("Append", append)
            // Unless these are read, they are lost.
            .getFailedStorageApiInserts()
            .apply("Refusals", MapElements.into(TypeDescriptor.of(Refusal.class)).via(refusal));
    return PCollectionList.of(failed.setCoder(Json.coder(Refusal.class))).and(converted.refused());
  }

  private Table find(BigQueryServices.DatasetService datasets) throws Exception {
    return requireNonNull(datasets.getTable(reference()), "it has gone");
  }

  private boolean isEmpty(BigQueryServices.DatasetService datasets, Table found) throws Exception {
    return found.getStreamingBuffer() == null && datasets.isTableEmpty(reference());
  }

  private String quotedName() {
    return "`" + String.join(".", project, dataset, table) + "`";
  }

  private void query(Table found, String sql, String failure) throws Exception {
    JobReference id =
        new JobReference()
            .setProjectId(Objects.requireNonNullElse(google().getBigQueryProject(), project))
            .setLocation(found.getLocation())
            .setJobId("latecomer-" + UUID.randomUUID());

    try (BigQueryServices.JobService jobs = services().getJobService(google())) {
      jobs.startQueryJob(id, new JobConfigurationQuery().setUseLegacySql(false).setQuery(sql));
      Job job = jobs.pollJob(id, Integer.MAX_VALUE);
      if (job == null || job.getStatus().getErrorResult() != null) {
        throw new IOException(
            failure + (job == null ? "" : ": " + job.getStatus().getErrorResult().getMessage()));
      }
    }
  }

  private <T> T call(String toCheck, Work<T> work) {
    try (BigQueryServices.DatasetService datasets = services().getDatasetService(google())) {
      return work.doWith(datasets);
    } catch (Exception e) {
      throw unusable(Words.firstLine(e.getMessage()) + "; check " + toCheck, e);
    }
  }

  BigQueryOptions google() {
    return requireNonNull(options).as(BigQueryOptions.class);
  }

  BigQueryServices services() {
    return BigQuerySinkOptions.services(google());
  }

  TableSchema schema() {
    List<TableFieldSchema> fields =
        shape.columns().stream()
            .map(one -> new TableFieldSchema().setName(one.name()).setType(typeName(one.type())))
            .map(field -> field.setMode("NULLABLE"))
            .toList();
    return new TableSchema().setFields(fields);
  }

  /** By ingestion time, because a table partitioned by event time refuses far-off dates. */
  private static TimePartitioning partitioning() {
    return new TimePartitioning().setType("MONTH");
  }

  private Clustering clustering() {
    return new Clustering()
        .setFields(
            shape.isAudit() ? List.of("reason", "id") : List.of("windowStart", Shape.KEY_ID));
  }

  private TableReference reference() {
    return new TableReference().setProjectId(project).setDatasetId(dataset).setTableId(table);
  }

  private static String typeName(Shape.Type type) {
    return switch (type) {
      case TEXT -> "STRING";
      case TIME -> "TIMESTAMP";
      case DECIMAL -> "BIGNUMERIC";
      case INTEGER, BOOLEAN, DATE -> type.name();
    };
  }
}
