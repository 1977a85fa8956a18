package dev.latecomer.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.is;

import dev.latecomer.columnar.EventBlock;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.Settings;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.connector.Survey;
import dev.latecomer.connector.file.FileLaneReader;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import dev.latecomer.row.Cursor;
import dev.latecomer.store.SourcePlan;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The same SQL gives DuckDB's answers. docs/asking.md lists where the two are meant to differ. */
class SqlProperties extends JobTest {
  private static final List<String> COLUMNS =
      List.of(
          "count",
          "sum_n",
          "min_n",
          "max_n",
          "distinct_n",
          "distinct_w",
          "approxDistinct_w",
          "first_n",
          "last_n",
          "first_w",
          "last_w",
          "p90_n",
          "avg_n");

  private static final String AGGREGATES =
      """
      count(*), sum(n), min(n), max(n), count(DISTINCT n), count(DISTINCT w), count(DISTINCT w),
      first(n ORDER BY ms, pos) FILTER (n IS NOT NULL), last(n ORDER BY ms, pos) FILTER (n IS NOT NULL),
      first(w ORDER BY ms, pos) FILTER (w IS NOT NULL), last(w ORDER BY ms, pos) FILTER (w IS NOT NULL),
      list(n ORDER BY n NULLS LAST)[(count(n) * 9 + 9) // 10], count(n)
      """;

  /**
   * A kind of window, as options and as SQL that gives each event of {@code kept} its windows'
   * starts.
   */
  private enum Windows {
    FIXED(
        "--window=12h --windowOffset=5h",
        "SELECT *, (ms - 5 * H) // (12 * H) * 12 * H + 5 * H AS start FROM kept"),
    SLIDING(
        "--window=24h --slide=12h --windowOffset=1h",
        "SELECT *, ((ms - H) // (12 * H) - back) * 12 * H + H AS start FROM kept, range(2)"
            + " steps(back)"),
    DAYS(
        "--window=1d --windowOffset=4h --timeZone=Europe/Berlin",
        "SELECT *, epoch_ms(timezone('Europe/Berlin', date_trunc('day', timezone('Europe/Berlin',"
            + " to_timestamp(ms // 1000)) - INTERVAL 4 HOUR) + INTERVAL 4 HOUR)) AS start FROM"
            + " kept"),
    SESSIONS(
        "--window= --sessionGap=6h",
        "SELECT *, max(opens) OVER (PARTITION BY k ORDER BY ms) AS start FROM (SELECT *, CASE WHEN"
            + " coalesce(ms - lag(ms) OVER (PARTITION BY k ORDER BY ms) >= 6 * H, true) THEN ms END"
            + " AS opens FROM kept)");

    final String options;
    final String sql;

    Windows(String options, String sql) {
      this.options = options;
      this.sql = sql.replaceAll("\\bH\\b", Orders.HOUR + "::BIGINT");
    }
  }

  @Test
  void eachRecordGetsDuckDbsValues() throws Exception {
    Random random = new Random(15);
    RandomSql sql = new RandomSql(random);
    try (Orders orders = new Orders(random, dir.resolve("in.csv"))) {
      for (int round = 0; round < 400; round++) {
        Map<String, String> options =
            new HashMap<>(
                Map.of(
                    "input",
                    orders.file.toString(),
                    "timeField",
                    "ms",
                    "timeFormat",
                    "epochMillis",
                    "window",
                    "1h",
                    "watermarkDelay",
                    "0",
                    "allowedLateness",
                    "0",
                    "keyField",
                    "k",
                    "aggregate",
                    "sum:n"));
        String key =
            "COALESCE("
                + sql.text(4)
                + ", '?') || COALESCE(CAST(("
                + sql.condition(4)
                + ") AS VARCHAR), '?')";
        options.putAll(Map.of("fields.k", key, "fields.n", sql.number(4)));
        SourceSpec source = JobSpec.parse(new Settings(options, Map.of())).sources().get(0);
        SourcePlan plan = Survey.of(source, said -> {}).plan();
        try (var reader = new FileLaneReader(plan.files(), source, plan.formats(), Cursor.START)) {
          EventBlock events = reader.read(1000).events();
          List<List<String>> expected =
              orders.query(
                  "SELECT " + key + ", " + options.get("fields.n") + " FROM log ORDER BY rowid");
          assertThat(events.size(), is(expected.size()));
          for (int row = 0; row < events.size(); row++) {
            assertThat(
                new String(events.originals().get(row).bytes(), UTF_8) + " " + options,
                events.fault(row) != null
                    ? List.of(events.fault(row))
                    : List.of(events.key(row), Orders.shown(events.value(0, row))),
                is(expected.get(row)));
          }
        }
      }
    }
  }

  static IntStream seeds() {
    return IntStream.range(0, 24);
  }

  /** The seeds go through every pair of a window and a strategy, with and without ids. */
  @ParameterizedTest
  @MethodSource("seeds")
  void reconciledResultsAreDuckDbs(int seed) throws Exception {
    Random random = new Random(seed * 7919L);
    RandomSql sql = new RandomSql(random);
    Windows windows = Windows.values()[seed % 4];
    boolean hasIds = seed >= 12 && windows != Windows.SESSIONS;
    String where = "b > 0 OR " + sql.condition(3);
    String number = sql.number(3) + " + 0";
    String text = "'w' || " + sql.text(2);
    String key = "CASE WHEN " + sql.condition(2) + " THEN 'x' ELSE 'y' END";
    try (Orders orders = new Orders(random, dir.resolve("in.csv"))) {
      run(
              orders.file,
              "--timeField=ms --keyField=k --allowedLateness=6h",
              windows.options,
              hasIds ? "--idField=id" : "",
              seed % 7 == 0 ? Cli.FLINK : "",
              List.of(
                  "--where=" + where,
                  "--fields.n=" + number,
                  "--fields.w=" + text,
                  "--fields.k=" + key,
                  "--aggregate=" + String.join(",", COLUMNS).replace('_', ':')))
          .exits(0);
      Cli.ok("reconcile --strategy=" + List.of("fold", "replay", "backfill").get(seed % 3), out());
      String events =
          "WITH kept AS (SELECT ms, rowid AS pos, "
              + key
              + " AS k, "
              + number
              + " AS n, "
              + text
              + " AS w FROM log WHERE ("
              + where
              + ")"
              + (hasIds ? " AND rowid IN (SELECT min(rowid) FROM log GROUP BY id)" : "")
              + "), events AS ("
              + windows.sql
              + ") ";
      assertThat(where, results(""), containsInAnyOrder(expected(orders, events, "k")));
      if (windows != Windows.SESSIONS) {
        assertThat(where, results("--by="), containsInAnyOrder(expected(orders, events, "''")));
      }
      assertThat(
          Cli.pick(Cli.rows("verify", out()), "filtered"),
          is(orders.query("SELECT count(*) FROM log WHERE (" + where + ") IS NOT TRUE").get(0)));
    }
  }

  private List<List<String>> results(String options) {
    return Cli.rows("results", out(), options).stream()
        .map(
            row ->
                Stream.concat(
                        Stream.of(
                            row.at("/key/k").asText(),
                            "" + Instant.parse(row.get("windowStart").asText()).toEpochMilli()),
                        COLUMNS.stream()
                            .map(row::get)
                            .map(
                                value ->
                                    Orders.shown(
                                        value.isNumber()
                                            ? value.decimalValue()
                                            : value.textValue())))
                    .toList())
        .toList();
  }

  /**
   * DuckDB's percentile is exact and its average a double, so those two are rounded here as the
   * manual says.
   */
  private static Object[] expected(Orders orders, String events, String key) throws Exception {
    List<List<String>> rows =
        orders.query(
            events + "SELECT " + key + ", start, " + AGGREGATES + " FROM events GROUP BY 1, 2");
    for (List<String> row : rows) {
      int last = row.size() - 1;
      boolean hasValues = !row.get(last).equals("0");
      row.set(
          last - 1,
          hasValues
              ? Orders.shown(new BigDecimal(row.get(last - 1)).round(new MathContext(3)))
              : "-");
      row.set(
          last,
          hasValues
              ? Orders.shown(
                  new BigDecimal(row.get(3))
                      .divide(new BigDecimal(row.get(last)), 10, RoundingMode.HALF_EVEN))
              : "-");
    }
    return rows.toArray();
  }
}
