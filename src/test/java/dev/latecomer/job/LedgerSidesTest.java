package dev.latecomer.job;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.latecomer.columnar.JudgedBlock;
import dev.latecomer.columnar.Verdicts;
import dev.latecomer.config.Settings;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import dev.latecomer.lane.SourceBatch;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Manifest;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.runners.AppliedPTransform;
import org.apache.beam.sdk.runners.PTransformOverride;
import org.apache.beam.sdk.runners.PTransformOverrideFactory;
import org.apache.beam.sdk.transforms.FlatMapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.util.construction.PTransformReplacements;
import org.apache.beam.sdk.util.construction.ReplacementOutputs;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Receipts and the router share each verdict, and the ledger still notices a pipeline that does not
 * act on it.
 */
class LedgerSidesTest extends JobTest {
  /** What a faulty step between the reader and the router does to the one late event. */
  enum Fault {
    NONE,
    DROPS_IT,
    REPEATS_IT,
    AUDITS_IT,
    COUNTS_IT_IN_THE_NEXT_WINDOW
  }

  private static List<JudgedBlock> harmed(JudgedBlock block, Fault fault) {
    if (fault == Fault.NONE || block.verdictsOf(0).worst() != Verdicts.Kind.LATE) {
      return List.of(block);
    }
    IntervalWindow window = block.verdictsOf(0).windows().get(0);
    Verdicts other =
        fault == Fault.AUDITS_IT
            ? new Verdicts(Verdicts.Kind.TOO_LATE, List.of(window), 1, 0)
            : Verdicts.inOne(
                Verdicts.Kind.LATE, new IntervalWindow(window.end(), window.end().plus(10_000)));
    return switch (fault) {
      case DROPS_IT -> List.of();
      case REPEATS_IT -> List.of(block, block);
      default -> List.of(new JudgedBlock(block.stamped(), List.of(other), new int[1]));
    };
  }

  private record Harm(Fault fault)
      implements PTransformOverrideFactory<
              PCollection<SourceBatch>,
              PCollection<JudgedBlock>,
              PTransform<PCollection<SourceBatch>, PCollection<JudgedBlock>>>,
          Serializable {
    @Override
    public PTransformReplacement<PCollection<SourceBatch>, PCollection<JudgedBlock>>
        getReplacementTransform(
            AppliedPTransform<
                    PCollection<SourceBatch>,
                    PCollection<JudgedBlock>,
                    PTransform<PCollection<SourceBatch>, PCollection<JudgedBlock>>>
                step) {
      return PTransformReplacement.of(
          PTransformReplacements.getSingletonMainInput(step),
          PTransform.compose(
              batches ->
                  batches
                      .apply(
                          FlatMapElements.into(TypeDescriptor.of(JudgedBlock.class))
                              .via(
                                  batch ->
                                      batch.blocks.stream()
                                          .flatMap(block -> harmed(block, fault).stream())
                                          .toList()))
                      .setCoder(JudgedBlock.CODER)));
    }

    @Override
    public Map<PCollection<?>, ReplacementOutput> mapOutputs(
        Map<TupleTag<?>, PCollection<?>> outputs, PCollection<JudgedBlock> replacement) {
      return ReplacementOutputs.singleton(outputs, replacement);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "NONE |",
        "DROPS_IT | admitted 2 events, and the final rows hold 1",
        "REPEATS_IT | admitted 2 events, and the final rows hold 3",
        "AUDITS_IT | saw 0 too_late, and the audit has 1",
        "COUNTS_IT_IN_THE_NEXT_WINDOW | admitted 1 event, and the final rows hold 2"
      })
  void faultBehindTheReaderUnbalancesIt(Fault fault, String gap) throws IOException {
    Map<String, String> options = new HashMap<>();
    Cli.words(SUMS, "--input=" + sales("00:01,a,1 00:12,a,2 00:02,a,4"), "--output=" + out())
        .forEach(flag -> options.put(flag.substring(2).split("=")[0], flag.split("=", 2)[1]));
    RunRequest request = RunRequest.of(new Settings(options, Map.of()));
    Manifest manifest = request.survey(said -> {});
    JobFolder.create(out().toString(), manifest);
    Pipeline pipeline = request.pipeline(manifest, RunStart.ONLY_RUN);
    pipeline.replaceAll(
        List.of(
            PTransformOverride.of(
                step ->
                    step.getFullName().equals("Blocks.main")
                        && step.getTransform() instanceof FlatMapElements,
                new Harm(fault))));
    assertThat(pipeline.run().waitUntilFinish(), is(PipelineResult.State.DONE));
    assertThat(
        Cli.run("verify", out()).exits(gap == null ? 0 : 3).err(),
        containsString(gap == null ? "" : gap));
  }
}
