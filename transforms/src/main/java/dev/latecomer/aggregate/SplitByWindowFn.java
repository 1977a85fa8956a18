package dev.latecomer.aggregate;

import dev.latecomer.route.internal.Admission;
import dev.latecomer.time.Stamped;
import dev.latecomer.window.WindowPolicy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Duration;
import org.joda.time.Instant;

/**
 * Regroups a batch into one admission for each group and window, which is what deduplication keys
 * on.
 */
final class SplitByWindowFn<K, InputT>
    extends DoFn<List<Admission<KV<K, InputT>>>, KV<String, Admission<KV<K, InputT>>>> {
  private static final long serialVersionUID = 1;

  private final Grouping<K> grouping;

  SplitByWindowFn(Grouping<K> grouping) {
    this.grouping = grouping;
  }

  @ProcessElement
  public void split(
      @Element List<Admission<KV<K, InputT>>> admissions,
      OutputReceiver<KV<String, Admission<KV<K, InputT>>>> out) {
    Map<Object, String> groups = new HashMap<>();
    for (Admission<KV<K, InputT>> admission : admissions) {
      Map<String, List<Stamped<KV<K, InputT>>>> byGroup = new LinkedHashMap<>();
      for (Stamped<KV<K, InputT>> event : admission.events()) {
        K key = event.value().getKey();
        String group =
            groups.computeIfAbsent(grouping.identity(key), identity -> grouping.groupOf(key));
        byGroup.computeIfAbsent(group, added -> new ArrayList<>()).add(event);
      }
      byGroup.forEach(
          (group, events) -> {
            // While they are on their way, the events must hold the watermark at their stamps.
            long earliest = events.stream().mapToLong(Stamped::watermarkMillis).min().orElseThrow();
            for (int i = 0; i < admission.windows().size(); i++) {
              IntervalWindow window = admission.windows().get(i);
              out.outputWithTimestamp(
                  KV.of(
                      group,
                      new Admission<>(
                          List.of(window), i < admission.lateWindows() ? 1 : 0, events)),
                  Instant.ofEpochMilli(Math.min(earliest, window.maxTimestamp().getMillis())));
            }
          });
    }
  }

  /** Events go back to their stamps, or to a time in their window if they are late. */
  @Override
  @SuppressWarnings("deprecation")
  public Duration getAllowedTimestampSkew() {
    return WindowPolicy.FOREVER;
  }
}
