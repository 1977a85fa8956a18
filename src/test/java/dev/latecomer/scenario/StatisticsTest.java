package dev.latecomer.scenario;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.latecomer.statistics.Statistics;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.BigDecimalCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.DoubleCoder;
import org.apache.beam.sdk.coders.NullableCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.Combine.CombineFn;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.TimestampedValue;
import org.junit.jupiter.api.Test;

/** The library's aggregates, in a pipeline of a user's own. */
class StatisticsTest {
  private static <I, O> void expect(
      Pipeline pipeline, CombineFn<I, ?, O> aggregate, Coder<I> coder, List<I> values, O expected) {
    var events =
        pipeline
            .apply(Create.of(values).withCoder(NullableCoder.of(coder)))
            .apply(WithKeys.of("k"));
    PAssert.that(events.apply(Combine.perKey(aggregate)))
        .containsInAnyOrder(List.of(KV.of("k", expected)));
  }

  private static TimestampedValue<String> at(long millis, String value) {
    return TimestampedValue.of(value, org.joda.time.Instant.ofEpochMilli(millis));
  }

  @Test
  void eachCombinesAcrossWorkers() {
    Pipeline pipeline = Pipeline.create();
    List<String> names = Arrays.asList("a", "\u00e5", null, "a", "");
    expect(pipeline, Statistics.distinct(), StringUtf8Coder.of(), names, 3L);
    expect(pipeline, Statistics.approxDistinct(), StringUtf8Coder.of(), names, 3L);
    expect(
        pipeline,
        Statistics.percentile(95),
        BigDecimalCoder.of(),
        IntStream.rangeClosed(1, 40).mapToObj(i -> BigDecimal.valueOf(i * 1001L, 2)).toList(),
        new BigDecimal("380"));
    var coder = TimestampedValue.TimestampedValueCoder.of(NullableCoder.of(StringUtf8Coder.of()));
    var timed = List.of(at(2, "d"), at(1, "b"), at(0, null), at(2, "c"), at(1, "a"));
    expect(pipeline, Statistics.first(StringUtf8Coder.of()), coder, timed, "a");
    expect(pipeline, Statistics.last(StringUtf8Coder.of()), coder, timed, "d");
    pipeline.run().waitUntilFinish();
  }

  @Test
  void misuseIsRefused() {
    assertThrows(IllegalArgumentException.class, () -> Statistics.percentile(101));
    assertThrows(IllegalArgumentException.class, () -> Statistics.first(DoubleCoder.of()));
    List<String> tooMany = IntStream.rangeClosed(0, 1_000_000).mapToObj(Integer::toString).toList();
    assertThat(Statistics.distinct().apply(tooMany.subList(1, tooMany.size())), is(1_000_000L));
    assertThat(
        assertThrows(IllegalStateException.class, () -> Statistics.distinct().apply(tooMany))
            .getMessage(),
        containsString("use approxDistinct"));
  }
}
