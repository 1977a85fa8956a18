package dev.latecomer.amend;

import dev.latecomer.route.internal.Batches;
import dev.latecomer.route.internal.PolicyDisplay;
import dev.latecomer.time.Stamped;
import dev.latecomer.version.Rules;
import dev.latecomer.window.WindowPolicy;
import org.apache.beam.sdk.transforms.Combine.CombineFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Combines values for each key and window as {@link dev.latecomer.aggregate.CombineInWindows} does,
 * but counts one value of each id: that with the highest version, or of equals the first. The
 * {@code CombineFn} need not be able to subtract.
 *
 * <p>Limits: the input is stamped and in the global window, and has a deterministic key coder. The
 * windows depend on an element's time alone. Each value is held in state until its window expires.
 *
 * <p>Sessions are formed from the values that count, so they can split and shrink as well as merge.
 * Bounds that are no longer a session get a provisional result with a count of 0.
 *
 * <p>A session's result has the timestamp of the moment when it was made, so take its time from its
 * window. An id cannot be without a limit in time, as it can in a job, because there is no folder
 * to decide it from.
 *
 * <pre>{@code
 * var orders = stamped.apply(CombineLatest.<String, Order, Long>perKey(total, policy, Order::id).withVersions(Order::version));
 * }</pre>
 */
public final class CombineLatest<K, InputT, OutputT>
    extends PTransform<PCollection<Stamped<KV<K, InputT>>>, Amended<K, InputT, OutputT>> {
  private static final long serialVersionUID = 1L;

  private final CombineFn<InputT, ?, OutputT> fn;
  private final WindowPolicy policy;
  private final Identity<InputT> identity;
  private final int shards;

  private CombineLatest(
      CombineFn<InputT, ?, OutputT> fn,
      WindowPolicy policy,
      Identity<InputT> identity,
      int shards) {
    this.fn = fn;
    this.policy = policy;
    this.identity = identity;
    this.shards = shards;
  }

  /** A value whose id is null or empty is an event of its own. */
  public static <K, InputT, OutputT> CombineLatest<K, InputT, OutputT> perKey(
      CombineFn<InputT, ?, OutputT> fn,
      WindowPolicy policy,
      SerializableFunction<? super InputT, @Nullable String> idFn) {
    return new CombineLatest<>(
        fn, policy, new Identity<>(idFn, null, null, null), LatestSteps.USUAL_SHARDS);
  }

  /**
   * Lets a higher version replace a lower one. Without versions, the first value of an id counts.
   */
  public CombineLatest<K, InputT, OutputT> withVersions(
      SerializableFunction<? super InputT, Long> versionFn) {
    return new CombineLatest<>(
        fn,
        policy,
        new Identity<>(identity.idOf(), versionFn, identity.withdraws(), identity.idWithin()),
        shards);
  }

  /** Lets the versions that the test takes withdraw their ids. They are not counted themselves. */
  public CombineLatest<K, InputT, OutputT> withWithdrawals(
      SerializableFunction<? super InputT, Boolean> isWithdrawal) {
    return new CombineLatest<>(
        fn,
        policy,
        new Identity<>(identity.idOf(), identity.versionOf(), isWithdrawal, identity.idWithin()),
        shards);
  }

  /**
   * Takes values with one id whose times are within this of each other for the same event, in any
   * key and window. An id is then remembered this much longer. Without it an id belongs to one key
   * and window; in sessions it reaches, under one key, as far as the gap and the allowed lateness
   * together.
   */
  public CombineLatest<K, InputT, OutputT> withIdWithin(Duration span) {
    if (span.getMillis() < 0) {
      throw new IllegalArgumentException("idWithin is negative: " + span);
    }
    return new CombineLatest<>(
        fn,
        policy,
        new Identity<>(
            identity.idOf(), identity.versionOf(), identity.withdraws(), span.getMillis()),
        shards);
  }

  /**
   * Keeps state for this many groups of ids. Each is one state value, and by default there are 64.
   */
  public CombineLatest<K, InputT, OutputT> withShards(int count) {
    return new CombineLatest<>(fn, policy, identity, LatestSteps.checkedShards(count));
  }

  @Override
  public Amended<K, InputT, OutputT> expand(PCollection<Stamped<KV<K, InputT>>> input) {
    if (identity.withdraws() != null && identity.versionOf() == null) {
      throw new IllegalArgumentException("A withdrawal is a higher version; add withVersions");
    }
    var batches = Batches.fromStamped(input);
    Batches.requireGlobalWindow(batches);
    Rules rules = Rules.of(policy, identity.idWithin());
    return new LatestSteps<>(input.getPipeline(), Batches.valueCoder(batches), fn, rules, shards)
        .apply(batches, identity);
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    PolicyDisplay.add(builder, policy, true);
    builder
        .add(DisplayData.item("combineFn", fn.getClass()).withLabel("Combiner"))
        .include("combineFn", fn)
        .add(DisplayData.item("shards", shards).withLabel("Shards"))
        .add(
            DisplayData.item("versions", identity.versionOf() != null)
                .withLabel("Higher versions replace lower ones"))
        .addIfNotNull(
            DisplayData.item(
                    "idWithin",
                    identity.idWithin() == null ? null : Duration.millis(identity.idWithin()))
                .withLabel("An id's reach"));
  }
}
