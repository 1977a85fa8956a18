package dev.latecomer.scenario;

import static dev.latecomer.scenario.Way.timeline;
import static dev.latecomer.testing.Expect.corrected;
import static dev.latecomer.testing.Expect.exactly;
import static dev.latecomer.testing.Expect.finalLate;
import static dev.latecomer.testing.Expect.finalOnTime;
import static dev.latecomer.testing.Expect.judged;
import static dev.latecomer.testing.Expect.onTime;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.latecomer.aggregate.CombineInWindows;
import dev.latecomer.aggregate.Combined;
import dev.latecomer.testing.Timeline;
import dev.latecomer.window.WindowPolicy;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.joda.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Windows of 10 seconds with 5 seconds of allowed lateness. */
@ParameterizedClass
@MethodSource("dev.latecomer.scenario.Way#onEveryEngine")
class FixedWindowsTest {
  private static final WindowPolicy POLICY =
      WindowPolicy.of(FixedWindows.of(Duration.standardSeconds(10)), Duration.standardSeconds(5));

  private final Pipeline pipeline;
  private final Way way;

  FixedWindowsTest(Engine engine, Way way) {
    this.pipeline = engine.newPipeline();
    this.way = way;
  }

  private Combined<String, Long, Long> sum(WindowPolicy policy, Timeline<String, Long> timeline) {
    return way.apply(pipeline, timeline, CombineInWindows.perKey(Sum.ofLongs(), policy));
  }

  @AfterEach
  void runAndDropNothing() {
    assertThat("dropped for lateness", Engine.run(pipeline), is(0L));
  }

  @Test
  void onTimeEventsGiveAnOnTimeAndAFinalResult() {
    var sums =
        sum(
            POLICY,
            timeline()
                .event("00:01", "a", 1L)
                .event("00:02", "a", 2L)
                .watermark("00:10")
                .watermark("00:15"));
    exactly(sums.results(), onTime("a", "00:00", 3L), finalOnTime("a", "00:00", 3L));
    exactly(sums.corrections());
    exactly(sums.late());
    exactly(sums.tooLate());
  }

  @Test
  void eventBehindTheWatermarkIsOnTimeWhileItsWindowIsOpen() {
    var sums =
        sum(POLICY, timeline().watermark("00:08").event("00:01", "a", 1L).watermark("00:10"));
    exactly(sums.results(), onTime("a", "00:00", 1L), finalOnTime("a", "00:00", 1L));
    exactly(sums.late());
  }

  @Test
  void lateEventsCorrectOnlyTheirOwnKeys() {
    var sums =
        sum(
            POLICY,
            timeline()
                .event("00:01", "a", 1L)
                .event("00:01", "c", 8L)
                .watermark("00:11")
                .event("00:02", "a", 2L)
                .watermark("00:12")
                .event("00:03", "b", 4L)
                .watermark("00:13"));
    exactly(
        sums.results(),
        onTime("a", "00:00", 1L),
        onTime("c", "00:00", 8L),
        corrected("a", "00:00", 3L),
        corrected("b", "00:00", 4L),
        finalLate("a", "00:00", 3L),
        finalLate("b", "00:00", 4L),
        finalOnTime("c", "00:00", 8L));
    exactly(
        sums.corrections(),
        corrected("a", "00:00", 3L),
        corrected("b", "00:00", 4L),
        finalLate("a", "00:00", 3L),
        finalLate("b", "00:00", 4L));
    exactly(sums.late(), judged("a", "00:00", 2L), judged("b", "00:00", 4L));
    exactly(sums.tooLate());
  }

  @Test
  void eventsAfterExpiryAreAuditedEvenForANewKeyAndLeaveTheSumUnchanged() {
    var sums =
        sum(
            POLICY,
            timeline()
                .event("00:01", "a", 1L)
                .watermark("00:10")
                .watermark("00:30")
                .event("00:02", "a", 2L)
                .event("00:03", "new", 4L));
    exactly(sums.results(), onTime("a", "00:00", 1L), finalOnTime("a", "00:00", 1L));
    exactly(sums.tooLate(), judged("a", "00:00", 2L), judged("new", "00:00", 4L));
  }

  @Test
  void oneMillisecondEitherSideOfEachBoundary() {
    var sums =
        sum(
            POLICY,
            timeline()
                .watermark("00:09.999")
                .event("00:09.999", "a", 1L)
                .event("00:10", "a", 16L)
                .watermark("00:10")
                .event("00:09.999", "a", 2L)
                .watermark("00:14.999")
                .event("00:00", "a", 4L)
                .watermark("00:15")
                .event("00:09.999", "a", 8L));
    exactly(
        sums.results(),
        onTime("a", "00:00", 1L),
        corrected("a", "00:00", 3L),
        corrected("a", "00:00", 7L),
        finalLate("a", "00:00", 7L),
        finalOnTime("a", "00:10", 16L));
    exactly(sums.late(), judged("a", "00:00", 2L), judged("a", "00:00", 4L));
    exactly(sums.tooLate(), judged("a", "00:00", 8L));
  }

  @Test
  void watermarkThatJumpsPastCloseAndExpiryGivesOneFinalResult() {
    var sums =
        sum(
            POLICY,
            timeline()
                .event("00:01", "a", 1L)
                .event("00:02", "a", 2L)
                .watermark("05:00")
                .event("05:01", "a", 4L));
    exactly(sums.results(), finalOnTime("a", "00:00", 3L), finalOnTime("a", "05:00", 4L));
  }

  @Test
  void finalOnlyFiresOnceWithTheCorrectionsIn() {
    var sums =
        sum(
            POLICY.withFinalOnly(),
            timeline()
                .event("00:01", "a", 1L)
                .watermark("00:11")
                .event("00:02", "a", 2L)
                .watermark("00:15"));
    exactly(sums.results(), finalLate("a", "00:00", 3L));
  }
}
