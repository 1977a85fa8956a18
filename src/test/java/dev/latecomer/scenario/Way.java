package dev.latecomer.scenario;

import dev.latecomer.aggregate.CombineInWindows;
import dev.latecomer.aggregate.Combined;
import dev.latecomer.testing.Timeline;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.junit.jupiter.params.provider.Arguments;

/** The ways of applying the combine transform, which must all give the same answers. */
enum Way {
  RUNNER_WATERMARK,
  STAMPED,
  STAMPED_IN_SHARDS;

  <OutputT> Combined<String, Long, OutputT> apply(
      Pipeline pipeline,
      Timeline<String, Long> timeline,
      CombineInWindows<String, Long, OutputT> combine) {
    return switch (this) {
      case RUNNER_WATERMARK -> pipeline.apply(timeline.stream()).apply(combine);
      case STAMPED -> pipeline.apply(timeline.stampedStream()).apply(combine.stamped());
      case STAMPED_IN_SHARDS ->
          pipeline.apply(timeline.stampedStream()).apply(combine.withShards(1).stamped());
    };
  }

  static Timeline<String, Long> timeline() {
    return Timeline.of(StringUtf8Coder.of(), VarLongCoder.of());
  }

  static Stream<Arguments> onEveryEngine() {
    return Stream.of(Engine.values())
        .flatMap(engine -> Stream.of(values()).map(way -> Arguments.of(engine, way)));
  }

  static Stream<Arguments> perKeyOnEveryEngine() {
    return onEveryEngine().filter(arguments -> arguments.get()[1] != STAMPED_IN_SHARDS);
  }
}
