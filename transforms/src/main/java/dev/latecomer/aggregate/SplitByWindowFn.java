package dev.latecomer.aggregate;

import dev.latecomer.route.internal.WindowedBatch;
import dev.latecomer.time.Stamped;
import dev.latecomer.window.WindowPolicy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Duration;
import org.joda.time.Instant;

/**
 * Regroups a batch into encoded batches for each group and window, which is what deduplication keys
 * on.
 */
final class SplitByWindowFn<K, InputT>
    extends DoFn<List<WindowedBatch<KV<K, InputT>>>, KV<KV<String, IntervalWindow>, EncodedBatch>> {
  private static final long serialVersionUID = 1;

  private final Sharding<K> sharding;
  private final Packed<List<Stamped<KV<K, InputT>>>> eventsCoder;

  SplitByWindowFn(Sharding<K> sharding, KvCoder<K, InputT> coder) {
    this.sharding = sharding;
    this.eventsCoder = EncodedBatch.eventsCoder(coder);
  }

  @ProcessElement
  public void split(
      @Element List<WindowedBatch<KV<K, InputT>>> batches,
      OutputReceiver<KV<KV<String, IntervalWindow>, EncodedBatch>> out)
      throws IOException {
    for (WindowedBatch<KV<K, InputT>> windowed : batches) {
      List<IntervalWindow> windows = windowed.windows();
      for (Map.Entry<String, List<Stamped<KV<K, InputT>>>> group : byGroup(windowed).entrySet()) {
        EncodedBatch batch = EncodedBatch.of(group.getValue(), eventsCoder);
        for (int i = 0; i < windows.size(); i++) {
          // While they are on their way, the events must hold the watermark at their stamps. An
          // earlier time would be behind the watermark, where the Direct runner lets it hold
          // nothing.
          out.outputWithTimestamp(
              KV.of(KV.of(group.getKey(), windows.get(i)), batch),
              Instant.ofEpochMilli(batch.earliest()));
        }
      }
    }
  }

  private Map<String, List<Stamped<KV<K, InputT>>>> byGroup(WindowedBatch<KV<K, InputT>> windowed) {
    Map<String, List<Stamped<KV<K, InputT>>>> byGroup = new LinkedHashMap<>();
    for (Stamped<KV<K, InputT>> event : windowed.events()) {
      byGroup
          .computeIfAbsent(sharding.groupOf(event.value().getKey()), added -> new ArrayList<>())
          .add(event);
    }
    return byGroup;
  }

  /** Events go back to their stamps. */
  @Override
  @SuppressWarnings("deprecation")
  public Duration getAllowedTimestampSkew() {
    return WindowPolicy.FOREVER;
  }
}
