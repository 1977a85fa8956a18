package dev.latecomer.amend;

import dev.latecomer.aggregate.Result;
import dev.latecomer.route.Judged;
import dev.latecomer.route.internal.SetAside;
import dev.latecomer.route.internal.VerdictCounters;
import dev.latecomer.time.Stamped;
import dev.latecomer.time.StampedCoder;
import dev.latecomer.time.Verdict;
import dev.latecomer.timer.BackdatingFn;
import dev.latecomer.version.CombineVersions;
import dev.latecomer.version.Combiner;
import dev.latecomer.version.Fate;
import dev.latecomer.version.Held;
import dev.latecomer.version.Outcome;
import dev.latecomer.version.Rules;
import dev.latecomer.version.Standing;
import dev.latecomer.window.WindowAssigner;
import dev.latecomer.window.WindowPolicy;
import java.util.Arrays;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.coders.CannotProvideCoderException;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.transforms.Combine.CombineFn;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;
import org.joda.time.Instant;

/** The steps of {@link CombineLatest}. Saved state is found by their names, so none may change. */
@Internal
public final class LatestSteps<K, InputT, AccumT, OutputT> {
  public static final int USUAL_SHARDS = 64;

  private final CombineFn<InputT, AccumT, OutputT> fn;
  private final Rules rules;
  private final int shards;
  private final KvCoder<K, InputT> coder;
  private final Encoded<K> keys;
  private final Coder<AccumT> accumulators;
  private final Coder<OutputT> values;

  public LatestSteps(
      Pipeline pipeline,
      Coder<KV<K, InputT>> elements,
      CombineFn<InputT, AccumT, OutputT> fn,
      Rules rules,
      int shards) {
    if (!(elements instanceof KvCoder<K, InputT> pairs)) {
      throw new IllegalArgumentException("The input's elements need a KvCoder");
    }
    this.shards = shards;
    this.keys = new Encoded<>(pairs.getKeyCoder());
    this.fn = fn;
    this.rules = rules;
    this.coder = pairs;
    try {
      pairs.getKeyCoder().verifyDeterministic();
      accumulators = fn.getAccumulatorCoder(pipeline.getCoderRegistry(), pairs.getValueCoder());
      values = fn.getDefaultOutputCoder(pipeline.getCoderRegistry(), pairs.getValueCoder());
    } catch (CannotProvideCoderException | Coder.NonDeterministicException e) {
      throw new IllegalArgumentException(
          "Keys need a deterministic coder, and the CombineFn needs getAccumulatorCoder and"
              + " getDefaultOutputCoder: "
              + e.getMessage(),
          e);
    }
  }

  public static int checkedShards(int count) {
    if (count < 1) {
      throw new IllegalArgumentException("The number of shards must be at least 1, not " + count);
    }
    return count;
  }

  public Encoded<K> keys() {
    return keys;
  }

  /** The results of versions that have been judged already. It sets their coder. */
  public PCollection<Result<K, OutputT>> results(
      PCollection<List<Held<ElementVersion<K, InputT>>>> versions) {
    return resultsOf(combine(versions));
  }

  Amended<K, InputT, OutputT> apply(
      PCollection<List<Stamped<KV<K, InputT>>>> batches, Identity<InputT> identity) {
    Coder<Judged<KV<K, InputT>>> judged = Judged.coder(coder);
    JudgeFn<K, InputT> judge = new JudgeFn<>(rules.policy(), identity, keys);
    PCollectionTuple routed =
        batches.apply(
            "Judge", ParDo.of(judge).withOutputTags(judge.held, TupleTagList.of(judge.tooLate)));
    var combined = combine(routed.get(judge.held));
    PartFn<K, InputT> part = new PartFn<>();
    PCollectionTuple parted =
        combined
            .outcomes()
            .apply(
                "PartOutcomes",
                ParDo.of(part)
                    .withOutputTags(part.late, TupleTagList.of(part.deferred).and(part.replaced)));
    return new Amended<>(
        resultsOf(combined),
        parted.get(part.late).setCoder(judged),
        PCollectionList.of(routed.get(judge.tooLate).setCoder(judged))
            .and(parted.get(part.deferred).setCoder(judged))
            .apply("AllTooLate", Flatten.pCollections()),
        parted.get(part.replaced).setCoder(judged));
  }

  private CombineVersions.Outputs<ElementVersion<K, InputT>, AccumT> combine(
      PCollection<List<Held<ElementVersion<K, InputT>>>> versions) {
    ElementVersion.Form<K, InputT> records =
        new ElementVersion.Form<>(new Encoded<>(StampedCoder.of(coder)));
    return new CombineVersions<>(
            rules,
            records,
            new OfValues<K, InputT, AccumT>(fn),
            new Encoded<>(accumulators),
            shards,
            /* isShardedById= */ false)
        .applyTo(versions.setCoder(Held.coder(records)));
  }

  private PCollection<Result<K, OutputT>> resultsOf(CombineVersions.Outputs<?, AccumT> combined) {
    return combined
        .standings()
        .apply("MakeResults", ParDo.of(new ResultsFn<>(fn, keys, rules.policy())))
        .setCoder(Result.coder(coder.getKeyCoder(), values));
  }

  static final class JudgeFn<K, V>
      extends BackdatingFn<List<Stamped<KV<K, V>>>, List<Held<ElementVersion<K, V>>>> {
    private static final long serialVersionUID = 1L;

    final TupleTag<List<Held<ElementVersion<K, V>>>> held = new TupleTag<>("held");
    final TupleTag<Judged<KV<K, V>>> tooLate = new TupleTag<>("tooLate");
    private final WindowPolicy policy;
    private final Identity<V> identity;
    private final Encoded<K> keys;
    private transient WindowAssigner assigner;

    JudgeFn(WindowPolicy policy, Identity<V> identity, Encoded<K> keys) {
      this.policy = policy;
      this.identity = identity;
      this.keys = keys;
    }

    @Setup
    public void setUp() {
      assigner = policy.newAssigner();
    }

    @ProcessElement
    public void judge(
        @Element List<Stamped<KV<K, V>>> batch,
        @Timestamp Instant timestamp,
        MultiOutputReceiver out) {
      for (Stamped<KV<K, V>> element : batch) {
        List<IntervalWindow> windows = assigner.windowsOf("", element.eventMillis());
        List<IntervalWindow> missed =
            windows.stream()
                .filter(
                    window ->
                        policy.judge(window, element.eventMillis(), element.watermarkMillis())
                            == Verdict.TOO_LATE)
                .toList();
        missed.forEach(
            window -> SetAside.output(new Judged<>(element, window), timestamp, out.get(tooLate)));
        VerdictCounters.add(VerdictCounters.TOO_LATE, missed.size());
        // On its way, an element must hold the watermark at its stamp.
        out.get(held)
            .outputWithTimestamp(
                List.of(new Held<>(identity.of(element, keys), windows, missed.size())),
                element.watermark());
      }
    }
  }

  private static final class PartFn<K, V>
      extends DoFn<List<Outcome<ElementVersion<K, V>>>, Judged<KV<K, V>>> {
    private static final long serialVersionUID = 1L;

    final TupleTag<Judged<KV<K, V>>> late = new TupleTag<>("late");
    final TupleTag<Judged<KV<K, V>>> deferred = new TupleTag<>("deferred");
    final TupleTag<Judged<KV<K, V>>> replaced = new TupleTag<>("replaced");

    @ProcessElement
    public void part(
        @Element List<Outcome<ElementVersion<K, V>>> outcomes, MultiOutputReceiver out) {
      for (Outcome<ElementVersion<K, V>> outcome : outcomes) {
        boolean isLate = outcome.fate() == Fate.COUNTED;
        boolean isDeferred = outcome.fate() == Fate.DEFERRED;
        out.get(isLate ? late : isDeferred ? deferred : replaced)
            .output(new Judged<>(outcome.record().element(), outcome.window()));
        (isLate
                ? VerdictCounters.LATE
                : isDeferred ? VerdictCounters.TOO_LATE : VerdictCounters.REPLACED)
            .inc();
      }
    }
  }

  private static final class ResultsFn<K, AccumT, OutputT>
      extends DoFn<List<Standing<AccumT>>, Result<K, OutputT>> {
    private static final long serialVersionUID = 1L;

    private final CombineFn<?, AccumT, OutputT> fn;
    private final Encoded<K> keys;
    private final WindowPolicy policy;

    ResultsFn(CombineFn<?, AccumT, OutputT> fn, Encoded<K> keys, WindowPolicy policy) {
      this.fn = fn;
      this.keys = keys;
      this.policy = policy;
    }

    @ProcessElement
    public void make(@Element List<Standing<AccumT>> rows, OutputReceiver<Result<K, OutputT>> out) {
      for (Standing<AccumT> row : rows) {
        out.output(
            new Result<>(
                keys.valueOf(row.key()),
                row.window(),
                valueOf(row.now()),
                row.onTimeCount() == 0 ? null : valueOf(row.onTime()),
                row.count(),
                row.lateCount(),
                row.timing(),
                row.isFinal(),
                Instant.ofEpochMilli(policy.finalAt(row.window())),
                row.revision()));
      }
    }

    /** Of a copy, because {@code extractOutput} may change its input. */
    private OutputT valueOf(AccumT accumulator) {
      return fn.extractOutput(
          fn.mergeAccumulators(Arrays.asList(fn.createAccumulator(), accumulator)));
    }
  }

  private record OfValues<K, V, A>(CombineFn<V, A, ?> fn)
      implements Combiner<ElementVersion<K, V>, A> {
    @Override
    public A combine(List<ElementVersion<K, V>> versions) {
      A accumulator = fn.createAccumulator();
      for (ElementVersion<K, V> version : versions) {
        accumulator = fn.addInput(accumulator, version.element().value().getValue());
      }
      return accumulator;
    }

    @Override
    public A merge(A one, A other) {
      return fn.mergeAccumulators(Arrays.asList(fn.createAccumulator(), one, other));
    }
  }
}
