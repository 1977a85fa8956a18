package dev.latecomer.sink;

import static dev.latecomer.harness.Kafka.sale;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;

import com.fasterxml.jackson.databind.JsonNode;
import dev.latecomer.config.Settings;
import dev.latecomer.harness.Background;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import dev.latecomer.harness.Kafka;
import dev.latecomer.problem.Problems;
import dev.latecomer.row.Json;
import dev.latecomer.runner.RunnerOptions;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.Lines;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A job with corrections that is stopped, resumed and reconciled, as each sink's reader sees it.
 */
@Tag("sinks")
public abstract class SinkTest extends JobTest {
  static final String ODD_KEY = "a'); DROP TABLE r; --";

  /** URLs as --resultsTo and --auditTo take them. */
  public record Urls(String results, String audit) {}

  /** Makes empty destinations, which are then the ones that are seen. */
  protected abstract Urls create() throws Exception;

  /** What every pipeline that writes to the sink must be given. */
  protected String beamOptions() {
    return "";
  }

  /** Adds the sink's own options to the public transform. */
  protected SendRows configured(SendRows sink) {
    return sink;
  }

  protected final String options() throws Exception {
    Urls urls = create();
    return beamOptions() + " --resultsTo=" + urls.results() + " --auditTo=" + urls.audit();
  }

  /** The current rows as "shop count sum revision". */
  protected abstract Collection<String> resultsSeen() throws Exception;

  /** The records as "id reason outcome record". */
  protected abstract Collection<String> auditSeen() throws Exception;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--runner=DirectRunner",
        "--window= --sessionGap=5s " + Cli.FLINK + " --checkpointingInterval=500"
      })
  void readerSeesWhatTheCommandsPrint(String variant) throws Exception {
    Kafka input = Kafka.topic(1);
    List<String> job =
        Cli.words(
            "run",
            SUMS,
            options(),
            variant,
            "--allowedLateness=20s --input=" + input.url(),
            "--output=" + out());
    input.send(
        0,
        sale("00:01", 1),
        sale("00:08", 2),
        sale("00:15", 4),
        sale("00:15", 8).replace("\"a\"", "\"" + ODD_KEY + "\""),
        "junk");
    try (var first = new Background(job)) {
      first.until(this::resultsSeen, not(empty()));
    }
    input.send(0, sale("00:05", 16), sale("05:00", 32), sale("00:02", 64));
    try (var second = new Background(job)) {
      second.until(this::auditSeen, hasSize(2));
      second.until(
          () -> Cli.ok("reconcile", out(), beamOptions()).err(), containsString("Restated 1 row"));
      second.until(
          this::resultsSeen,
          containsInAnyOrder(
              Cli.pick(Cli.rows("results", out()), "key/shop count sum_amount revision")
                  .toArray()));
    }
    assertThat(resultsSeen(), hasItem(startsWith("a 4 83")));
    assertThat(
        auditSeen(),
        containsInAnyOrder(
            Cli.pick(Cli.rows("audit", out()), "id reason resolution/outcome record").toArray()));
  }

  @Test
  void rowsSentTwiceAndOutOfOrderLeaveTheNewestAndBrokenOnesAreReturned() throws Exception {
    Urls urls = create();
    String session = row("a", "01", "13", 3, 14);
    String corrected = row("b", "20", "25", 2, 10);
    String pending = "{\"id\":\"r1\",\"reason\":\"too_late\",\"record\":\"text\"}";
    String resolved = pending.replace("}", ",\"resolution\":{\"outcome\":\"counted\"}}");
    send(urls, List.of(session, corrected), List.of(resolved));
    send(
        urls,
        List.of(
            corrected,
            row("a", "01", "06", 1, 5),
            row("a", "08", "13", 1, 5),
            row("b", "20", "25", 1, 5)),
        List.of(pending, pending));
    assertThat(resultsSeen(), containsInAnyOrder("a 3 3 14", "b 2 2 10"));
    assertThat(auditSeen(), containsInAnyOrder("r1 too_late counted text"));
  }

  private static String row(String shop, String start, String end, int count, int revision) {
    return String.format(
        Locale.ROOT,
        "{\"key\":{\"shop\":\"%s\"},\"windowStart\":\"2024-01-01T00:00:%sZ\","
            + "\"windowEnd\":\"2024-01-01T00:00:%sZ\",\"count\":%d,\"sum_amount\":%d,\"revision\":%d}",
        shop,
        start,
        end,
        count,
        count,
        revision);
  }

  /** Sends them through the public transform, among lines that no sink can take. */
  private void send(Urls urls, List<String> results, List<String> audit) {
    List<String> broken = List.of("{", "[]");
    Pipeline pipeline = Pipeline.create(pipelineOptions());
    Map.of(
            configured(SendRows.results(urls.results()))
                .withKeyFields("shop")
                .withAggregates("sum:amount")
                .withSessions(),
            results,
            configured(SendRows.audit(urls.audit())).withKeyFields("shop"),
            audit)
        .forEach(
            (sink, rows) ->
                PAssert.that(
                        pipeline
                            .apply(
                                Create.of(Stream.concat(broken.stream(), rows.stream()).toList()))
                            .apply(sink)
                            .apply(Flatten.pCollections())
                            .apply(MapElements.into(TypeDescriptors.strings()).via(Refusal::row)))
                    .containsInAnyOrder(broken));
    pipeline.run().waitUntilFinish();
  }

  protected PipelineOptions pipelineOptions() {
    Map<String, String> given =
        Cli.words(beamOptions()).stream()
            .map(flag -> flag.substring(2).split("=", 2))
            .collect(Collectors.toMap(flag -> flag[0], flag -> flag[1]));
    Problems problems = new Problems();
    PipelineOptions options = RunnerOptions.read(new Settings(given, Map.of()), problems);
    problems.throwIfAny();
    return options;
  }

  /**
   * What a reader of an append-only sink must do: keep the highest revision, less a session's
   * parts.
   */
  protected static List<String> current(List<JsonNode> rows, String key) {
    Function<JsonNode, long[]> span =
        row ->
            new long[] {
              time(row.get("windowStart")), time(row.get("windowEnd")), row.get("revision").asLong()
            };
    return Cli.pick(
            rows.stream()
                .filter(
                    row ->
                        rows.stream()
                            .noneMatch(
                                other ->
                                    other.at("/" + key).equals(row.at("/" + key))
                                        && span.apply(other)[0] <= span.apply(row)[0]
                                        && span.apply(other)[1] >= span.apply(row)[1]
                                        && span.apply(other)[2] > span.apply(row)[2]))
                .toList(),
            key + " count sum_amount revision")
        .stream()
        .distinct()
        .toList();
  }

  /** The values at these paths in each row of the folder's refused/. */
  protected List<String> refused(String paths) throws IOException {
    List<JsonNode> rows = new ArrayList<>();
    Lines.read(
        Storage.at(out().toString()),
        FileKind.REFUSED,
        line -> rows.add(Cli.parse(Json.MAPPER.readValue(line, Refusal.class).row())));
    return Cli.pick(rows, paths);
  }

  private static long time(JsonNode value) {
    return Instant.parse(
            value.asText().replace(" UTC", "").replaceFirst(" T?", "T").replaceFirst("Z?$", "Z"))
        .toEpochMilli();
  }

  protected static Collection<String> withoutRepeats(Stream<String> records) {
    return records
        .collect(
            Collectors.toMap(
                record -> record.split(" ")[0],
                record -> record,
                (one, other) -> one.split(" ")[2].equals("-") ? other : one))
        .values();
  }
}
