package dev.latecomer.version;

import dev.latecomer.aggregate.Timing;
import dev.latecomer.timer.Timers;
import dev.latecomer.window.WindowPolicy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.MapCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.values.KV;

/**
 * Lets a provisional result through only if it counts other records than the last, or its window
 * has closed since.
 */
@SuppressWarnings("UnusedVariable") // Beam reads the state and timer fields by their annotations.
final class ChangedStandingsFn<A>
    extends DoFn<KV<KV<String, IntervalWindow>, List<Standing<A>>>, List<Standing<A>>> {
  private static final long serialVersionUID = 1L;

  private final WindowPolicy policy;

  /** For each key, the revision and the signature of the last that went through. */
  @StateId("reported")
  private final StateSpec<ValueState<Map<String, KV<Long, Long>>>> reportedSpec =
      StateSpecs.value(
          MapCoder.of(StringUtf8Coder.of(), KvCoder.of(VarLongCoder.of(), VarLongCoder.of())));

  @TimerId("expiry")
  private final TimerSpec expirySpec = TimerSpecs.timer(TimeDomain.EVENT_TIME);

  ChangedStandingsFn(WindowPolicy policy) {
    this.policy = policy;
  }

  @ProcessElement
  public void filter(
      @Element KV<KV<String, IntervalWindow>, List<Standing<A>>> pane,
      @StateId("reported") ValueState<Map<String, KV<Long, Long>>> state,
      @TimerId("expiry") Timer expiry,
      OutputReceiver<List<Standing<A>>> out) {
    Map<String, KV<Long, Long>> reported =
        new HashMap<>(Objects.requireNonNullElse(state.read(), Map.of()));
    if (reported.isEmpty()) {
      Timers.cleanUpAt(expiry, Timers.atExpiry(policy, pane.getKey().getValue().end().getMillis()));
    }
    List<Standing<A>> changed = new ArrayList<>();
    for (Standing<A> row : pane.getValue()) {
      KV<Long, Long> last = reported.get(row.key());
      long signature = row.timing() == Timing.EARLY ? ~row.signature() : row.signature();
      if (last == null || (row.revision() > last.getKey() && signature != last.getValue())) {
        reported.put(row.key(), KV.of(row.revision(), signature));
        changed.add(row);
      }
    }
    if (!changed.isEmpty()) {
      state.write(reported);
      out.output(changed);
    }
  }

  @OnTimer("expiry")
  public void forget(@StateId("reported") ValueState<Map<String, KV<Long, Long>>> state) {
    state.clear();
  }
}
