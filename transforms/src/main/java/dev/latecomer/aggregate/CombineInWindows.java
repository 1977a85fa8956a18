package dev.latecomer.aggregate;

import dev.latecomer.route.Judged;
import dev.latecomer.route.internal.Admission;
import dev.latecomer.route.internal.Batches;
import dev.latecomer.route.internal.Router;
import dev.latecomer.time.Stamped;
import dev.latecomer.window.WindowPolicy;
import java.util.List;
import org.apache.beam.sdk.coders.CannotProvideCoderException;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderRegistry;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.Combine.CombineFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;
import org.jspecify.annotations.Nullable;

/**
 * Combines values for each key and window, corrects the results as late values arrive, and hands
 * back the values that came too late instead of dropping them.
 *
 * <p>Limits: the input must be in the global window, with a {@code KvCoder} whose key coder is
 * deterministic. Applied as it is, it reads the runner's watermark, with the limits that {@link
 * RouteLateData} states; {@link #stamped()} has none of them. Sessions take neither shards nor
 * deduplication.
 *
 * <pre>{@code
 * var sales = keyed.apply("SumSales", CombineInWindows.perKey(Sum.ofLongs(), policy));
 * }</pre>
 */
public final class CombineInWindows<K, InputT, OutputT>
    extends PTransform<PCollection<KV<K, InputT>>, Combined<K, InputT, OutputT>> {
  private static final long serialVersionUID = 1;

  private final CombineFn<InputT, ?, OutputT> fn;
  private final WindowPolicy policy;
  private final int shards;
  private final @Nullable SerializableFunction<? super InputT, @Nullable String> idOf;

  private CombineInWindows(
      CombineFn<InputT, ?, OutputT> fn,
      WindowPolicy policy,
      int shards,
      @Nullable SerializableFunction<? super InputT, @Nullable String> idOf) {
    this.fn = fn;
    this.policy = policy;
    this.shards = shards;
    this.idOf = idOf;
  }

  public static <K, InputT, OutputT> CombineInWindows<K, InputT, OutputT> perKey(
      CombineFn<InputT, ?, OutputT> fn, WindowPolicy policy) {
    return new CombineInWindows<>(fn, policy, Grouping.PER_KEY, null);
  }

  /**
   * Keeps triggers and state for this many groups of keys instead of for each key, which is many
   * times faster. A shard is one state value, so aim for at most a few thousand keys in each.
   */
  public CombineInWindows<K, InputT, OutputT> withShards(int count) {
    if (count < 1) {
      throw new IllegalArgumentException("The number of shards must be at least 1, not " + count);
    }
    if (policy.isSessions()) {
      throw new IllegalArgumentException(
          "Each key has its own sessions, so keys cannot share a shard; remove withShards");
    }
    return new CombineInWindows<>(fn, policy, count, idOf);
  }

  /** Counts each id once for each key and window. A null or empty id is never a duplicate. */
  public CombineInWindows<K, InputT, OutputT> withDeduplication(
      SerializableFunction<? super InputT, @Nullable String> idFn) {
    if (policy.isSessions()) {
      throw new IllegalArgumentException(
          "A session's bounds depend on which duplicate is counted; remove withDeduplication, or"
              + " use other windows");
    }
    return new CombineInWindows<>(fn, policy, shards, idFn);
  }

  /** The same transform, for elements that their source has stamped with its watermark. */
  public PTransform<PCollection<Stamped<KV<K, InputT>>>, Combined<K, InputT, OutputT>> stamped() {
    return PTransform.compose(
        "CombineInWindows", input -> combine(Batches.fromStamped(input), fn, true));
  }

  /** The same transform, for batches of stamped elements. Thousands to a batch is the fast path. */
  public PTransform<PCollection<List<Stamped<KV<K, InputT>>>>, Combined<K, InputT, OutputT>>
      stampedBatches() {
    return PTransform.compose("CombineInWindows", input -> combine(input, fn, true));
  }

  @Override
  public Combined<K, InputT, OutputT> expand(PCollection<KV<K, InputT>> input) {
    return combine(Batches.fromRunnerWatermark(input, policy), fn, false);
  }

  private <AccumT> Combined<K, InputT, OutputT> combine(
      PCollection<List<Stamped<KV<K, InputT>>>> batches,
      CombineFn<InputT, AccumT, OutputT> typedFn,
      boolean stampedBySource) {
    if (!(Batches.valueCoder(batches) instanceof KvCoder<K, InputT> coder)) {
      throw new IllegalArgumentException("The input's elements need a KvCoder");
    }
    Coder<Tallies<K, AccumT>> talliesCoder;
    Coder<Result<K, OutputT>> resultCoder;
    try {
      CoderRegistry registry = batches.getPipeline().getCoderRegistry();
      coder.getKeyCoder().verifyDeterministic();
      talliesCoder =
          new Packed<>(
              new TalliesCoder<>(
                  coder.getKeyCoder(),
                  typedFn.getAccumulatorCoder(registry, coder.getValueCoder())));
      resultCoder =
          Result.coder(
              coder.getKeyCoder(), typedFn.getDefaultOutputCoder(registry, coder.getValueCoder()));
    } catch (CannotProvideCoderException e) {
      throw new IllegalArgumentException(
          "The CombineFn needs getAccumulatorCoder and getDefaultOutputCoder: " + e.getMessage(),
          e);
    } catch (Coder.NonDeterministicException e) {
      throw new IllegalArgumentException("Keys need a deterministic coder: " + e.getMessage(), e);
    }
    Grouping<K> grouping = new Grouping<>(coder.getKeyCoder(), shards);

    Router.Outputs<KV<K, InputT>> routed = Router.route(batches, coder, policy);

    TupleTag<KV<String, KV<IntervalWindow, Tallies<K, AccumT>>>> partials =
        new TupleTag<>("partials");
    PCollectionTuple preCombined;
    PCollection<Judged<KV<K, InputT>>> late;
    PCollection<Judged<KV<K, InputT>>> duplicates = null;
    if (idOf == null) {
      PreCombineFn<K, InputT, AccumT> preCombine =
          new PreCombineFn<>(typedFn, grouping, policy.isSessions());
      preCombined =
          routed
              .admitted()
              .apply(
                  "PreCombine",
                  ParDo.of(preCombine).withOutputTags(partials, TupleTagList.of(preCombine.late)));
      late = preCombined.get(preCombine.late);
    } else {
      DeduplicateFn<K, InputT, AccumT> deduplicate =
          new DeduplicateFn<>(typedFn, idOf, policy, grouping, coder, stampedBySource);
      preCombined =
          byWindow(routed.admitted(), grouping, coder)
              .apply(
                  "DeduplicateIds",
                  ParDo.of(deduplicate)
                      .withOutputTags(
                          partials, TupleTagList.of(deduplicate.late).and(deduplicate.duplicates)));
      late = preCombined.get(deduplicate.late);
      duplicates = preCombined.get(deduplicate.duplicates).setCoder(Judged.coder(coder));
    }
    late.setCoder(Judged.coder(coder));

    PCollection<KV<String, Tallies<K, AccumT>>> panes =
        preCombined
            .get(partials)
            .setCoder(
                KvCoder.of(
                    StringUtf8Coder.of(), KvCoder.of(IntervalWindow.getCoder(), talliesCoder)))
            .apply("Window", policy.into(partial -> partial.getValue().getKey()))
            .apply("Combine", Combine.perKey(new MergeTalliesFn<>(typedFn, talliesCoder)));
    KV<PCollection<Result<K, OutputT>>, PCollection<Result<K, OutputT>>> labelled =
        label(panes, typedFn, coder.getKeyCoder(), resultCoder);
    return new Combined<>(
        labelled.getKey(), labelled.getValue(), late, routed.tooLate(), duplicates);
  }

  /** The results, and the corrections among them. */
  private <AccumT> KV<PCollection<Result<K, OutputT>>, PCollection<Result<K, OutputT>>> label(
      PCollection<KV<String, Tallies<K, AccumT>>> panes,
      CombineFn<InputT, AccumT, OutputT> typedFn,
      Coder<K> keyCoder,
      Coder<Result<K, OutputT>> resultCoder) {
    boolean mayRepeat = shards != Grouping.PER_KEY || idOf != null;
    LabelPanesFn<K, AccumT, OutputT> labeller = new LabelPanesFn<>(typedFn, policy, mayRepeat);
    PCollectionTuple labelled =
        panes.apply(
            "LabelPanes",
            ParDo.of(labeller)
                .withOutputTags(
                    labeller.results,
                    TupleTagList.of(labeller.corrections).and(labeller.maybeRepeated)));
    PCollection<Result<K, OutputT>> results = labelled.get(labeller.results).setCoder(resultCoder);
    PCollection<Result<K, OutputT>> corrections =
        labelled.get(labeller.corrections).setCoder(resultCoder);
    labelled
        .get(labeller.maybeRepeated)
        .setCoder(KvCoder.of(StringUtf8Coder.of(), ListCoder.of(resultCoder)));
    if (mayRepeat && !policy.isFinalOnly()) {
      PCollectionTuple changed =
          labelled
              .get(labeller.maybeRepeated)
              .apply(
                  "DropRepeats",
                  ParDo.of(new DropRepeatsFn<>(labeller, keyCoder))
                      .withOutputTags(labeller.results, TupleTagList.of(labeller.corrections)));
      results =
          PCollectionList.of(results)
              .and(changed.get(labeller.results).setCoder(resultCoder))
              .apply("AllResults", Flatten.pCollections());
      corrections =
          PCollectionList.of(corrections)
              .and(changed.get(labeller.corrections).setCoder(resultCoder))
              .apply("AllCorrections", Flatten.pCollections());
    }
    return KV.of(results, corrections);
  }

  private PCollection<KV<KV<String, IntervalWindow>, Parcel>> byWindow(
      PCollection<List<Admission<KV<K, InputT>>>> admitted,
      Grouping<K> grouping,
      KvCoder<K, InputT> coder) {
    return admitted
        .apply("SplitByWindow", ParDo.of(new SplitByWindowFn<>(grouping, coder)))
        .setCoder(
            KvCoder.of(KvCoder.of(StringUtf8Coder.of(), IntervalWindow.getCoder()), Parcel.CODER));
  }
}
