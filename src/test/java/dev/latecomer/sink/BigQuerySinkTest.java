package dev.latecomer.sink;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.api.services.bigquery.model.TableReference;
import dev.latecomer.harness.Cli;
import dev.latecomer.row.Json;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.beam.sdk.io.gcp.testing.FakeBigQueryServices;
import org.apache.beam.sdk.io.gcp.testing.FakeDatasetService;
import org.apache.beam.sdk.io.gcp.testing.FakeJobService;
import org.junit.jupiter.api.Test;

/** The real BigQueryIO, over Beam's fake of the service. */
class BigQuerySinkTest extends SinkTest {
  private final FakeDatasetService datasets = new FakeDatasetService();

  /** BigQueryIO remembers the tables that it has made, so each test has a dataset of its own. */
  private final String dataset = "d" + UUID.randomUUID().toString().substring(0, 8);

  @Override
  String options() throws Exception {
    FakeDatasetService.setUp();
    datasets.createDataset("my-project", dataset, "", "", null);
    WriteToBigQuery.useServices(
        new FakeBigQueryServices()
            .withDatasetService(datasets)
            .withJobService(new FakeJobService()));
    return "--resultsTo=bigquery://my-project."
        + dataset
        + ".results --auditTo=bigquery://my-project."
        + dataset
        + ".audit --project=my-project"
        + " --credentialFactoryClass=org.apache.beam.sdk.extensions.gcp.auth.NoopCredentialFactory";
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
  Collection<String> resultsSeen() throws Exception {
    return current(rows("results"), "key_shop");
  }

  @Override
  Collection<String> auditSeen() throws Exception {
    return withoutRepeats(Cli.pick(rows("audit"), "id reason resolution_outcome record").stream());
  }

  @Test
  void refusedRowIsKeptAndReportedAndTakesNoOtherWithIt() throws Exception {
    run(sales("00:01,a,0.1234567890123456789 00:02,huge,1e50"), options(), "--emit=final").exits(0);
    assertThat(resultsSeen(), contains("a 1 0.1234567890123456789 6"));
    assertThat(
        Cli.ok("verify", out()).err(),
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
                "--overwrite --aggregate=max:amount --resultsTo=bigquery://my-project."
                    + dataset
                    + ".results")
            .exits(2)
            .err(),
        containsString("max_amount BIGNUMERIC"));
  }
}
