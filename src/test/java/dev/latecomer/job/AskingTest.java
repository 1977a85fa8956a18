package dev.latecomer.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import com.fasterxml.jackson.databind.JsonNode;
import dev.latecomer.broker.LocalBroker;
import dev.latecomer.harness.Background;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import dev.latecomer.harness.Kafka;
import dev.latecomer.row.Decision;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.progress.Journal;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Filters, computed fields and the further aggregates, through the commands. */
class AskingTest extends JobTest {
  private static final String NET =
      "key/country windowStart windowEnd count sum_net distinct_customer first_net last_net";

  private List<String> rows(String paths) {
    return shortened(Cli.pick(Cli.rows("results", out()), paths));
  }

  private String ledger() {
    return Cli.pick(
            Cli.rows("verify", out()), "read onTime late tooLate future unreadable filtered")
        .get(0);
  }

  @ParameterizedTest
  @CsvSource({
    "fold,--runner=DirectRunner",
    "replay," + Cli.FLINK,
    "backfill,--runner=DirectRunner"
  })
  void netRevenueOfABusinessDayAcrossAClockChange(String strategy, String runner)
      throws IOException {
    Path input =
        write(
            "in.csv",
            """
            time,country,status,customer,cents
            2024-10-26 08:00,NO,paid,k1,2450
            2024-10-26 09:00,NO,test,k0,unknown
            2024-10-27 03:59,NO,refund,k1,450
            2024-10-27 04:00,NO,paid,k2,900
            2024-10-26 13:00,NO,paid,k2,125
            2024-10-27 06:00,NO,test,k0,1
            2024-10-26 04:00,NO,paid,k3,300
            """);
    run(
            input,
            runner,
            "--timeZone=Europe/Oslo --keyField=country --window=1d --windowOffset=4h"
                + " --allowedLateness=2h --aggregate=sum:net,distinct:customer,first:net,last:net",
            List.of(
                "--where=status <> 'test'",
                "--fields.net=CASE status WHEN 'refund' THEN -cents ELSE cents END / 100"))
        .exits(0);
    String next = "NO 2024-10-27T03:00:00Z 2024-10-28T03:00:00Z 1 9 1 9 9";
    assertThat(ledger(), is("7 3 1 1 0 0 2"));
    assertThat(
        rows(NET),
        contains("NO 2024-10-26T02:00:00Z 2024-10-27T03:00:00Z 3 21.25 2 24.5 -4.5", next));
    Cli.ok("reconcile --strategy=" + strategy, out(), runner);
    assertThat(
        rows(NET), contains("NO 2024-10-26T02:00:00Z 2024-10-27T03:00:00Z 4 24.25 3 3 -4.5", next));
  }

  @Test
  void manualsExamplePrintsWhatTheManualShows() throws IOException {
    String manual = Files.readString(Cli.ROOT.resolve("docs/asking.md"));
    String config = Files.readString(Cli.ROOT.resolve("examples/net-revenue.yaml"));
    assertThat(manual, containsString(config.substring(config.indexOf("input:"))));
    assertThat(manual, containsString(Files.readString(Cli.ROOT.resolve("examples/orders.csv"))));
    List<String> commands =
        manual.lines().filter(line -> line.startsWith("$ ./latecomer ")).toList();
    assertThat(commands, hasSize(4));
    for (String command : commands) {
      List<String> words =
          Cli.words(command.substring("$ ./latecomer ".length())).stream()
              .map(
                  word ->
                      word.replaceFirst("(?<=^|=)out$", out().toString())
                          .replace("examples/", Cli.ROOT + "/examples/"))
              .toList();
      String printed =
          Cli.ok(
                  words,
                  command.contains(" run ")
                      ? List.of("--input=" + Cli.ROOT.resolve("examples/orders.csv"))
                      : List.of())
              .out();
      assertThat(
          manual,
          containsString(
              command + "\n" + printed.replaceFirst("(?s)Much was.*|Everything is in.*", "")));
    }
  }

  @Test
  void filteredRecordMovesTheWatermarkOnlyByAReadableTimeThatIsNotInTheFuture() throws IOException {
    Path input =
        sales(
            "00:01,a,1 soon,test,x 2999-01-01T00:00:00Z,test,1 00:02,a,2 00:12,test,x 00:03,a,4"
                + " 00:04,,8 00:05,b,x 00:15,test,1 00:06,a,16");
    List<String> where = List.of("--where=shop <> 'test'");
    assertThat(
        run(input, where).exits(0).out(),
        allOf(containsString("--where left out 5."), containsString("1 unreadable + 5 filtered")));
    assertThat(ledger(), is("10 2 1 1 0 1 5"));
    assertThat(audit(), contains("unreadable 9 -", "too_late 11 00:00"));
    assertThat(
        "a replay must not judge it by a later clock",
        new Journal(Storage.at(out().toString())).read("main"),
        contains(Decision.future("main", 0, 2)));
    JsonNode profile =
        Cli.rows("profile", SUMS, where, "--tryDelays=0 --tryLateness=5s --input=" + input).get(0);
    assertThat(
        Cli.pick(List.of(profile), "events filtered candidates/0/late candidates/0/tooLate"),
        contains("4 5 1 1"));
    Cli.ok("report", out(), "--report=" + dir.resolve("r.html"));
    assertThat(Files.readString(dir.resolve("r.html")), containsString("<b>5</b>filtered"));
    Cli.ok("reconcile --strategy=replay", out());
    assertThat(results(), contains("a 00:00 4 1 23"));
    edit(
        "receipts",
        lines ->
            lines.stream().map(line -> line.replace("\"filtered\":5", "\"filtered\":4")).toList());
    assertThat(
        Cli.run("verify", out()).exits(3).err(),
        containsString("the reader filtered 5 records, and the receipts have 4"));
  }

  @Test
  void filteredRecordsDoNotThinTheCanaryAndLeavingOutAllIsSaid() throws IOException {
    Path input = sales("00:01,a,1 00:02,a,x " + "00:03,test,1 ".repeat(200));
    run(input, List.of("--where=shop = 'a'"), "--failIfAuditedOver=10%").exits(4);
    assertThat(
        run(input, List.of("--where=shop = 'A'"), "--overwrite").exits(0).out(),
        containsString("left out every record"));
  }

  @Test
  void timeKeyAndIdMayBeComputedAndEachSourceMayHaveItsOwnExpressions() throws IOException {
    write(
        "web.csv",
        "day;clock;sku;amount;order\n"
            + "01.01.2024;00:00:02;Oslo-1;1.000,50;7\n"
            + "01.01.2024;00:00:02;OSLO-2;1.000,50;7\n");
    write(
        "app.jsonl",
        "{\"type\":\"ping\",\"at\":\"never\"}\n"
            + "{\"type\":\"sale\",\"at\":1704067201,\"sku\":\"oslo-9\",\"pay\":{\"cents\":250},\"order\":\"007\"}\n");
    Path config =
        write(
            "job.yaml",
            """
            timeField: time
            keyField: shop
            idField: id
            aggregate: sum:amount,first:id,last:id,p50:amount,approxDistinct:sku
            window: 10s
            watermarkDelay: 0
            allowedLateness: 0
            fields:
              shop: LOWER(SPLIT_PART(sku, '-', 1))
              id: '"order"'
              spare: 1 + 1
            sources:
              - name: web
                input: DIR/web.csv
                fields:
                  time: day || ' ' || clock
                  amount: amount * 2
              - name: app
                input: DIR/app.jsonl
                where: type = 'sale'
                fields: {time: at * 1000, amount: pay.cents / 100}
            """
                .replace("DIR", dir.toString()));
    assertThat(
        Cli.ok("run --config=" + config, "--output=" + out()).err(),
        containsString("--fields.spare has no effect"));
    assertThat(
        rows("key/shop count sum_amount first_id last_id p50_amount approxDistinct_sku"),
        contains("oslo 2 2003.50 007 7 2.5 2"));
    assertThat(audit(), contains("duplicate 3 00:00"));
  }

  @Test
  void fieldIsInItsSourcesZoneAndLiteralsAndTheCalendarAreInTheJobs() throws IOException {
    write("tokyo.csv", "time,amount\n2024-03-04 19:00,1\n2024-03-04 21:00,2\n");
    Path config =
        write(
            "job.yaml",
            """
            timeField: time
            timeZone: Europe/Berlin
            where: time >= '2024-03-04 12:00'
            fields: {hour: EXTRACT(HOUR FROM time)}
            keyField: hour
            aggregate: sum:amount
            window: 1d
            watermarkDelay: 0
            allowedLateness: 0
            sources:
              - {name: tokyo, input: DIR/tokyo.csv, timeZone: Asia/Tokyo}
            """
                .replace("DIR", dir.toString()));
    Cli.ok("run --config=" + config, "--output=" + out());
    assertThat(rows("key/hour sum_amount"), contains("13 2"));
  }

  @Test
  void eachNightsFileHasItsOwnFormatOrGoesByTheEarlierOnes() throws IOException {
    List<String> job = List.of("--incremental", "--where=due >= '2024-03-01'");
    sales("in/1.csv", "time,shop,amount,due", "00:01,a,1,3/14/2024 00:01,a,2,12/31/2023");
    run(dir.resolve("in"), job).exits(0);
    sales("in/2.csv", "time,shop,amount,due", "00:02,a,4,4/2/2024 00:02,a,8,2/4/2024");
    sales("in/3.csv", "time,shop,amount,due", "00:03,a,16,14.03.2024 00:03,a,32,03.02.2024");
    run(dir.resolve("in"), job, "--finish").exits(0);
    assertThat(rows("sum_amount"), contains("21"));
  }

  @Test
  void firstAndLastGoByPositionInArrivalOrderAndInAFileThatCameLater() throws IOException {
    sales(
        "in/part-2.csv",
        "time,arrived,shop,amount,status",
        "00:01,00:03,a,1,second 00:01,00:02,a,1,third 00:09,00:09,test,1,x");
    run(
            dir.resolve("in"),
            "--arrivalField=arrived --aggregate=first:status,last:status",
            List.of("--where=shop = 'a'"))
        .exits(0);
    assertThat(rows("first_status last_status"), contains("second third"));
    sales(
        "in/part-1.csv",
        "time,arrived,shop,amount,status",
        "00:01,00:08,a,1,first 00:00,00:08,test,1,x");
    Cli.ok("reconcile --strategy=backfill", out());
    assertThat(rows("first_status last_status"), contains("first third"));
    assertThat(ledger(), is("5 2 0 1 0 0 2"));
    Cli.ok("report", out(), "--report=" + dir.resolve("r.html"));
    assertThat(
        Files.readString(dir.resolve("r.html")),
        containsString("The count stands at 3. It is not signed."));
  }

  @Test
  void repairGoesThroughTheExpressions() throws IOException {
    run(
            sales("00:01,a,1 00:02,a,0"),
            "--aggregate=last:part --fields.part=8/amount --where=amount<9")
        .exits(0);
    String repair =
        "{\"id\":\""
            + Cli.pick(Cli.rows("audit", out()), "id").get(0)
            + "\",\"record\":\"2024-01-01T00:00:02Z,a,%d\"}";
    assertThat(
        Cli.run("reconcile", out(), "--repair=" + write("r.jsonl", repair.formatted(9)))
            .exits(2)
            .err(),
        containsString("--where leaves out the repair"));
    Cli.ok("reconcile", out(), "--repair=" + write("r.jsonl", repair.formatted(2)));
    assertThat(rows("count last_part"), contains("2 4"));
  }

  @Tag("servers")
  @ParameterizedTest
  @ValueSource(strings = {"--runner=DirectRunner", Cli.FLINK + " --checkpointingInterval=300"})
  void streamCorrectsEachAggregateAcrossARestart(String runner) throws Exception {
    Kafka topic = Kafka.topic(1);
    int port = LocalBroker.freePort();
    String job =
        runner
            + " --where=amount>0 --fields.who='k'||amount"
            + " --aggregate=distinct:who,first:who,p50:amount,avg:amount";
    String paths = "final count distinct_who first_who p50_amount";
    topic.send(0, Kafka.sale("00:05", 4), Kafka.sale("00:06", 4), Kafka.sale("00:11", 0));
    try (Background first = follow(topic.url(), job, "--metricsPort=" + port)) {
      first.until(
          () -> {
            read();
            return rows(paths);
          },
          contains("false 2 1 k4 4"));
      first.until(
          () ->
              new String(
                  URI.create("http://127.0.0.1:" + port + "/metrics")
                      .toURL()
                      .openStream()
                      .readAllBytes(),
                  UTF_8),
          allOf(
              containsString("verdict=\"filtered\"} 1"), containsString("verdict=\"on_time\"} 2")));
    }
    assertThat(
        Cli.pick(Cli.rows("results --window=1m", out()), "final distinct_who"),
        contains("false 1"));
    assertThat(
        Cli.run(
                "run",
                SUMS,
                job,
                "--fields.who=amount --timeFormat=iso --input=" + topic.url(),
                "--output=" + out())
            .exits(2)
            .err(),
        containsString("--fields.who was"));
    try (Background second = follow(topic.url(), job)) {
      topic.send(0, Kafka.sale("00:01", 1), Kafka.sale("00:02", 2));
      second.until(() -> rows(paths), contains("false 4 3 k1 2"));
      assertThat(
          Cli.run("results --window=1m", out()).exits(2).err(),
          containsString("is not final, and only a final row keeps what distinct_who"));
      topic.send(0, Kafka.sale("00:30", 0));
      second.until(() -> rows(paths), contains("true 4 3 k1 2"));
      second.until(this::ledger, is("6 2 2 0 0 0 2"));
    }
    assertThat(
        Cli.pick(Cli.rows("results --window=1m", out()), "final timing avg_amount"),
        contains("false EARLY 2.75"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          --where=1<amuont | has no field "amuont" for --where at character 3 (did you mean "amount"?)
          --where=shop="zzzz" | text goes in 'single quotes'
          --fields.net=amount --aggregate=sum:nett | (did you mean "net"?)
          --fields.net=net+1 --aggregate=sum:net | in its own expression, a name means the input's field
          --fields.a=b --fields.b=a | a cycle: a -> b -> a
          --fields.time=1 | uses no field of the input
          --fields.big=amount>1 --aggregate=sum:big | this is a condition, where a number is needed
          --aggregate=p101:amount | is not an aggregate
          --windowOffset=10s | --windowOffset must be shorter than the window
          --slide=5s --windowOffset=5s | --windowOffset must be shorter than the slide
          --window= --sessionGap=5s --windowOffset=1s | --sessionGap cannot go with --windowOffset
          """)
  void mistakeIsRefusedBeforeAnythingIsWritten(String options, String cause) throws IOException {
    Path input = sales("00:01,a,1");
    assertThat(
        Cli.run("validate", SUMS, options, "--input=" + input).exits(2).err(),
        containsString(cause));
    assertThat(run(input, options).exits(2).err(), containsString(cause));
    assertThat(Files.exists(out()), is(false));
  }

  @ParameterizedTest
  @ValueSource(strings = {"--runner=DirectRunner", Cli.FLINK + " --numberOfExecutionRetries=100"})
  void exactDistinctPastItsLimitNamesApproxDistinct(String runner) throws IOException {
    Path input =
        sales(
            IntStream.range(0, 8500)
                .mapToObj(i -> "00:01,a," + i)
                .collect(Collectors.joining(" ")));
    assertThat(
        run(
                input,
                runner,
                "--aggregate=distinct:long --fields.long=amount||'" + "x".repeat(4000) + "'")
            .exits(2)
            .err(),
        containsString("limit of distinct; use approxDistinct"));
  }
}
