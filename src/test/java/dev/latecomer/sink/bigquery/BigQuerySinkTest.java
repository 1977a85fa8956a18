package dev.latecomer.sink.bigquery;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.api.services.bigquery.model.Job;
import com.google.api.services.bigquery.model.JobConfigurationQuery;
import com.google.api.services.bigquery.model.JobReference;
import com.google.api.services.bigquery.model.JobStatus;
import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.api.services.bigquery.model.TableReference;
import com.google.api.services.bigquery.model.TableRow;
import com.google.api.services.bigquery.model.TableSchema;
import dev.latecomer.harness.Cli;
import dev.latecomer.row.Json;
import dev.latecomer.sink.JobSink;
import dev.latecomer.sink.Refusal;
import dev.latecomer.sink.SendRows;
import dev.latecomer.sink.SinkTest;
import java.io.IOException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.gcp.bigquery.BigQueryHelpers;
import org.apache.beam.sdk.io.gcp.testing.FakeBigQueryServices;
import org.apache.beam.sdk.io.gcp.testing.FakeDatasetService;
import org.apache.beam.sdk.io.gcp.testing.FakeJobService;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.junit.jupiter.api.Test;

/** The real BigQueryIO, over Beam's fake of the service. */
class BigQuerySinkTest extends SinkTest {
  private static final String GOOGLE =
      "--project=my-project --bigQueryEndpoint=http://127.0.0.1:1/ --bigQueryServicesClass="
          + Fake.class.getName()
          + " --credentialFactoryClass=org.apache.beam.sdk.extensions.gcp.auth.NoopCredentialFactory";

  private final FakeDatasetService datasets = new FakeDatasetService();

  /** BigQueryIO remembers the tables that it has made, so each test has a dataset of its own. */
  private final String dataset = "d" + UUID.randomUUID().toString().substring(0, 8);

  @Override
  protected Urls create() throws Exception {
    FakeDatasetService.setUp();
    datasets.createDataset("my-project", dataset, "", "", null);
    String prefix = "bigquery://my-project." + dataset;
    return new Urls(prefix + ".results", prefix + ".audit");
  }

  @Override
  protected String beamOptions() {
    return GOOGLE;
  }

  /** The fake's tables are shared by all its instances. */
  public static final class Fake extends FakeBigQueryServices {
    private static final long serialVersionUID = 1;

    public Fake() {
      FakeDatasetService datasets = new FakeDatasetService();
      datasets.setShouldFailRow(
          (Function<TableRow, Boolean> & Serializable)
              row -> String.valueOf(row.get("key_shop")).startsWith("rejected"));
      withDatasetService(datasets);
      withJobService(new Deleting());
    }
  }

  /** Beam's fake runs no SQL, so this does what the sink's two statements say. */
  private static final class Deleting extends FakeJobService {
    private static final long serialVersionUID = 1;

    @Override
    public void startQueryJob(JobReference id, JobConfigurationQuery query) {
      FakeDatasetService datasets = new FakeDatasetService();
      TableReference reference =
          BigQueryHelpers.parseTableSpec(
              query
                  .getQuery()
                  .replaceFirst("^(?:DELETE FROM|ALTER TABLE) `(.+?)` (WHERE TRUE|ADD .*)$", "$1"));
      try {
        Table table = datasets.getTable(reference);
        if (query.getQuery().startsWith("DELETE")) {
          datasets.deleteTable(reference);
          datasets.createTable(table);
          return;
        }
        List<TableFieldSchema> fields = new ArrayList<>(table.getSchema().getFields());
        Pattern.compile("ADD COLUMN IF NOT EXISTS `(\\w+)` (\\w+)")
            .matcher(query.getQuery())
            .results()
            .forEach(
                added ->
                    fields.add(
                        new TableFieldSchema()
                            .setName(added.group(1))
                            .setType(added.group(2))
                            .setMode("NULLABLE")));
        datasets.updateTableSchema(reference, new TableSchema().setFields(fields));
      } catch (IOException | InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }

    @Override
    public Job pollJob(JobReference id, int attempts) {
      return new Job().setStatus(new JobStatus().setState("DONE"));
    }
  }

  @Override
  protected void lose() throws Exception {
    for (String table : List.of("results", "audit")) {
      datasets.deleteTable(BigQueryHelpers.parseTableSpec("my-project:" + dataset + "." + table));
    }
  }

  @Override
  protected boolean isReadBack() {
    return false;
  }

  @Override
  protected Collection<String> stampsSeen(JobSink sink) throws Exception {
    return Cli.pick(
        rows(sink.shape().kind().toString()).stream().filter(row -> row.has("writtenat")).toList(),
        "key_shop commit windowdate");
  }

  private List<JsonNode> rows(String table) throws Exception {
    return datasets.getAllRows("my-project", dataset, table).stream()
        .<JsonNode>map(
            row -> {
              ObjectNode json = Json.MAPPER.createObjectNode();
              row.forEach(
                  (name, value) ->
                      json.put(
                          Stream.of("windowStart", "windowEnd")
                              .filter(name::equalsIgnoreCase)
                              .findFirst()
                              .orElse(name),
                          name.startsWith("sum_")
                              ? new BigDecimal(value.toString())
                                  .stripTrailingZeros()
                                  .toPlainString()
                              : value.toString()));
              return json;
            })
        .toList();
  }

  @Override
  protected Collection<String> resultsSeen() throws Exception {
    return current(rows("results"), "key_shop");
  }

  @Override
  protected Collection<String> auditSeen() throws Exception {
    return withoutRepeats(Cli.pick(rows("audit"), "id reason resolution_outcome record").stream());
  }

  @Test
  void refusedRowIsKeptAndReportedAndTakesNoOtherWithIt() throws Exception {
    run(sales("00:01,a,0.1234567890123456789 00:02,huge,1e50"), options(), "--emit=final").exits(3);
    assertThat(resultsSeen(), contains("a 1 0.1234567890123456789 6"));
    assertThat(
        Cli.run("verify", out()).exits(3).err(),
        containsString("bigquery://my-project." + dataset + ".results refused 1 write"));
    assertThat(
        datasets
            .getTable(
                new TableReference()
                    .setProjectId("my-project")
                    .setDatasetId(dataset)
                    .setTableId("results"))
            .getTimePartitioning()
            .getType(),
        is("MONTH"));
    assertThat(
        run(
                sales("00:01,a,1"),
                GOOGLE,
                "--overwrite --aggregate=max:amount --resultsTo=bigquery://my-project."
                    + dataset
                    + ".results")
            .exits(2)
            .err(),
        containsString("max_amount BIGNUMERIC"));
  }

  @Test
  void rowsThatTheServiceRejectsAreRefusedAndTheRestOfTheirRequestIsSent() throws Exception {
    run(sales("00:01,a,1 00:01,rejected1,2 00:01,rejected2,4 00:01,z,8")).exits(0);

    Cli export = Cli.run("export", out(), GOOGLE, "--to=" + create().results());

    assertThat(export.exits(1).err(), containsString("refused 2 writes"));
    assertThat(totalsSeen(), containsInAnyOrder("a 1 1", "z 1 8"));
  }

  @Test
  void valuesBeyondBigQuerysTypesAreRefusedInARunAndAReconcile() throws Exception {
    String fine = "0." + "1".repeat(39);
    run(
            sales(
                "00:01,fine,"
                    + fine
                    + " 00:01,zeros,1.5"
                    + "0".repeat(40)
                    + " 00:01,a,1 01:00,b,2 00:02,a,"
                    + fine),
            options(),
            "--emit=final")
        .exits(3);

    assertThat(resultsSeen(), containsInAnyOrder("zeros 1 1.5 6", "a 1 1 6", "b 1 2 6"));
    assertThat(refused("key/shop"), contains("fine"));
    assertThat(
        Cli.run("reconcile", out(), GOOGLE).exits(3).err(),
        containsString(".results refused 2 writes"));
    assertThat(refused("key/shop"), containsInAnyOrder("fine", "a"));
  }

  @Test
  void publicTransformReturnsTimesOutOfRangeAndOversizeRows() throws Exception {
    options();
    String row = "{\"windowStart\":\"2024-01-01T00:00:00Z\",\"source\":\"s\"}";
    Pipeline pipeline = Pipeline.create(pipelineOptions());

    PAssert.that(
            pipeline
                .apply(
                    Create.of(
                        row,
                        row.replace("2024", "0000"),
                        row.replace("2024", "+10000"),
                        row.replace("\"s\"", '"' + "s".repeat(7_000_001) + '"')))
                .apply(SendRows.results("bigquery://my-project." + dataset + ".results"))
                .apply(Flatten.pCollections())
                .apply(MapElements.into(TypeDescriptors.strings()).via(Refusal::cause)))
        .containsInAnyOrder(
            "windowStart is not a time in the years 1 to 9999: \"0000-01-01T00:00:00Z\"",
            "windowStart is not a time in the years 1 to 9999: \"+10000-01-01T00:00:00Z\"",
            "the row is over 7 MB, and would fail the rows sent with it");
    pipeline.run().waitUntilFinish();

    assertThat(Cli.pick(rows("results"), "source"), contains("s"));
  }
}
