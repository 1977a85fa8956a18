package dev.latecomer.model;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.is;

import com.fasterxml.jackson.databind.JsonNode;
import dev.latecomer.harness.Cli;
import java.nio.file.Path;
import java.util.List;

/** Compares a job's folder with the model. */
public final class Agreement {
  private Agreement() {}

  /** The first record of a lane is at position 2 in a file, and at 0 in Kafka. */
  public static void assertMatches(Path folder, Model model, int firstPosition) {
    List<JsonNode> results = Cli.rows("results", folder);
    assertThat(
        Cli.pick(
                results,
                "key/shop windowStart windowEnd count lateCount sum_amount min_amount avg_amount")
            .stream()
            .sorted()
            .toList(),
        is(model.results()));
    assertThat(Cli.pick(results, "final"), everyItem(is("true")));
    List<String> audit =
        Cli.rows("audit", folder).stream()
            .map(
                row ->
                    row.get("reason").asText()
                        + " "
                        + row.get("lane").asText().replaceAll("\\.csv|.*-", "")
                        + " "
                        + (row.get("position").asLong() - firstPosition)
                        + " "
                        + row.path("windowStart").asText("-"))
            .sorted()
            .toList();
    assertThat(audit, is(model.audit()));
    assertThat(Cli.ledger(folder), is(model.ledger()));
  }
}
