package dev.latecomer.example;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.latecomer.aggregate.CombineInWindows;
import dev.latecomer.route.DroppedForLateness;
import dev.latecomer.testing.Expect;
import dev.latecomer.testing.Timeline;
import dev.latecomer.window.WindowPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;
import org.junit.jupiter.api.Test;

/** The example in docs/library.md, which quotes the lines between the markers. */
class SalesTotalsTest {
  @Test
  void lateSaleCorrectsTheTotalAndATooLateOneIsHandedBack() {
    Pipeline pipeline = Pipeline.create();

    // example
    Timeline<String, Long> timeline =
        Timeline.of(StringUtf8Coder.of(), VarLongCoder.of())
            .event("01:00", "oslo", 100L)
            .watermark("10:00")
            .event("09:00", "oslo", 20L)
            .watermark("15:00")
            .event("08:00", "oslo", 3L);
    PCollection<KV<String, Long>> keyed = pipeline.apply(timeline.stream());
    // example
    WindowPolicy policy =
        WindowPolicy.of(FixedWindows.of(Duration.standardMinutes(10)), Duration.standardMinutes(5));
    var sales = keyed.apply("SumSales", CombineInWindows.perKey(Sum.ofLongs(), policy));
    // example
    Expect.exactly(
        sales.results(),
        Expect.onTime("oslo", "00:00", 100L),
        Expect.corrected("oslo", "00:00", 120L),
        Expect.finalLate("oslo", "00:00", 120L));
    Expect.exactly(sales.tooLate(), Expect.judged("oslo", "00:00", 3L));
    assertThat(DroppedForLateness.in(pipeline.run()), is(0L));
    // example
  }

  @Test
  void manualQuotesThisExample() throws IOException {
    Path root = Path.of(System.getProperty("project.root"));
    String[] parts =
        Files.readString(root.resolve("src/test/java/dev/latecomer/example/SalesTotalsTest.java"))
            .split("    // example\n");
    for (int i = 1; i <= 3; i++) {
      assertThat(
          Files.readString(root.resolve("docs/library.md")), containsString(parts[i].indent(-4)));
    }
  }
}
