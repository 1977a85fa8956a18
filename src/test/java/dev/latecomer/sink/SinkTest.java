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
import dev.latecomer.harness.Background;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import dev.latecomer.harness.Kafka;
import dev.latecomer.row.Json;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.Lines;
import dev.latecomer.store.storage.Storage;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A job with corrections that is stopped, resumed and reconciled, as each sink's reader sees it.
 */
@Tag("sinks")
abstract class SinkTest extends JobTest {
  static final String ODD_KEY = "a'); DROP TABLE r; --";

  abstract String options() throws Exception;

  /** The current rows as "shop count sum revision". */
  abstract Collection<String> resultsSeen() throws Exception;

  /** The records as "id reason outcome record". */
  abstract Collection<String> auditSeen() throws Exception;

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
      second.until(() -> Cli.ok("reconcile", out()).err(), containsString("Restated 1 row"));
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

  /**
   * What a reader of an append-only sink must do: keep the highest revision, less a session's
   * parts.
   */
  static List<String> current(List<JsonNode> rows, String key) {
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
  List<String> refused(String paths) throws IOException {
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

  static Collection<String> withoutRepeats(Stream<String> records) {
    return records
        .collect(
            Collectors.toMap(
                record -> record.split(" ")[0],
                record -> record,
                (one, other) -> one.split(" ")[2].equals("-") ? other : one))
        .values();
  }
}
