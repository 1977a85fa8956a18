package dev.latecomer.example;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import dev.latecomer.harness.Background;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.Kafka;
import dev.latecomer.testing.Timeline;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compiles and runs the Java of the README and the manual, as the pages have it. In a program here,
 * {@code [[text]]} stands for the pages' one block that holds the text.
 */
class ManualProgramsTest {
  private static final Pattern BLOCK = Pattern.compile("(?s)```java\n(.*?)```");
  private static final Pattern QUOTE = Pattern.compile("\\[\\[(.*?)]]");
  private static final String CLASS =
      """
      package dev.latecomer.example;

      import static org.hamcrest.MatcherAssert.assertThat;
      import static org.hamcrest.Matchers.is;

      import dev.latecomer.aggregate.*;
      import dev.latecomer.amend.*;
      import dev.latecomer.example.ManualProgramsTest.*;
      import dev.latecomer.join.*;
      import dev.latecomer.kafka.*;
      import dev.latecomer.keep.*;
      import dev.latecomer.route.*;
      import dev.latecomer.rows.*;
      import dev.latecomer.sink.*;
      import dev.latecomer.stamp.*;
      import dev.latecomer.testing.*;
      import dev.latecomer.window.*;
      import org.apache.beam.sdk.Pipeline;
      import org.apache.beam.sdk.coders.*;
      import org.apache.beam.sdk.io.kafka.*;
      import org.apache.beam.sdk.testing.PAssert;
      import org.apache.beam.sdk.transforms.*;
      import org.apache.beam.sdk.transforms.windowing.*;
      import org.apache.beam.sdk.values.*;
      import org.apache.kafka.common.serialization.StringDeserializer;
      import org.joda.time.*;
      import java.util.Map;

      class %s {
        static void run(String folder) throws Exception {
          Pipeline pipeline = Pipeline.create();
          %s
        }
      }
      """;

  private static final String SALES =
      """
      [[Timeline.of]]
      [[SumSales]]
      [[KeepTooLate]]
      [[RollUpResults]]
      Expect.exactly(
          hourly.apply(Filter.by(Result::isFinal)), Expect.finalLate("norway", "00:00", 120L));
      [[intoWindows]]
      Expect.exactly(routed.tooLate(), Expect.judged("oslo", "00:00", 3L));
      [[Expect.exactly]]
      """;

  private static final String CLICKS =
      """
      var kafka = dev.latecomer.harness.Kafka.topic(1, Map.of("retention.ms", "-1"));
      String broker = dev.latecomer.harness.Kafka.BROKER.address();
      String topic = kafka.topic();
      ManualProgramsTest.send(topic, "00:05", "01:10", "00:06", "03:10", "00:07");
      pipeline.getOptions().as(org.apache.beam.runners.direct.DirectOptions.class).setBlockOnRun(false);
      [[StampKafka]]
      var running = pipeline.run();
      try {
        ManualProgramsTest.awaitLedger(folder, "5 1 1 1");
      } finally {
        running.cancel();
      }
      Pipeline repair = Pipeline.create();
      [[FoldTooLate]]
      repair.run().waitUntilFinish();
      """;

  private static final String READINGS =
      """
      int meters = 2;
      var coder = KvCoder.of(StringUtf8Coder.of(), VarLongCoder.of());
      var policy = WindowPolicy.of(FixedWindows.of(Duration.standardMinutes(1)), Duration.ZERO);
      var sum = CombineInWindows.<String, Long, Long>perKey(Sum.ofLongs(), policy);
      var readings =
          pipeline.apply(
              Create.of(
                  new Reading(0, 2, Timeline.at("00:05"), "high", 1),
                  new Reading(0, 1, Timeline.at("01:10"), "high", 2),
                  new Reading(1, 3, Timeline.at("00:06"), "high", 4)));
      [[StampWatermarks]]
      Expect.exactly(sums.tooLate(), Expect.judged("high", "00:00", 1L));
      pipeline.run().waitUntilFinish();
      """;

  private static final String FIELDS =
      """
      var policy = WindowPolicy.of(FixedWindows.of(Duration.standardMinutes(1)), Duration.ZERO);
      var schema =
          org.apache.beam.sdk.schemas.Schema.builder()
              .addInt64Field("line").addInt64Field("time").addStringField("shop").addInt32Field("amount")
              .build();
      var rows =
          pipeline.apply(
              Create.of(
                      Row.withSchema(schema).addValues(1L, 5L, "oslo", 20).build(),
                      Row.withSchema(schema).addValues(2L, 6L, "oslo", 3).build())
                  .withRowSchema(schema));
      [[RowFields]]
      PAssert.that(
              totals.results().apply(Filter.by(Result::isFinal))
                  .apply(MapElements.into(TypeDescriptors.longs()).via(one -> one.value().getInt64("sum_amount"))))
          .containsInAnyOrder(23L);
      pipeline.run().waitUntilFinish();
      """;

  private static final String ORDERS =
      """
      var total = new Total();
      var policy = WindowPolicy.of(FixedWindows.of(Duration.standardMinutes(10)), Duration.ZERO);
      var stamped =
          pipeline.apply(
              Timeline.of(StringUtf8Coder.of(), SerializableCoder.of(Order.class))
                  .event("01:00", "oslo", new Order("a", 1, false, 100))
                  .event("02:00", "oslo", new Order("b", 1, false, 20))
                  .event("01:00", "oslo", new Order("a", 2, false, 103))
                  .event("02:00", "oslo", new Order("b", 2, true, 20))
                  .stampedStream());
      [[CombineLatest]]
      Expect.exactly(
          orders.results().apply(Filter.by(Result::isFinal)),
          Expect.finalOnTime("oslo", "00:00", 103L));
      pipeline.run().waitUntilFinish();
      """;

  private static final String RATES =
      """
      var policy = WindowPolicy.of(FixedWindows.of(Duration.standardMinutes(10)), Duration.standardMinutes(5));
      var coder = KvCoder.of(StringUtf8Coder.of(), VarLongCoder.of());
      var rates =
          pipeline.apply(
              "Rates",
              Timeline.of(StringUtf8Coder.of(), VarLongCoder.of())
                  .event("00:00", "NOK", 20L)
                  .watermark("11:00")
                  .event("00:00", "NOK", 2L)
                  .stampedStream());
      var stamp =
          StampWatermarks.<Sale>inLanes(1, sale -> 0, Sale::amount)
              .byEventTime(sale -> Timeline.at("01:00"), Duration.ZERO);
      var sales =
          pipeline.apply(Create.of(new Sale("oslo", "NOK", 7), new Sale("oslo", "SEK", 9))).apply(stamp);
      [[JoinAsOf]]
      Expect.exactly(euros.apply(Filter.by(Result::isFinal)), Expect.finalLate("oslo", "00:00", 14L));
      PAssert.that(
              priced.neverMatched()
                  .apply(MapElements.into(TypeDescriptors.strings()).via(one -> one.value().currency())))
          .containsInAnyOrder("SEK");
      pipeline.run().waitUntilFinish();
      """;

  private static final String ROWS =
      """
      String url = "lines:" + folder + "/sent";
      var rows = pipeline.apply(Create.of("{", ManualProgramsTest.ROW));
      [[SendRows]]
      PAssert.that(
              refused
                  .apply(Flatten.pCollections())
                  .apply(MapElements.into(TypeDescriptors.strings()).via(Refusal::row)))
          .containsInAnyOrder("{");
      pipeline.run().waitUntilFinish();
      """;

  static final String ROW =
      """
      {"key":{"shop":"oslo"},"windowStart":"2024-01-01T00:00:00Z","windowEnd":"2024-01-01T00:10:00Z",\
      "timing":"ON_TIME","final":true,"sum_amount":5,"count":1,"lateCount":0,"revision":6}\
      """;

  private static final Set<String> BLOCKS = new LinkedHashSet<>();

  @TempDir Path folder;
  @TempDir Path classes;

  record Order(String id, long version, boolean isCancelled, long amount) implements Serializable {}

  record Sale(String shop, String currency, long amount) implements Serializable {}

  record Reading(int meter, long number, org.joda.time.Instant time, String street, long watts)
      implements Serializable {}

  static final class Total extends Combine.CombineFn<Order, Long, Long> {
    private static final long serialVersionUID = 1;

    @Override
    public Long createAccumulator() {
      return 0L;
    }

    @Override
    public Long addInput(Long sum, Order order) {
      return sum + order.amount();
    }

    @Override
    public Long mergeAccumulators(Iterable<Long> sums) {
      long total = 0;
      for (long sum : sums) {
        total += sum;
      }
      return total;
    }

    @Override
    public Long extractOutput(Long sum) {
      return sum;
    }
  }

  @BeforeAll
  static void readThePages() throws IOException {
    List<Path> pages = new ArrayList<>(List.of(Cli.ROOT.resolve("README.md")));
    try (Stream<Path> docs = Files.list(Cli.ROOT.resolve("docs"))) {
      docs.filter(page -> page.toString().endsWith(".md")).forEach(pages::add);
    }
    for (Path page : pages) {
      BLOCK.matcher(Files.readString(page)).results().forEach(block -> BLOCKS.add(block.group(1)));
    }
  }

  @Test
  void lateSaleCorrectsTheTotalAndATooLateOneIsHandedBack() throws Exception {
    run("Sales", SALES);
  }

  @Test
  @Tag("servers")
  void clicksAreCountedProvedAndRepaired() throws Exception {
    run("Clicks", CLICKS);

    assertThat(
        Cli.pick(Cli.rows("results", folder), "value timing"),
        contains("3 RECONCILED", "1 ON_TIME"));
  }

  static void send(String topic, String... times) throws Exception {
    try (var producer = Kafka.producer(Map.of())) {
      for (String time : times) {
        producer
            .send(
                new ProducerRecord<>(
                    topic, 0, Timeline.at(time).getMillis(), new byte[] {'/'}, new byte[0]))
            .get();
      }
    }
  }

  static void awaitLedger(String folder, String figures) {
    Background.patiently()
        .until(
            () ->
                Cli.pick(
                    Cli.run("verify", folder, "--format=json").json(), "read onTime late tooLate"),
            contains(figures));
  }

  @Test
  void readingsAreJudgedByTheirMetersWatermark() throws Exception {
    run("Readings", READINGS);
  }

  @Test
  void rowsAreSummedByTheirFieldsNames() throws Exception {
    run("Fields", FIELDS);
  }

  @Test
  void onlyTheLatestVersionOfAnOrderCounts() throws Exception {
    run("Orders", ORDERS);
  }

  @Test
  void correctedRateAmendsTheSale() throws Exception {
    run("Rates", RATES);
  }

  @Test
  void rowsReachTheSinkAndTheRefusedOnesComeBack() throws Exception {
    run("Rows", ROWS);

    assertThat(
        Cli.pick(
            Files.readAllLines(folder.resolve("sent")).stream().map(Cli::parse).toList(),
            "key/shop count"),
        contains("oslo 1"));
  }

  @Test
  void everyBlockOfJavaIsInAProgram() {
    String programs = filledIn(SALES + CLICKS + READINGS + FIELDS + ORDERS + RATES + ROWS);

    assertThat(BLOCKS.stream().filter(block -> !programs.contains(block)).toList(), is(List.of()));
  }

  private static String filledIn(String program) {
    return QUOTE
        .matcher(program)
        .replaceAll(
            quote -> {
              List<String> blocks =
                  BLOCKS.stream().filter(block -> block.contains(quote.group(1))).toList();
              assertThat("Blocks with " + quote.group(1), blocks, hasSize(1));
              return Matcher.quoteReplacement(blocks.get(0));
            });
  }

  private void run(String title, String program) throws Exception {
    String name = "Manual" + title;
    Path source =
        Files.writeString(
            classes.resolve(name + ".java"), CLASS.formatted(name, filledIn(program)));
    var errors = new ByteArrayOutputStream();
    String classPath = System.getProperty("java.class.path");
    int exit =
        ToolProvider.getSystemJavaCompiler()
            .run(null, errors, errors, "-proc:none", "-cp", classPath, source.toString());
    assertThat(errors.toString(), exit, is(0));
    // Beam copies a pipeline's functions through this test's own class loader.
    MethodHandles.lookup()
        .defineClass(Files.readAllBytes(classes.resolve(name + ".class")))
        .getDeclaredMethod("run", String.class)
        .invoke(null, folder.toString());
  }
}
