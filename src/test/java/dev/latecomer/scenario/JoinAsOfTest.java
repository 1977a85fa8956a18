package dev.latecomer.scenario;

import static dev.latecomer.testing.Expect.corrected;
import static dev.latecomer.testing.Expect.exactly;
import static dev.latecomer.testing.Expect.finalLate;
import static dev.latecomer.testing.Expect.finalOnTime;
import static dev.latecomer.testing.Expect.judged;
import static dev.latecomer.testing.Expect.onTime;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.latecomer.aggregate.Result;
import dev.latecomer.join.CombineJoined;
import dev.latecomer.join.JoinAsOf;
import dev.latecomer.join.Joined;
import dev.latecomer.route.DroppedForLateness;
import dev.latecomer.route.internal.VerdictCounters;
import dev.latecomer.testing.Timeline;
import dev.latecomer.time.Stamped;
import dev.latecomer.window.WindowPolicy;
import java.util.Locale;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.testing.SerializableMatcher;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Windows of 10 seconds with 10 seconds of allowed lateness. One timeline has every side: a sale's
 * key is its currency in lower case, a rate's is that in upper case, and a band's starts with "#".
 */
@ParameterizedClass
@EnumSource(Engine.class)
class JoinAsOfTest {
  private static final Duration TEN = Duration.standardSeconds(10);
  private static final WindowPolicy POLICY = WindowPolicy.of(FixedWindows.of(TEN), TEN);
  private static final KvCoder<String, Long> CODER =
      KvCoder.of(StringUtf8Coder.of(), VarLongCoder.of());
  private static final Timeline<String, Long> START =
      Timeline.of(StringUtf8Coder.of(), VarLongCoder.of());

  private final Engine engine;
  private final Pipeline pipeline;
  private PCollection<Stamped<KV<String, Long>>> all;
  private Map<String, Long> counters = Map.of();

  JoinAsOfTest(Engine engine) {
    this.engine = engine;
    this.pipeline = engine.newPipeline();
  }

  @AfterEach
  void runAndDropNothing() {
    PipelineResult result = Engine.finish(pipeline);
    assertThat("dropped for lateness", DroppedForLateness.in(result), is(0L));
    counters.forEach(
        (name, count) ->
            assertThat(
                name, VerdictCounters.sum(result, one -> one.getName().equals(name)), is(count)));
  }

  @Test
  void saleTakesTheLatestRateAtOrBeforeItsTimeWhileThatIsValid() {
    var join =
        rates(
            POLICY,
            START
                .event("00:00.999", "nok", 1L)
                .event("00:01", "nok", 10L)
                .event("00:03", "nok", 100L)
                .event("00:05.999", "nok", 1000L)
                .event("00:06", "nok", 10000L)
                .event("00:03", "NOK", 3L)
                .event("00:01", "NOK", 2L)
                .event("00:02", "SEK", 9L));
    var priced = sales().apply(join.withValidFor(Duration.standardSeconds(3)));

    exactly(sum(priced), finalOnTime("nok", "00:00", 3320L));
    values(priced.unmatched(), 1L, 10000L);
    exactly(priced.neverMatched(), judged("nok", "00:00", 1L), judged("nok", "00:00", 10000L));
    values(priced.tooLateRows());
    counters = Map.of("tooLate", 0L, "tooLateRows", 0L, "unmatched", 2L);
  }

  @Test
  void lateCorrectedAndDeletedRatesEachAmendTheSalesThatTheyTouch() {
    var join =
        rates(
            POLICY,
            START
                .event("00:01", "nok", 1L)
                .event("00:06", "nok", 10L)
                .event("00:05", "NOK", 2L)
                .watermark("00:11")
                .event("00:00", "NOK", 3L)
                .watermark("00:12")
                .event("00:05", "NOK", 4L)
                .watermark("00:13")
                .event("00:05", "NOK", 0L)
                .watermark("00:14")
                .event("00:00", "NOK", 3L)
                .watermark("00:15"));
    var priced = sales().apply(join.withDeletions(rate -> rate == 0));

    correctedSums(priced, 20L, 23L, 43L, 33L);
    values(priced.unmatched(), 1L);
    exactly(priced.neverMatched());
  }

  @Test
  void fallbackCountsUntilARowWithNoTimeComesAndAgainOnceThatIsDeleted() {
    var join =
        rates(
            POLICY,
            START
                .event("00:01", "nok", 10L)
                .watermark("00:11")
                .event("09:00", "NOK", 3L)
                .watermark("00:12")
                .event("08:00", "NOK", 0L)
                .watermark("00:20")
                .event("00:00", "NOK", 5L)
                .event("00:00", "NOK", 5L)
                .event("00:00", "SEK", 7L));
    var priced =
        sales()
            .apply(join.withoutTimes().withDeletions(rate -> rate == 0).withFallback(sale -> sale));

    correctedSums(priced, 10L, 30L, 10L);
    values(priced.unmatched(), 10L, 10L);
    exactly(priced.neverMatched(), judged("nok", "00:00", 10L));
    values(priced.tooLateRows(), 5L);
  }

  @Test
  void tooLateRateAmendsOnlyOpenWindowsAndATooLateSaleIsHandedBackOnce() {
    var windows = SlidingWindows.of(Duration.standardSeconds(20)).every(TEN);
    var join =
        rates(
            WindowPolicy.of(windows, TEN).withFinalOnly(),
            START
                .event("00:00", "NOK", 2L)
                .event("00:15", "nok", 1L)
                .watermark("00:30")
                .event("00:16", "nok", 10L)
                .event("00:05", "nok", 100L)
                .watermark("00:31")
                .event("00:00", "NOK", 3L));
    var priced = sales().apply(join);

    exactly(sum(priced), finalOnTime("nok", "00:00", 2L), finalLate("nok", "00:10", 33L));
    values(priced.tooLateRows(), 3L);
    PAssert.that(
            priced
                .tooLate()
                .apply(
                    MapElements.into(TypeDescriptors.strings())
                        .via(one -> one.value().getValue() + " " + one.window().end().getMillis())))
        .containsInAnyOrder("10 20000", "100 10000", "100 20000");
    counters = Map.of("tooLate", 3L, "tooLateRows", 1L, "unmatched", 0L);
  }

  @Test
  void correctedRateMovesASaleToAnotherRowOfTheNextTable() {
    var policy = POLICY.withFinalOnly();
    var join =
        rates(
            policy,
            START
                .event("00:00", "#20", 1L)
                .event("00:00", "#30", 2L)
                .event("00:00", "NOK", 2L)
                .event("00:01", "nok", 10L)
                .event("00:02", "nok", 15L)
                .watermark("00:11")
                .event("00:00", "NOK", 3L)
                .watermark("00:12")
                .event("00:00", "#20", 7L)
                .watermark("00:13"));
    var banded =
        sales()
            .apply(join)
            .then(
                "Band",
                JoinAsOf.of(
                    side("#.*"),
                    policy,
                    sale -> "#" + sale.getValue(),
                    (sale, band) -> KV.of("band " + band, sale.getValue()),
                    CODER));

    exactly(sum(banded), finalLate("band 1", "00:00", 0L), finalLate("band 2", "00:00", 30L));
    exactly(banded.neverMatched(), judged("nok", "00:00", 45L));
  }

  @Test
  void saleWhoseKeyIsNullMatchesNoRowAndIsHandedBackWhenTheInputEnds() {
    var policy = WindowPolicy.of(FixedWindows.of(TEN), WindowPolicy.FOREVER);
    all = pipeline.apply(START.event("00:00", "", 2L).event("00:01", "nok", 1L).stampedStream());
    JoinAsOf<KV<String, Long>, String, Long, KV<String, Long>> join =
        JoinAsOf.of(side(""), policy, sale -> null, (sale, rate) -> sale, CODER);
    var priced = sales().apply(join);

    exactly(sum(priced));
    exactly(priced.neverMatched(), judged("nok", "00:00", 1L));
  }

  @Test
  void rowWhoseStampTheWatermarkHasPassedStillCorrects() {
    var timeline =
        START
            .event("00:00", "NOK", 2L)
            .watermark("00:01")
            .event("00:01", "nok", 10L)
            .watermark("00:11")
            .event("00:00", "NOK", 3L)
            .watermark("00:12");
    all = pipeline.apply(timeline.stampedStream());
    var table =
        side("NOK")
            .apply(
                MapElements.into(new TypeDescriptor<Stamped<KV<String, Long>>>() {})
                    .via(row -> new Stamped<>(row.value(), 0, 0, 0, row.sequence())))
            .setCoder(all.getCoder());
    var sums = sum(sales().apply(rates(POLICY.withFinalOnly(), table)));

    // Whether it counts as late depends on how far the runner's watermark had come.
    PAssert.that(sums.apply(MapElements.into(TypeDescriptors.longs()).via(Result::value)))
        .containsInAnyOrder(30L);
  }

  private JoinAsOf<KV<String, Long>, String, Long, KV<String, Long>> rates(
      WindowPolicy policy, Timeline<String, Long> timeline) {
    all = pipeline.apply(timeline.stampedStream());
    return rates(policy, side("[A-Z]+"));
  }

  private static JoinAsOf<KV<String, Long>, String, Long, KV<String, Long>> rates(
      WindowPolicy policy, PCollection<Stamped<KV<String, Long>>> table) {
    return JoinAsOf.of(
        table,
        policy,
        sale -> sale.getKey().toUpperCase(Locale.ROOT),
        (sale, rate) -> KV.of(sale.getKey(), sale.getValue() * rate),
        CODER);
  }

  private PCollection<Stamped<KV<String, Long>>> sales() {
    return side("[a-z]+");
  }

  private PCollection<Stamped<KV<String, Long>>> side(String keys) {
    return all.apply("Keys " + keys, Filter.by(one -> one.value().getKey().matches(keys)));
  }

  private static PCollection<Result<String, Long>> sum(Joined<?, ?, ?, KV<String, Long>> joined) {
    return joined.apply("Sum", CombineJoined.perKey(Sum.ofLongs()));
  }

  /**
   * Flink holds the watermark until the bundle that a timer began has ended, and a timeline is over
   * before that. So its provisional results are left to {@link JoinStateTest}.
   */
  @SuppressWarnings({"unchecked", "rawtypes"}) // An array of matchers.
  private void correctedSums(
      Joined<?, ?, ?, KV<String, Long>> joined, long atClose, long... later) {
    var last = finalLate("nok", "00:00", later[later.length - 1]);
    if (engine == Engine.FLINK) {
      exactly(sum(joined).apply(Filter.by(Result::isFinal)), last);
      return;
    }
    exactly(
        sum(joined),
        Stream.concat(
                Stream.of(onTime("nok", "00:00", atClose), last),
                LongStream.of(later).mapToObj(sum -> corrected("nok", "00:00", sum)))
            .toArray(SerializableMatcher[]::new));
  }

  private static void values(PCollection<Stamped<KV<String, Long>>> output, Long... expected) {
    PAssert.that(
            output.getName(),
            output.apply(
                "Values of " + output.getName(),
                MapElements.into(TypeDescriptors.longs()).via(one -> one.value().getValue())))
        .containsInAnyOrder(expected);
  }
}
