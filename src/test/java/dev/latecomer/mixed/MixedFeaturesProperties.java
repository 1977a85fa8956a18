package dev.latecomer.mixed;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.comparesEqualTo;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import com.fasterxml.jackson.databind.JsonNode;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.Duck;
import dev.latecomer.harness.JobTest;
import dev.latecomer.harness.Postgres;
import dev.latecomer.row.Json;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A job of mixed features, over files or a lake table, is run night by night, with lookup tables
 * that change, reconciles, corrected files, resolutions by hand and closes in between. Its table
 * always equals its results, and in the end both equal one DuckDB query. -Dseeds=N tries more, and
 * -DfirstSeed=N starts further on.
 */
@Tag("servers")
class MixedFeaturesProperties extends JobTest {
  private static final String TABLE = "mixed";

  private final List<Delivery> delivered = new ArrayList<>();
  private final List<String> steps = new ArrayList<>();
  private Postgres server;
  private Random random;
  private Job job;
  private Deliveries deliveries;
  private LookupTables tables;
  private Closes closes;

  static IntStream seeds() {
    int first = Integer.getInteger("firstSeed", 0);
    return IntStream.range(first, first + Integer.getInteger("seeds", Job.SEEDS));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void resultsAndTableEqualOneQueryOverTheWholeLog(int seed) throws Exception {
    server = Postgres.shared();
    server.sql("DROP TABLE IF EXISTS " + TABLE);
    random = new Random(2500L * seed + 17);
    job = Job.draw(seed, random);
    deliveries = new Deliveries(job, random);
    tables = new LookupTables(dir, job, random);
    closes = new Closes(out(), new Random(~seed * 2500L));
    try {
      ChangingTable lake =
          job.ids() == Job.Ids.TABLE
              ? new ChangingTable(dir.resolve("in"), deliveries, random)
              : null;
      for (Delivery night : deliveries.nights()) {
        if (lake == null) {
          night.writeInto(dir.resolve("in"));
          delivered.add(night);
        } else {
          for (int left = 2 + random.nextInt(3); left > 0; left--) {
            steps.add(lake.change());
          }
          delivered.clear();
          delivered.add(new Delivery("all", Delivery.Form.PARQUET, lake.rows()));
        }
        deliverTables(1);
        runNight(random.nextInt(8) == 0 ? Cli.FLINK : "");
        if (deliverTables(3)) {
          runNight("");
        }
        byDay();
        if (random.nextInt(6) == 0) {
          server.sql((random.nextBoolean() ? "DROP TABLE " : "DELETE FROM ") + TABLE);
          steps.add("the table is dropped or emptied");
          runNight("");
        }
      }
      runNight("--finish");
      byDay();
      if (job.looksUp()) {
        assertPendingIsWhatReconcilingAdds();
      }
      deliverTables(2);
      reconcile("");

      List<String> expected = duckDb();
      assertThat(expected, is(not(empty())));
      assertSame(printed(), expected);
      assertThat(Cli.rows("reconcile --strategy=backfill", out()), is(empty()));
      Cli.ok("verify", out());
    } catch (AssertionError e) {
      throw new AssertionError(e.getMessage() + "\n" + job + "\n" + String.join("\n", steps), e);
    }
  }

  /** Returns whether it did, which for a job with lookups is one time in so many. */
  private boolean deliverTables(int chances) throws IOException {
    boolean delivers = job.looksUp() && random.nextInt(chances) == 0;
    if (delivers) {
      tables.deliver();
      steps.add("the lookup tables get a file each");
    }
    return delivers;
  }

  private void runNight(String options) throws Exception {
    steps.add("run " + delivered.get(delivered.size() - 1).form() + " " + options);
    Cli.ok(
        "run --incremental",
        job.options(dir),
        "--input=" + dir.resolve("in"),
        "--output=" + out(),
        "--resultsTo=" + server.url() + "&table=" + TABLE,
        options);
    afterCommit();
  }

  private void afterCommit() throws Exception {
    assertTableEqualsResults();
    closes.check();
    closes.draw().ifPresent(steps::add);
  }

  private void reconcile(String options) throws Exception {
    steps.add("reconcile " + options);
    Cli.ok("reconcile", out(), options);
    afterCommit();
  }

  private void byDay() throws Exception {
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      switch (random.nextInt(job.ids() == Job.Ids.TABLE ? 2 : 8)) {
        case 0 ->
            reconcile("--strategy=" + (random.nextBoolean() || job.looksUp() ? "fold" : "replay"));
        case 1 -> reconcileARange();
        case 2 -> dismiss();
        case 3 -> repair();
        case 4 -> accept(record -> record.get("reason").asText().equals("future"));
        case 5 -> accept(record -> record.path("conflict").asBoolean());
        default -> reread();
      }
    }
  }

  private void assertPendingIsWhatReconcilingAdds() throws Exception {
    BigDecimal foreseen =
        sumOf("results", "/sum_net").add(sumOf("changes --since=2020-01-01", "/pending/sum_net"));
    reconcile("");
    assertThat(sumOf("results", "/sum_net"), comparesEqualTo(foreseen));
  }

  private BigDecimal sumOf(String command, String column) {
    return Cli.rows(command, out()).stream()
        .map(row -> row.at(column).decimalValue())
        .reduce(BigDecimal.ZERO, BigDecimal::add);
  }

  private void reconcileARange() throws Exception {
    long from = delivered.get(0).sales().stream().mapToLong(sale -> sale.time).min().orElseThrow();
    long start = from + job.windows().unit * random.nextInt(30);
    Predicate<String> isBefore = row -> Long.parseLong(row.split(" ")[1]) < start;
    List<String> before = printed().stream().filter(isBefore).toList();
    reconcile("--from=" + Instant.ofEpochMilli(start));
    if (job.windows() != Job.Windows.SESSIONS) {
      assertSame(printed().stream().filter(isBefore).toList(), before);
    }
  }

  private void reread() throws Exception {
    int night = random.nextInt(delivered.size());
    delivered.set(night, deliveries.corrected(delivered.get(night)));
    reconcile("--reread=" + delivered.get(night).writeInto(dir.resolve("in")));
  }

  private void dismiss() throws Exception {
    List<JsonNode> records = choose(record -> record.get("reason").asText().equals("too_late"));
    if (!records.isEmpty() && resolve(records, "--dismiss=test " + ids(records))) {
      for (JsonNode record : records) {
        saleOf(record).dismissedFrom.add(millis(record.get("windowStart")));
      }
    }
  }

  private void repair() throws Exception {
    for (JsonNode record : choose(found -> found.get("reason").asText().equals("unreadable"))) {
      Sale sale = saleOf(record);
      Delivery file =
          delivered.stream().filter(night -> night.sales().contains(sale)).findAny().orElseThrow();
      String line =
          Json.MAPPER.writeValueAsString(
              Map.of("id", record.get("id").asText(), "record", file.line(sale, false)));
      sale.isMended = resolve(List.of(record), "--repair=" + write("repair.jsonl", line));
    }
  }

  /** One audit record is named, and stands for all the windows of its sale. */
  private void accept(Predicate<JsonNode> kind) throws Exception {
    List<JsonNode> records = choose(kind);
    if (!records.isEmpty() && resolve(records, "--accept " + ids(records.subList(0, 1)))) {
      saleOf(records.get(0)).isMended = true;
      saleOf(records.get(0)).accepted = steps.size();
    }
  }

  /** The pending audit records of one sale that are of this kind, if any sale has such. */
  private List<JsonNode> choose(Predicate<JsonNode> kind) {
    List<JsonNode> pending =
        Cli.rows("audit --pending", out()).stream()
            .filter(kind.and(record -> saleOf(record) != null))
            .toList();
    List<Sale> sales = new ArrayList<>(sales());
    Collections.shuffle(sales, random);
    return sales.stream()
        .map(sale -> pending.stream().filter(record -> saleOf(record) == sale).toList())
        .filter(records -> !records.isEmpty())
        .findFirst()
        .orElse(List.of());
  }

  /** Whether it took effect, which it does not while a window is open. It never does by half. */
  private boolean resolve(List<JsonNode> records, String options) throws Exception {
    steps.add(saleOf(records.get(0)).forDuckDb(0) + " " + saleOf(records.get(0)).tag + ":");
    reconcile(options);
    List<String> pending = Cli.pick(Cli.rows("audit --pending", out()), "id");
    List<Boolean> resolved =
        Cli.pick(records, "id").stream().map(id -> !pending.contains(id)).distinct().toList();
    assertThat("resolved in all its windows or none", resolved.size(), is(1));
    steps.add("  resolved: " + resolved.get(0));
    return resolved.get(0);
  }

  private static String ids(List<JsonNode> records) {
    return Cli.pick(records, "id").stream().map("--id="::concat).collect(Collectors.joining(" "));
  }

  private List<Sale> sales() {
    return delivered.stream().flatMap(night -> night.sales().stream()).toList();
  }

  private Sale saleOf(JsonNode record) {
    String text = record.path("record").asText();
    return sales().stream().filter(sale -> text.contains(sale.tag)).findAny().orElse(null);
  }

  private static long millis(JsonNode time) {
    return Instant.parse(time.asText()).toEpochMilli();
  }

  private List<String> printed() {
    return Cli.rows("results", out()).stream()
        .map(
            row ->
                "%s %d %s %.2f %.2f"
                    .formatted(
                        row.at("/key/" + job.key()).asText(),
                        millis(row.get("windowStart")),
                        row.get("count"),
                        row.get("sum_net").decimalValue(),
                        row.get("min_net").decimalValue()))
        .toList();
  }

  private void assertTableEqualsResults() throws Exception {
    assertSame(
        server.sql(
            "SELECT concat_ws(' ', key_"
                + job.key()
                + ", (extract(epoch FROM \"windowStart\") * 1000)::bigint,"
                + " count, round(sum_net, 2), round(min_net, 2)) FROM "
                + TABLE),
        printed());
  }

  private List<String> duckDb() throws Exception {
    List<Sale> sales = sales().stream().filter(Sale::counts).toList();
    List<String> lines =
        IntStream.range(0, sales.size()).mapToObj(at -> sales.get(at).forDuckDb(at)).toList();
    return Duck.sql(job.query(Files.write(dir.resolve("log.csv"), lines), tables));
  }

  private static void assertSame(List<String> actual, List<String> expected) {
    assertThat(
        "only found: "
            + actual.stream().filter(row -> !expected.contains(row)).toList()
            + "\nonly expected: "
            + expected.stream().filter(row -> !actual.contains(row)).toList(),
        actual.stream().sorted().toList().equals(expected.stream().sorted().toList()));
  }
}
