package dev.latecomer.scenario;

import static dev.latecomer.scenario.Way.timeline;
import static dev.latecomer.testing.Expect.corrected;
import static dev.latecomer.testing.Expect.early;
import static dev.latecomer.testing.Expect.exactly;
import static dev.latecomer.testing.Expect.finalLate;
import static dev.latecomer.testing.Expect.finalOnTime;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.latecomer.aggregate.CombineInWindows;
import dev.latecomer.aggregate.Result;
import dev.latecomer.aggregate.Timing;
import dev.latecomer.window.WindowPolicy;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Firings that are paced by the clock. */
@ParameterizedClass
@EnumSource(Way.class)
class ProcessingTimeTest {
  private static final WindowPolicy POLICY =
      WindowPolicy.of(FixedWindows.of(Duration.standardSeconds(10)), Duration.standardSeconds(5));
  private static final Semaphore EARLY_RESULTS = new Semaphore(0);

  private final Way way;

  ProcessingTimeTest(Way way) {
    this.way = way;
  }

  @Test
  void earlyResultsFireForChangedKeys() {
    Pipeline pipeline = Engine.DIRECT.newPipeline();
    var sums =
        way.apply(
            pipeline,
            timeline()
                .event("00:01", "a", 1L)
                .event("00:01", "b", 4L)
                .elapse("01:01")
                .event("00:02", "a", 2L)
                .elapse("01:01")
                .watermark("00:20"),
            CombineInWindows.perKey(
                Sum.ofLongs(), POLICY.withEarlyEvery(Duration.standardMinutes(1))));
    exactly(
        sums.results(),
        early("a", "00:00", 1L),
        early("b", "00:00", 4L),
        early("a", "00:00", 3L),
        finalOnTime("a", "00:00", 3L),
        finalOnTime("b", "00:00", 4L));
    assertThat(Engine.run(pipeline), is(0L));
  }

  @Test
  void earlyResultsHaveEventsWithIdsThatTheWatermarkHasNotPassed() {
    Pipeline pipeline = Engine.DIRECT.newPipeline();
    var sums =
        way.apply(
            pipeline,
            timeline()
                .event("00:01", "a", 10L)
                .elapse("01:01")
                .watermark("00:01")
                .event("00:02", "a", 20L)
                .event("00:01", "a", 11L)
                .elapse("01:01"),
            CombineInWindows.<String, Long, Long>perKey(
                    Sum.ofLongs(), POLICY.withEarlyEvery(Duration.standardMinutes(1)))
                .withDeduplication(value -> "" + value / 10));
    exactly(
        sums.results(),
        early("a", "00:00", 10L),
        early("a", "00:00", 30L),
        finalOnTime("a", "00:00", 30L));
    assertThat(Engine.run(pipeline), is(0L));
  }

  @Test
  void paceIsRefusedWithFinalOnlyInEitherOrder() {
    assertThrows(
        IllegalArgumentException.class,
        () -> POLICY.withFinalOnly().withEarlyEvery(Duration.millis(1)));
    assertThrows(
        IllegalArgumentException.class,
        () -> POLICY.withLateEvery(Duration.millis(1)).withFinalOnly());
  }

  @Test
  void lateEveryGathersCorrections() {
    Pipeline pipeline = Engine.DIRECT.newPipeline();
    var sums =
        way.apply(
            pipeline,
            timeline()
                .event("00:01", "a", 1L)
                .watermark("00:11")
                .event("00:02", "a", 2L)
                .event("00:03", "a", 4L)
                .elapse("01:01")
                .watermark("00:12"),
            CombineInWindows.perKey(
                Sum.ofLongs(), POLICY.withLateEvery(Duration.standardMinutes(1))));
    exactly(sums.corrections(), corrected("a", "00:00", 7L), finalLate("a", "00:00", 7L));
    assertThat(Engine.run(pipeline), is(0L));
  }

  /** Flink's TestStream cannot move the clock, so the timeline is held until the real one fires. */
  @Test
  void earlyResultFiresOnFlink() {
    Pipeline pipeline = Engine.FLINK.newPipeline();
    var timeline = timeline().event("00:01", "a", 1L).event("00:02", "wait", 0L).watermark("00:20");
    var combine =
        CombineInWindows.<String, Long, Long>perKey(
            Sum.ofLongs(), POLICY.withEarlyEvery(Duration.millis(10)));
    var sums =
        way == Way.RUNNER_WATERMARK
            ? pipeline
                .apply(timeline.stream())
                .apply(Filter.by(event -> passes(event)))
                .apply(combine)
            : pipeline
                .apply(timeline.stampedStream())
                .apply(Filter.by(event -> passes(event.value())))
                .apply((way == Way.STAMPED ? combine : combine.withShards(1)).stamped());
    sums.results().apply("Signal", Filter.by(result -> signals(result)));
    exactly(sums.results(), early("a", "00:00", 1L), finalOnTime("a", "00:00", 1L));
    assertThat(Engine.run(pipeline), is(0L));
  }

  private static boolean passes(KV<String, Long> event) {
    try {
      return !event.getKey().equals("wait") || !EARLY_RESULTS.tryAcquire(60, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static boolean signals(Result<String, Long> result) {
    EARLY_RESULTS.release(result.timing() == Timing.EARLY ? 1 : 0);
    return false;
  }
}
