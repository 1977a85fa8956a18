package dev.latecomer.scenario;

import static dev.latecomer.scenario.Way.timeline;
import static dev.latecomer.testing.Expect.corrected;
import static dev.latecomer.testing.Expect.exactly;
import static dev.latecomer.testing.Expect.onTime;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.latecomer.aggregate.CombineInWindows;
import dev.latecomer.aggregate.Result;
import dev.latecomer.testing.Timeline;
import dev.latecomer.window.WindowPolicy;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A stream that never ends shows each result as soon as it is due, with or without ids. Every
 * timeline ends with a jump to the end of time, which fires only final results, so a provisional
 * result that was held back is missing.
 */
@ParameterizedClass
@MethodSource("dev.latecomer.scenario.Way#onEveryEngine")
class WhenResultsAppearTest {
  private static final Duration HOUR = Duration.standardHours(1);
  private static final Duration TEN = Duration.standardSeconds(10);

  private final Engine engine;
  private final Way way;

  WhenResultsAppearTest(Engine engine, Way way) {
    this.engine = engine;
    this.way = way;
  }

  /** Values with the same tens are retries of each other. */
  private PCollection<Result<String, Long>> provisional(
      Pipeline pipeline, WindowPolicy policy, boolean ids, Timeline<String, Long> timeline) {
    CombineInWindows<String, Long, Long> sum = CombineInWindows.perKey(Sum.ofLongs(), policy);
    return way.apply(
            pipeline, timeline, ids ? sum.withDeduplication(value -> "" + value / 10) : sum)
        .results()
        .apply("Provisional", Filter.by(result -> !result.isFinal()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void fixedWindowsCloseAndAreCorrectedWithoutAnotherWatermark(boolean ids) {
    Pipeline pipeline = engine.newPipeline();
    var timeline =
        timeline()
            .event("00:01", "a", 10L)
            .watermark("00:01")
            .event("00:12", "a", 20L)
            .watermark("00:12")
            .event("00:25", "a", 40L)
            .watermark("00:25")
            .event("00:02", "a", 80L)
            .event("00:03", "new", 160L);
    exactly(
        provisional(
            pipeline,
            WindowPolicy.of(FixedWindows.of(TEN), HOUR),
            ids,
            ids ? timeline.event("00:01", "a", 11L).event("00:02", "a", 81L) : timeline),
        onTime("a", "00:00", 10L),
        onTime("a", "00:10", 20L),
        corrected("a", "00:00", 90L),
        corrected("new", "00:00", 160L));
    assertThat(Engine.run(pipeline), is(0L));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void slidingWindowsCloseOneByOne(boolean ids) {
    Pipeline pipeline = engine.newPipeline();
    exactly(
        provisional(
            pipeline,
            WindowPolicy.of(SlidingWindows.of(TEN.multipliedBy(2)).every(TEN), HOUR),
            ids,
            timeline().event("00:11", "a", 10L).watermark("00:25").event("00:12", "a", 20L)),
        onTime("a", "00:00", 10L),
        corrected("a", "00:00", 30L));
    assertThat(Engine.run(pipeline), is(0L));
  }
}
