package dev.latecomer.mixed;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.latecomer.harness.Cli;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Signs periods at random, and remembers what was signed and posted. */
final class Closes {

  private final Path folder;
  private final Random random;
  private final List<String> signed = new ArrayList<>();
  private final List<String> posted = new ArrayList<>();
  private Instant through = Instant.EPOCH;
  private int count;

  Closes(Path folder, Random random) {
    this.folder = folder;
    this.random = random;
  }

  /** Signs through the end of one of the next rows, one time in three. Returns what it did. */
  Optional<String> draw() {
    List<JsonNode> open =
        Cli.rows("results", folder).stream()
            .filter(row -> endOf(row).isAfter(through) && endOf(row).isBefore(Instant.now()))
            .toList();
    if (open.isEmpty() || random.nextInt(3) > 0) {
      return Optional.empty();
    }
    String name = "close" + count;
    if (count++ > 0) {
      Cli.rows("adjustments", folder).stream()
          .filter(one -> one.get("postedIn").isNull())
          .forEach(one -> posted.add(((ObjectNode) one).put("postedIn", name).toString()));
    }
    through = endOf(open.get(random.nextInt(open.size())));
    open.stream()
        .filter(row -> !endOf(row).isAfter(through))
        .forEach(row -> signed.add(((ObjectNode) row).without("pendingCount").toString()));
    Cli.ok("close", folder, "--leavePending --name=" + name, "--through=" + through);
    return Optional.of("close through " + through);
  }

  void check() {
    if (count == 0) {
      return;
    }
    List<JsonNode> rows = Cli.rows("results --signed", folder);
    List<JsonNode> adjustments = Cli.rows("adjustments", folder);
    assertThat(sorted(rows.stream().map(JsonNode::toString)), is(sorted(signed.stream())));
    assertThat(
        sorted(
            adjustments.stream()
                .filter(one -> !one.get("postedIn").isNull())
                .map(JsonNode::toString)),
        is(sorted(posted.stream())));
    for (String value : List.of("count", "sum_net")) {
      Map<String, BigDecimal> sums = new TreeMap<>();
      rows.forEach(row -> add(row, row.get(value).decimalValue(), sums));
      adjustments.forEach(one -> add(one, one.at("/difference/" + value).decimalValue(), sums));
      Cli.rows("results", folder).stream()
          .filter(row -> !endOf(row).isAfter(through))
          .forEach(row -> add(row, row.get(value).decimalValue().negate(), sums));
      sums.values().removeIf(left -> left.signum() == 0);
      assertThat("signed + adjustments - results, in " + value, sums, is(Map.of()));
    }
  }

  private static void add(JsonNode row, BigDecimal amount, Map<String, BigDecimal> sums) {
    sums.merge(
        row.get("key") + " " + row.get("windowStart") + " " + row.get("windowEnd"),
        amount,
        BigDecimal::add);
  }

  private static List<String> sorted(Stream<String> lines) {
    return lines.sorted().toList();
  }

  private static Instant endOf(JsonNode row) {
    return Instant.parse(row.get("windowEnd").asText());
  }
}
