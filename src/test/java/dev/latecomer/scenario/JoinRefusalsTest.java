package dev.latecomer.scenario;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.latecomer.join.CombineJoined;
import dev.latecomer.join.JoinAsOf;
import dev.latecomer.testing.Timeline;
import dev.latecomer.time.Stamped;
import dev.latecomer.window.WindowPolicy;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.DoubleCoder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class JoinRefusalsTest {
  private static final Duration TEN = Duration.standardSeconds(10);
  private static final WindowPolicy POLICY = WindowPolicy.of(FixedWindows.of(TEN), TEN);

  private final Pipeline pipeline = Pipeline.create();
  private final PCollection<Stamped<KV<String, Long>>> side = side(StringUtf8Coder.of());

  @Test
  void settingsThatCannotWorkAreRefused() {
    refused("at least a millisecond", () -> join(side, POLICY).withValidFor(Duration.ZERO));
    refused("remove one", () -> join(side, POLICY).withValidFor(TEN).withoutTimes());
    refused("remove one", () -> join(side, POLICY).withoutTimes().withValidFor(TEN));
    refused("at least 1", () -> CombineJoined.perKey(Sum.ofLongs()).withShards(0));
  }

  @Test
  void inputsThatCannotWorkAreRefused() {
    var windowed = side.apply(Window.into(FixedWindows.of(TEN)));
    var byDouble = side(DoubleCoder.of());

    refused("Remove the earlier Window.into", () -> windowed.apply("A", join(side, POLICY)));
    refused("Remove the earlier Window.into", () -> side.apply("B", join(windowed, POLICY)));
    refused("deterministic coder", () -> byDouble.apply("C", join(byDouble, POLICY)));
    refused(
        "the same WindowPolicy",
        () -> side.apply("D", join(side, POLICY)).then("E", join(side, POLICY.withFinalOnly())));
  }

  private <K> PCollection<Stamped<KV<K, Long>>> side(Coder<K> keys) {
    return pipeline.apply("Read " + keys, Timeline.of(keys, VarLongCoder.of()).stampedStream());
  }

  private static <K> JoinAsOf<KV<K, Long>, K, Long, KV<String, Long>> join(
      PCollection<Stamped<KV<K, Long>>> table, WindowPolicy policy) {
    var coder = KvCoder.of(StringUtf8Coder.of(), VarLongCoder.of());
    return JoinAsOf.of(table, policy, KV::getKey, (event, row) -> KV.of("", row), coder);
  }

  private static void refused(String fix, Executable mistake) {
    assertThat(
        assertThrows(IllegalArgumentException.class, mistake).getMessage(), containsString(fix));
  }
}
