package dev.latecomer.scenario;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.latecomer.aggregate.CombineInWindows;
import dev.latecomer.aggregate.Combined;
import dev.latecomer.aggregate.Result;
import dev.latecomer.testing.Expect;
import dev.latecomer.testing.Timeline;
import dev.latecomer.window.Unwindow;
import dev.latecomer.window.WindowPolicy;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.transforms.FlatMapElements;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The worked example of Streaming Systems (Akidau, Chernyak and Lax), with 12:00 as time zero. */
@ParameterizedClass
@EnumSource(names = {"RUNNER_WATERMARK", "STAMPED"})
class PublishedExamplesTest {
  private static final FixedWindows TWO_MINUTES = FixedWindows.of(Duration.standardMinutes(2));
  private static final Duration MINUTE = Duration.standardMinutes(1);
  private static final Duration THOUSAND_DAYS = Duration.standardDays(1000);

  private final Pipeline pipeline = Engine.DIRECT.newPipeline();
  private final Way way;

  PublishedExamplesTest(Way way) {
    this.way = way;
  }

  /** Each step is its processing time, then a score and its event time, or W and a watermark. */
  private Combined<String, Long, Long> scores(WindowPolicy policy, boolean withTheSix) {
    String steps =
        "04:59 5 00:26, 05:39 7 02:24, 06:00 W 02:00, 06:13 3 03:39, 06:39 4 04:19, "
            + (withTheSix ? "06:39 6 00:53, " : "")
            + "07:06 8 03:06, 07:19 3 06:39, 07:30 W 04:00, 07:40 W 06:00, 08:19 9 01:25, 08:39 8"
            + " 07:26, 09:00 1 07:46, 09:30 W 08:30";
    Timeline<String, Long> timeline = Way.timeline();
    long now = 0;
    for (String step : steps.split(", ")) {
      String[] parts = step.split(" ");
      long at = Timeline.at(parts[0]).getMillis() / 1000;
      timeline =
          at == now
              ? timeline
              : timeline.elapse(String.format("%d:%02d", (at - now) / 60, (at - now) % 60));
      timeline =
          parts[1].equals("W")
              ? timeline.watermark(parts[2])
              : timeline.event(parts[2], "team", Long.valueOf(parts[1]));
      now = at;
    }
    return way.apply(
        pipeline, timeline.elapse("00:30"), CombineInWindows.perKey(Sum.ofLongs(), policy));
  }

  /** Each window's panes in order, with a star on the final one. */
  private static void assertPanes(Combined<String, Long, Long> sums, String... expected) {
    PAssert.that(sums.results().apply(Unwindow.of()))
        .satisfies(
            results -> {
              Map<Long, String> panes =
                  StreamSupport.stream(results.spliterator(), false)
                      .sorted(Comparator.comparingLong(Result::revision))
                      .collect(
                          Collectors.groupingBy(
                              result -> result.window().start().getMillis(),
                              TreeMap::new,
                              Collectors.mapping(
                                  result ->
                                      result.timing().name().charAt(0)
                                          + " "
                                          + result.value()
                                          + (result.isFinal() ? "*" : ""),
                                  Collectors.joining(", "))));
              assertThat(panes.values(), contains(expected));
              return null;
            });
  }

  @AfterEach
  void runAndDropNothing() {
    assertThat(Engine.run(pipeline), is(0L));
  }

  @Test
  void example26AuditsTheNineThatTheBookDrops() {
    var sums = scores(WindowPolicy.of(TWO_MINUTES, Duration.ZERO), false);
    assertPanes(sums, "O 5*", "O 18*", "O 4*", "O 12*");
    Expect.exactly(sums.tooLate(), Expect.judged("team", "00:00", 9L));
  }

  @Test
  void example27HasEarlyOnTimeAndLatePanes() {
    var sums = scores(WindowPolicy.of(TWO_MINUTES, THOUSAND_DAYS).withEarlyEvery(MINUTE), false);
    assertPanes(
        sums, "E 5, O 5, L 14, L 14*", "E 10, O 18, O 18*", "E 4, O 4, O 4*", "E 3, O 12, O 12*");
    Expect.exactly(sums.tooLate());
  }

  @Test
  void example28CountsTheSixAndAuditsTheNine() {
    var sums =
        scores(
            WindowPolicy.of(TWO_MINUTES, Duration.standardMinutes(2)).withEarlyEvery(MINUTE), true);
    assertPanes(
        sums, "E 5, O 5, L 11, L 11*", "E 10, O 18, O 18*", "E 4, O 4, O 4*", "E 3, O 12, O 12*");
    Expect.exactly(sums.tooLate(), Expect.judged("team", "00:00", 9L));
  }

  @Test
  void example43EndsWithTwoSessions() {
    var sums =
        scores(
            WindowPolicy.of(Sessions.withGapDuration(MINUTE), THOUSAND_DAYS).withEarlyEvery(MINUTE),
            false);
    var finals =
        sums.results()
            .apply(Unwindow.of())
            .apply(
                FlatMapElements.into(TypeDescriptors.strings())
                    .via(
                        result ->
                            result.isFinal()
                                ? List.of(
                                    result.window().start().toString().substring(14, 19)
                                        + "-"
                                        + result.window().end().toString().substring(14, 19)
                                        + " "
                                        + result.value())
                                : List.<String>of()));
    PAssert.that(finals).containsInAnyOrder("00:26-05:19 36", "06:39-08:46 12");
  }
}
