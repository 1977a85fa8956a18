package dev.latecomer.scenario;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.latecomer.aggregate.CombineInWindows;
import dev.latecomer.aggregate.Combined;
import dev.latecomer.aggregate.Result;
import dev.latecomer.combine.CombineBlocks;
import dev.latecomer.model.Log;
import dev.latecomer.reference.ReferenceCombine;
import dev.latecomer.route.Judged;
import dev.latecomer.time.Stamped;
import dev.latecomer.time.StampedCoder;
import dev.latecomer.time.TimeRules;
import dev.latecomer.window.WindowPolicy;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.testing.TestStream;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.FlatMapElements;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.Reify;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.TimestampedValue;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.joda.time.Instant;

/**
 * Holds every way of applying {@link CombineInWindows}, and the job's columnar path, to the answers
 * of the reference transform.
 */
class ReferenceProperties {
  private static final Duration TEN = Duration.standardSeconds(10);
  private static final Coder<Stamped<KV<String, Long>>> CODER =
      StampedCoder.of(KvCoder.of(StringUtf8Coder.of(), VarLongCoder.of()));

  /**
   * An event, in seconds: how far the clock moves before it, and how far behind the clock it is.
   */
  record Step(String key, int lane, int advance, int behind, boolean endsBatch) {}

  @Provide
  Arbitrary<List<Step>> logs() {
    return Combinators.combine(
            Arbitraries.of("a", "b", "c"),
            Arbitraries.of(0, 1),
            Arbitraries.of(0, 1, 2, 5, 10),
            Arbitraries.of(0, 0, 0, 1, 5, 10, 15, 30),
            Arbitraries.of(false, false, true))
        .as(Step::new)
        .list()
        .ofMinSize(15)
        .ofMaxSize(30);
  }

  @Property(tries = 6, seed = "1", shrinking = ShrinkingMode.OFF)
  void fixedWindows(@ForAll("logs") List<Step> log, @ForAll("latenesses") Duration lateness) {
    compare(log, FixedWindows.of(TEN), lateness);
  }

  @Property(tries = 6, seed = "2", shrinking = ShrinkingMode.OFF)
  void slidingWindows(@ForAll("logs") List<Step> log, @ForAll("latenesses") Duration lateness) {
    compare(log, SlidingWindows.of(Duration.standardSeconds(25)).every(TEN), lateness);
  }

  @Property(tries = 6, seed = "3", shrinking = ShrinkingMode.OFF)
  void sessions(@ForAll("logs") List<Step> log, @ForAll("latenesses") Duration lateness) {
    compare(log, Sessions.withGapDuration(TEN), lateness);
  }

  @Provide
  Arbitrary<Duration> latenesses() {
    return Arbitraries.of(0, 5, 10, 20).map(Duration::standardSeconds);
  }

  private static void compare(
      List<Step> log, WindowFn<Object, IntervalWindow> windows, Duration lateness) {
    Pipeline pipeline = Engine.DIRECT.newPipeline();
    var batches = pipeline.apply(stream(log));
    var events = batches.apply(Flatten.iterables());

    Seen expected = new Seen();
    var reference = new ReferenceCombine<String, Long, Long>(Sum.ofLongs(), windows, lateness, TEN);
    PCollectionTuple outputs = events.apply(reference);
    expected.collect(
        "final",
        outputs
            .get(reference.panes)
            .apply(Reify.windows())
            .apply(Filter.by(pane -> pane.getPaneInfo().isLast())),
        pane -> pane.getValue().getKey() + pane.getWindow() + pane.getValue().getValue());
    expected.collect("late", outputs.get(reference.late), Judged::toString);
    expected.collect("tooLate", outputs.get(reference.tooLate), Judged::toString);

    var sum =
        CombineInWindows.<String, Long, Long>perKey(
            Sum.ofLongs(), WindowPolicy.of(windows, lateness));
    Map<String, Seen> ways = new LinkedHashMap<>();
    ways.put("per key", answers(events.apply("PerKey", sum.stamped())));
    ways.put("batches", answers(batches.apply("Batches", sum.stampedBatches())));
    if (windows.isNonMerging()) {
      ways.put("sharded", answers(batches.apply("Sharded", sum.withShards(2).stampedBatches())));
    }
    assertThat(Engine.run(pipeline), is(0L));
    assertThat("the reference has results", expected.lines().get(0), containsString("final"));
    ways.forEach((way, seen) -> assertThat(way, seen.lines(), is(expected.lines())));
    assertThat(
        "columns",
        columnar(log, WindowPolicy.of(windows, lateness)),
        is(expected.lines().stream().filter(line -> line.startsWith("final")).toList()));
  }

  private static List<String> columnar(List<Step> log, WindowPolicy policy) {
    BlockTimeline timeline = new BlockTimeline(policy, 0, 2);
    long clock = 60_000;
    for (int i = 0; i < log.size(); i++) {
      Step step = log.get(i);
      clock += step.advance() * 1000L;
      timeline.add(
          step.lane(),
          List.of(
              new Log.Entry(
                  clock - step.behind() * 1000L, step.key(), BigDecimal.valueOf(1L << i), "")));
      if (step.endsBatch()) {
        timeline.advance().elapse();
      }
    }
    Pipeline pipeline = Engine.DIRECT.newPipeline();
    Seen seen = new Seen();
    seen.collect(
        "final",
        timeline
            .combine(pipeline, 2, false)
            .get(CombineBlocks.RESULTS)
            .apply(
                FlatMapElements.into(TypeDescriptors.strings())
                    .via(
                        rows ->
                            IntStream.range(0, rows.isFinal() ? rows.size() : 0)
                                .mapToObj(
                                    row ->
                                        rows.key(row)
                                            + new IntervalWindow(
                                                Instant.ofEpochMilli(rows.start(row)),
                                                Instant.ofEpochMilli(rows.end(row)))
                                            + rows.totals(row).printed(0))
                                .toList())),
        line -> line);
    assertThat(Engine.run(pipeline), is(0L));
    return seen.lines();
  }

  private static Seen answers(Combined<String, Long, Long> sums) {
    Seen seen = new Seen();
    seen.collect(
        "final",
        sums.results().apply(Filter.by(Result::isFinal)),
        result -> result.key() + result.window() + result.value());
    seen.collect("late", sums.late(), Judged::toString);
    seen.collect("tooLate", sums.tooLate(), Judged::toString);
    return seen;
  }

  /** Each value is a bit of its own, so a sum says exactly which events are in it. */
  private static TestStream<List<Stamped<KV<String, Long>>>> stream(List<Step> log) {
    var stream = TestStream.create(ListCoder.of(CODER));
    long[] watermarks = {0, 0};
    long told = 0;
    long clock = 60_000;
    List<Stamped<KV<String, Long>>> batch = new ArrayList<>();
    for (int i = 0; i < log.size(); i++) {
      Step step = log.get(i);
      clock += step.advance() * 1000L;
      long time = clock - step.behind() * 1000L;
      batch.add(
          new Stamped<>(KV.of(step.key(), 1L << i), time, watermarks[step.lane()], step.lane(), i));
      watermarks[step.lane()] = TimeRules.advance(watermarks[step.lane()], time, 0);
      if (step.endsBatch() || i == log.size() - 1) {
        stream = stream.addElements(TimestampedValue.of(batch, Instant.ofEpochMilli(told)));
        told = Math.min(watermarks[0], watermarks[1]);
        stream = stream.advanceWatermarkTo(Instant.ofEpochMilli(told));
        batch = new ArrayList<>();
      }
    }
    return stream.advanceWatermarkToInfinity();
  }
}
