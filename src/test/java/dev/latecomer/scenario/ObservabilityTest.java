package dev.latecomer.scenario;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.hasItems;
import static org.hamcrest.Matchers.is;

import dev.latecomer.aggregate.CombineInWindows;
import dev.latecomer.route.RouteLateData;
import dev.latecomer.route.VerdictCounts;
import dev.latecomer.testing.Timeline;
import dev.latecomer.window.WindowPolicy;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.transforms.display.HasDisplayData;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.joda.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What a runner's console gets from the transforms. */
class ObservabilityTest {
  private static final Duration TEN = Duration.standardSeconds(10);
  private static final WindowPolicy POLICY =
      WindowPolicy.of(SlidingWindows.of(TEN.multipliedBy(2)).every(TEN), TEN);
  private static final CombineInWindows<String, Long, Long> SUM =
      CombineInWindows.perKey(Sum.ofLongs(), POLICY);

  /**
   * In two windows each: three on time, a 3 that is late for one, and a 4 that is late and too
   * late.
   */
  private static final Timeline<String, Long> TIMELINE =
      Way.timeline()
          .event("00:11", "a", 1L)
          .event("00:11", "a", 1L)
          .event("00:12", "a", 2L)
          .watermark("00:20")
          .event("00:13", "a", 3L)
          .watermark("00:30")
          .event("00:14", "a", 4L);

  @ParameterizedTest
  @MethodSource("dev.latecomer.scenario.Way#perKeyOnEveryEngine")
  void eachElementCountsOnceForEachWindow(Engine engine, Way way) {
    Pipeline pipeline = engine.newPipeline();
    way.apply(pipeline, TIMELINE, SUM);
    assertThat(VerdictCounts.in(Engine.finish(pipeline)), is(new VerdictCounts(7, 2, 1, 0)));
  }

  @ParameterizedTest
  @MethodSource("dev.latecomer.scenario.Way#perKeyOnEveryEngine")
  void duplicateHasNoOtherVerdict(Engine engine, Way way) {
    Pipeline pipeline = engine.newPipeline();
    way.apply(pipeline, TIMELINE, SUM.withDeduplication(String::valueOf));
    assertThat(VerdictCounts.in(Engine.finish(pipeline)), is(new VerdictCounts(5, 2, 1, 2)));
  }

  @Test
  void routerAloneCountsToo() {
    Pipeline pipeline = Engine.DIRECT.newPipeline();
    pipeline.apply(TIMELINE.stampedStream()).apply(RouteLateData.byStamps(POLICY));
    assertThat(VerdictCounts.in(Engine.finish(pipeline)), is(new VerdictCounts(7, 2, 1, 0)));
  }

  @Test
  void consoleShowsTheSettings() {
    assertThat(
        shown(SUM),
        hasItems("watermark=runner", "allowedLateness=10000", "size=20000", "period=10000"));
    assertThat(
        shown(SUM.withShards(3).withDeduplication(String::valueOf).stampedBatches()),
        hasItems(
            "watermark=stamps",
            "shards=3",
            "deduplicates=true",
            "combineFn=" + Sum.ofLongs().getClass().getName()));
    assertThat(
        shown(RouteLateData.byStamps(POLICY.withFinalOnly().withRunnerSlack(TEN))),
        hasItems("watermark=stamps", "finalOnly=true", "runnerSlack=10000"));
  }

  static List<String> shown(HasDisplayData transform) {
    return DisplayData.from(transform).items().stream()
        .map(item -> item.getKey() + "=" + item.getValue())
        .toList();
  }
}
