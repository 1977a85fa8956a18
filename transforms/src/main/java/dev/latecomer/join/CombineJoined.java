package dev.latecomer.join;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.aggregate.Result;
import dev.latecomer.amend.ElementVersion;
import dev.latecomer.amend.Encoded;
import dev.latecomer.amend.LatestSteps;
import dev.latecomer.columnar.Bytes;
import dev.latecomer.time.Stamped;
import dev.latecomer.version.Held;
import dev.latecomer.version.Rules;
import dev.latecomer.window.WindowPolicy;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.transforms.Combine.CombineFn;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;

/**
 * Combines what a {@link JoinAsOf} gives, for each key and window of its policy. Each amendment is
 * a higher version of its event, so the results and the limits are those of {@link
 * dev.latecomer.amend.CombineLatest}. What is not counted is in the outputs of the {@link Joined}.
 */
public final class CombineJoined<K, InputT, OutputT>
    extends PTransform<Joined<?, ?, ?, KV<K, InputT>>, PCollection<Result<K, OutputT>>> {
  private static final long serialVersionUID = 1L;

  private final CombineFn<InputT, ?, OutputT> fn;
  private final int shards;

  private CombineJoined(CombineFn<InputT, ?, OutputT> fn, int shards) {
    this.fn = fn;
    this.shards = shards;
  }

  public static <K, InputT, OutputT> CombineJoined<K, InputT, OutputT> perKey(
      CombineFn<InputT, ?, OutputT> fn) {
    return new CombineJoined<>(fn, LatestSteps.USUAL_SHARDS);
  }

  /**
   * Keeps state for this many groups of keys. Each is one state value, and by default there are 64.
   */
  public CombineJoined<K, InputT, OutputT> withShards(int count) {
    return new CombineJoined<>(fn, LatestSteps.checkedShards(count));
  }

  /** Saved state is found by the steps' names, so none may change. */
  @Override
  public PCollection<Result<K, OutputT>> expand(Joined<?, ?, ?, KV<K, InputT>> joined) {
    JoinedEvents<KV<K, InputT>> events = joined.events;
    Rules rules = Rules.of(events.policy(), null);
    LatestSteps<K, InputT, ?, OutputT> steps =
        new LatestSteps<>(joined.getPipeline(), events.values().coder(), fn, rules, shards);
    var versions = new VersionsFn<>(events.policy(), events.values(), steps.keys());
    return steps.results(events.changes().apply("MakeVersions", ParDo.of(versions)));
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    builder
        .add(DisplayData.item("combineFn", fn.getClass()).withLabel("Combiner"))
        .include("combineFn", fn)
        .add(DisplayData.item("shards", shards).withLabel("Shards"));
  }

  static final class VersionsFn<K, V> extends DoFn<List<Change>, List<Held<ElementVersion<K, V>>>> {
    private static final long serialVersionUID = 1L;

    private final WindowPolicy policy;
    private final Encoded<KV<K, V>> values;
    private final Encoded<K> keys;
    private transient Expiries expiries;

    VersionsFn(WindowPolicy policy, Encoded<KV<K, V>> values, Encoded<K> keys) {
      this.policy = policy;
      this.values = values;
      this.keys = keys;
    }

    @Setup
    public void setUp() {
      expiries = new Expiries(policy);
    }

    /** An id belongs to one key, so its old value needs a withdrawal only if the key changes. */
    @ProcessElement
    public void make(
        @Element List<Change> changes, OutputReceiver<List<Held<ElementVersion<K, V>>>> out) {
      Map<String, Held<ElementVersion<K, V>>> lastByKey = new HashMap<>();
      for (Change change : changes) {
        ElementVersion<K, V> version = versionOf(change);
        int missed = expiries.missed(change.time(), change.stamp()).size();
        lastByKey.put(
            version.key(), new Held<>(version, expiries.windowsOf(change.time()), missed));
      }
      out.output(List.copyOf(lastByKey.values()));
    }

    /**
     * Where an event moves between two keys of a join, one stamp has its withdrawal and its new
     * value, which must win. Results tell versions apart by their places, so each gets its own.
     */
    private ElementVersion<K, V> versionOf(Change change) {
      KV<K, V> value = values.valueOf(change.element().value());
      boolean withdraws = change.kind() == Change.Kind.REMOVAL;
      long number = 2 * change.stamp() + (withdraws ? 0 : 1);
      byte[] id = change.id().getBytes(UTF_8);
      long lane = Bytes.fingerprint(id, 0, id.length);
      return new ElementVersion<>(
          new Stamped<>(value, change.time(), change.stamp(), lane, number),
          keys.textOf(value.getKey()),
          change.id(),
          BigDecimal.valueOf(number),
          withdraws);
    }
  }
}
