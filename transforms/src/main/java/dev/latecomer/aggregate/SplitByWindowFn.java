package dev.latecomer.aggregate;

import dev.latecomer.route.internal.Admission;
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

/** Regroups a batch into parcels for each group and window, which is what deduplication keys on. */
final class SplitByWindowFn<K, InputT>
    extends DoFn<List<Admission<KV<K, InputT>>>, KV<KV<String, IntervalWindow>, Parcel>> {
  private static final long serialVersionUID = 1;

  private final Grouping<K> grouping;
  private final Packed<List<Stamped<KV<K, InputT>>>> eventsCoder;

  SplitByWindowFn(Grouping<K> grouping, KvCoder<K, InputT> coder) {
    this.grouping = grouping;
    this.eventsCoder = Parcel.eventsCoder(coder);
  }

  @ProcessElement
  public void split(
      @Element List<Admission<KV<K, InputT>>> admissions,
      OutputReceiver<KV<KV<String, IntervalWindow>, Parcel>> out)
      throws IOException {
    for (Admission<KV<K, InputT>> admission : admissions) {
      List<IntervalWindow> windows = admission.windows();
      for (Map.Entry<String, List<Stamped<KV<K, InputT>>>> group : byGroup(admission).entrySet()) {
        Parcel parcel = Parcel.of(group.getValue(), eventsCoder);
        for (int i = 0; i < windows.size(); i++) {
          // While they are on their way, the events must hold the watermark at their stamps. An
          // earlier time would be behind the watermark, where the Direct runner lets it hold
          // nothing.
          out.outputWithTimestamp(
              KV.of(KV.of(group.getKey(), windows.get(i)), parcel),
              Instant.ofEpochMilli(parcel.earliest()));
        }
      }
    }
  }

  private Map<String, List<Stamped<KV<K, InputT>>>> byGroup(Admission<KV<K, InputT>> admission) {
    Map<String, List<Stamped<KV<K, InputT>>>> byGroup = new LinkedHashMap<>();
    for (Stamped<KV<K, InputT>> event : admission.events()) {
      byGroup
          .computeIfAbsent(grouping.groupOf(event.value().getKey()), added -> new ArrayList<>())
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
