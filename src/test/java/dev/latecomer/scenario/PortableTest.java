package dev.latecomer.scenario;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.latecomer.aggregate.CombineInWindows;
import dev.latecomer.aggregate.Result;
import dev.latecomer.aggregate.RollUpResults;
import dev.latecomer.amend.CombineLatest;
import dev.latecomer.harness.Background;
import dev.latecomer.harness.BeamOptions;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.Tools;
import dev.latecomer.join.CombineJoined;
import dev.latecomer.join.JoinAsOf;
import dev.latecomer.keep.CommitToFolder;
import dev.latecomer.keep.FoldTooLate;
import dev.latecomer.stamp.StampWatermarks;
import dev.latecomer.window.WindowPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.apache.beam.runners.flink.FlinkJobServerDriver;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.expansion.service.ExpansionServer;
import org.apache.beam.sdk.expansion.service.ExpansionService;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PortablePipelineOptions;
import org.apache.beam.sdk.testing.TestStream;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TimestampedValue;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Flink's portable job server, whose steps cannot see the watermark. */
@Tag("servers")
@Tag("portable")
class PortableTest {
  private static final Duration TEN = Duration.standardSeconds(10);
  private static final WindowPolicy POLICY = WindowPolicy.of(FixedWindows.of(TEN), TEN);
  private static final CombineInWindows<String, Long, Long> SUM =
      CombineInWindows.perKey(Sum.ofLongs(), POLICY);

  /** Each is its own event time in seconds. The 4 is late, and the 8 too late. */
  private static final List<Long> NUMBERS = List.of(1L, 11L, 4L, 21L, 8L, 35L);

  private static FlinkJobServerDriver server;
  private static String endpoint;

  @TempDir Path folder;

  @BeforeAll
  static void start(@TempDir Path artifacts) throws IOException {
    server =
        FlinkJobServerDriver.fromParams(
            new String[] {
              "--job-host=127.0.0.1",
              "--job-port=0",
              "--artifact-port=0",
              "--expansion-port=0",
              "--artifacts-dir=" + artifacts
            });
    endpoint = server.start();
  }

  @AfterAll
  static void stop() {
    server.stop();
  }

  private static Pipeline newPipeline(boolean isStreaming) {
    PipelineOptions options =
        BeamOptions.fromArgs(
                "--runner=PortableRunner",
                "--jobEndpoint=" + endpoint,
                "--defaultEnvironmentType=EMBEDDED",
                "--parallelism=1",
                "--streaming=" + isStreaming)
            .create();
    options.as(PortablePipelineOptions.class).setFilesToStage(List.of());
    return Pipeline.create(options);
  }

  /** A stream has a second lane that stays empty. */
  private static PCollection<Long> places(Pipeline pipeline, boolean isStreaming) {
    List<Long> places = LongStream.range(0, NUMBERS.size()).boxed().toList();
    if (!isStreaming) {
      return pipeline.apply(Create.of(places));
    }
    TestStream.Builder<Long> stream = TestStream.create(VarLongCoder.of());
    for (long place : places) {
      stream =
          stream
              .addElements(TimestampedValue.of(place, Instant.ofEpochSecond(1000 + place)))
              .advanceWatermarkTo(Instant.ofEpochSecond(1001 + place));
    }
    return pipeline.apply(stream.advanceWatermarkToInfinity());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void stampedPipelineIsProvedAndRepaired(boolean isStreaming) {
    var stamp =
        StampWatermarks.<Long>inLanes(2, place -> 0, place -> place)
            .byEventTime(
                place -> Instant.ofEpochSecond(NUMBERS.get(place.intValue())), Duration.ZERO)
            .withIdleTimeout(Duration.standardSeconds(2))
            .withValues(
                place -> KV.of("a", NUMBERS.get(place.intValue())),
                KvCoder.of(StringUtf8Coder.of(), VarLongCoder.of()));
    var commit = CommitToFolder.of(folder.toString(), stamp, SUM);
    Pipeline pipeline = newPipeline(isStreaming);
    var sums = places(pipeline, isStreaming).apply(commit);
    Seen seen = new Seen();
    seen.collect("tooLate", sums.tooLate(), judged -> "" + judged.value().getValue());
    seen.collect(
        "all",
        sums.results()
            .apply(
                RollUpResults.<String, Long, Long>perKey(Sum.ofLongs())
                    .into(FixedWindows.of(TEN.multipliedBy(6))))
            .apply(Filter.by(Result::isFinal)),
        Seen::result);
    assertThat(Engine.run(pipeline), is(0L));

    assertThat(seen.lines(), contains("all 0 72 FINAL", "tooLate 8"));
    assertThat(Cli.ledger(folder), is("6 4 1 1 0 0 0"));

    Pipeline repair = newPipeline(false);
    repair.apply(FoldTooLate.of(commit));
    assertThat(Engine.run(repair), is(0L));
    assertThat(Cli.pick(Cli.rows("results", folder), "value"), contains("13", "11", "21", "35"));
  }

  @Test
  void stepThatDecidesOnATimerKeepsItsOutputsApart() {
    Pipeline pipeline = newPipeline(true);
    var stamped =
        places(pipeline, true)
            .apply(
                StampWatermarks.<Long>inLanes(1, place -> 0, place -> place)
                    .byEventTime(place -> Instant.ofEpochSecond(place), Duration.ZERO)
                    .withValues(
                        place -> KV.of("a", place),
                        KvCoder.of(StringUtf8Coder.of(), VarLongCoder.of())));
    var latest =
        stamped.apply(
            CombineLatest.<String, Long, Long>perKey(Sum.ofLongs(), POLICY, place -> "" + place % 5)
                .withVersions(place -> place));
    Seen seen = new Seen();
    seen.collect(
        "latest", latest.results().apply("Latest", Filter.by(Result::isFinal)), Seen::result);
    seen.collect("replaced", latest.replaced(), judged -> "" + judged.value().getValue());

    assertThat(Engine.run(pipeline), is(0L));
    assertThat(seen.lines(), contains("latest 0 15 FINAL", "replaced 0"));
  }

  @Test
  void runnersWatermarkIsRefused() {
    var keyed = newPipeline(false).apply(Create.of(KV.of("a", 1L)));

    assertThat(
        assertThrows(UnsupportedOperationException.class, () -> keyed.apply(SUM)).getMessage(),
        containsString("Apply StampWatermarks"));
  }

  @Test
  void pythonsPipelineUsesTheSchemaTransform() throws Exception {
    Path python = Tools.require("beam-python", "the schema transform");
    ExpansionService service =
        new ExpansionService(
            BeamOptions.fromArgs(
                    "--defaultEnvironmentType=EMBEDDED",
                    "--filesToStage=" + Files.createFile(folder.resolve("none.jar")))
                .create());
    Path said = folder.resolve("said");
    try (ExpansionServer expansion = ExpansionServer.create(service, "127.0.0.1", 0)) {
      ProcessBuilder script =
          new ProcessBuilder(
              Cli.words(
                  python,
                  Cli.ROOT.resolve("examples/sales.py"),
                  "127.0.0.1:" + expansion.getPort(),
                  endpoint));
      // The native protobuf that conda-forge pairs with Beam 2.60 aborts in a worker.
      script.environment().put("PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION", "python");
      Process process = script.redirectErrorStream(true).redirectOutput(said.toFile()).start();
      try {
        process.waitFor(Background.PATIENCE.toSeconds(), TimeUnit.SECONDS);
      } finally {
        process.destroy();
      }
    }

    assertThat(
        Files.readString(said),
        Files.readAllLines(said).stream()
            .filter(line -> line.matches("(total|too late) .*"))
            .toList(),
        containsInAnyOrder(
            "total 2024-01-01T12:00:00Z oslo 120",
            "total 2024-01-01T12:01:00Z oslo 7",
            "total 2024-01-01T12:03:00Z oslo 9",
            "too late 5"));
  }

  /** Each number is an event and a row. The row at 4 comes late, and that at 8 too late. */
  @Test
  void joinsFollowEachOtherAndAreAmended() {
    var coder = KvCoder.of(StringUtf8Coder.of(), VarLongCoder.of());
    Pipeline pipeline = newPipeline(true);
    var numbers =
        places(pipeline, true)
            .apply(
                StampWatermarks.<Long>inLanes(1, place -> 0, place -> place)
                    .byEventTime(
                        place -> Instant.ofEpochSecond(NUMBERS.get(place.intValue())),
                        Duration.ZERO)
                    .withValues(place -> KV.of("a", NUMBERS.get(place.intValue())), coder));
    JoinAsOf<KV<String, Long>, String, Long, KV<String, Long>> times =
        JoinAsOf.of(
            numbers, POLICY, KV::getKey, (event, row) -> KV.of("a", event.getValue() * row), coder);
    var joined = numbers.apply("AsOf", times).then("Latest", times.withoutTimes());
    var sums = joined.apply("Sum", CombineJoined.perKey(Sum.ofLongs()));
    Seen seen = new Seen();
    seen.collect("sum", sums.apply(Filter.by(Result::isFinal)), Seen::result);
    seen.collect("tooLate", joined.tooLate(), judged -> "" + judged.value().getValue());
    seen.collect("row", joined.tooLateRows(), row -> "" + row.value().getValue());
    pipeline.run().waitUntilFinish();

    seen.await(
        "sum 0 " + (1 + 4 * 4) * 21 + " FINAL",
        "sum 10 " + 11 * 11 * 35 + " FINAL",
        "sum 20 " + 21 * 21 * 35 + " FINAL",
        "sum 30 " + 35 * 35 * 35 + " FINAL",
        "tooLate 8",
        "row 8",
        "row 35");
  }
}
