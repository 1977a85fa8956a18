package dev.latecomer.scenario;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.latecomer.window.WindowPolicy;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.joda.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The job's columnar path shows each provisional row when it is due, and once. Every timeline ends
 * with a jump to the end of time, which fires only final rows.
 */
class WhenRowsAppearTest {
  private static final Duration HOUR = Duration.standardHours(1);
  private static final Duration TEN = Duration.standardSeconds(10);

  private static void assertRows(
      Engine engine, BlockTimeline timeline, boolean ids, String... expected) {
    Pipeline pipeline = engine.newPipeline();
    PAssert.that(timeline.rows(pipeline, 1, ids, false)).containsInAnyOrder(expected);
    assertThat(Engine.run(pipeline), is(0L));
  }

  @ParameterizedTest
  @CsvSource({"DIRECT,false", "DIRECT,true", "FLINK,false", "FLINK,true"})
  void fixedWindowsCloseAndAreCorrectedWithoutAnotherWatermark(Engine engine, boolean ids) {
    BlockTimeline timeline =
        new BlockTimeline(WindowPolicy.of(FixedWindows.of(TEN), HOUR), 0, 1)
            .sale("00:01", "a", 1, "x")
            .sale("00:12", "a", 2, "x")
            .sale("00:25", "a", 4, "x")
            .sale("00:02", "a", 8, "y")
            .sale("00:03", "new", 16, "y");
    assertRows(
        engine,
        ids
            ? timeline
                .sale("00:01", "a", 32, "x")
                .sale("00:02", "a", 64, "y")
                .sale("00:26", "a", 0, "z")
            : timeline,
        ids,
        "a 0-10 1 ON_TIME",
        "a 10-20 2 ON_TIME",
        "a 0-10 9 LATE",
        "new 0-10 16 LATE");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void slidingWindowsCloseOneByOne(boolean ids) {
    assertRows(
        Engine.DIRECT,
        new BlockTimeline(
                WindowPolicy.of(SlidingWindows.of(TEN.multipliedBy(2)).every(TEN), HOUR), 0, 1)
            .sale("00:11", "a", 1, "x")
            .sale("00:25", "b", 4, "x")
            .sale("00:12", "a", 2, "y"),
        ids,
        "a 0-20 1 ON_TIME",
        "a 0-20 3 LATE");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void earlyRowsAreOnlyForKeysThatChanged(boolean ids) {
    assertRows(
        Engine.DIRECT,
        new BlockTimeline(
                WindowPolicy.of(FixedWindows.of(TEN), HOUR)
                    .withEarlyEvery(Duration.standardSeconds(1)),
                0,
                1)
            .sale("00:01", "a", 1, "x")
            .elapse()
            .sale("00:02", "b", 2, "x")
            .elapse()
            .sale("00:02", "a", 4, "y")
            .elapse(),
        ids,
        "a 0-10 1 EARLY",
        "b 0-10 2 EARLY",
        "a 0-10 5 EARLY");
  }

  @Test
  void sessionsCloseAreCorrectedAndAreBridged() {
    assertRows(
        Engine.DIRECT,
        new BlockTimeline(WindowPolicy.of(Sessions.withGapDuration(TEN), HOUR), 0, 1)
            .sale("00:01", "a", 1, "")
            .sale("00:05", "a", 2, "")
            .sale("00:20", "a", 4, "")
            .elapse()
            .sale("00:50", "b", 0, "")
            .elapse()
            .sale("00:12", "a", 8, ""),
        false,
        "a 1-15 3 ON_TIME",
        "a 20-30 4 ON_TIME",
        "a 1-30 15 LATE");
  }

  @Test
  void openSessionsGetEarlyRows() {
    assertRows(
        Engine.DIRECT,
        new BlockTimeline(
                WindowPolicy.of(Sessions.withGapDuration(TEN), HOUR)
                    .withEarlyEvery(Duration.standardSeconds(1)),
                0,
                1)
            .sale("00:01", "a", 1, "")
            .elapse()
            .sale("00:05", "a", 2, "")
            .elapse(),
        false,
        "a 1-11 1 EARLY",
        "a 1-15 3 EARLY");
  }
}
