package dev.latecomer.aggregate;

import dev.latecomer.route.Judged;
import dev.latecomer.route.internal.Admission;
import dev.latecomer.time.Stamped;
import dev.latecomer.time.Verdict;
import dev.latecomer.window.WindowPolicy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.SetState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.TupleTag;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Counts the first event of each key and id in a window. Its state is the window's, and ends with
 * it.
 *
 * <p>"First" must not depend on which lane the runner happens to read faster. So stamped events
 * wait until the watermark has passed their stamp, when nothing earlier can still come, and are
 * then taken in order of stamp, lane and sequence.
 */
@SuppressWarnings("UnusedVariable") // Beam reads the state and timer fields by their annotations.
final class DeduplicateFn<K, InputT>
    extends DoFn<KV<String, Parcel>, List<Admission<KV<K, InputT>>>> {
  private static final long serialVersionUID = 1;
  private static final Comparator<Stamped<?>> EARLIEST_FIRST =
      (one, other) ->
          one.watermarkMillis() != other.watermarkMillis()
              ? Long.compare(one.watermarkMillis(), other.watermarkMillis())
              : one.lane() != other.lane()
                  ? Long.compare(one.lane(), other.lane())
                  : Long.compare(one.sequence(), other.sequence());

  final TupleTag<Judged<KV<K, InputT>>> duplicates = new TupleTag<>("duplicates");

  private final SerializableFunction<? super InputT, @Nullable String> idOf;
  private final WindowPolicy policy;
  private final boolean waitForOrder;
  private final Packed<List<Stamped<KV<K, InputT>>>> eventsCoder;

  @StateId("counted")
  private final StateSpec<SetState<KV<K, String>>> countedSpec;

  @StateId("waiting")
  private final StateSpec<BagState<Parcel>> waitingSpec = StateSpecs.bag(Parcel.CODER);

  @StateId("releaseAt")
  private final StateSpec<ValueState<Long>> releaseAtSpec = StateSpecs.value(VarLongCoder.of());

  @TimerId("release")
  private final TimerSpec releaseSpec = TimerSpecs.timer(TimeDomain.EVENT_TIME);

  DeduplicateFn(
      SerializableFunction<? super InputT, @Nullable String> idOf,
      WindowPolicy policy,
      KvCoder<K, InputT> coder,
      boolean waitForOrder) {
    this.idOf = idOf;
    this.policy = policy;
    this.waitForOrder = waitForOrder;
    this.countedSpec = StateSpecs.set(KvCoder.of(coder.getKeyCoder(), StringUtf8Coder.of()));
    this.eventsCoder = Parcel.eventsCoder(coder);
  }

  @ProcessElement
  public void hold(
      @Element KV<String, Parcel> element,
      IntervalWindow window,
      @StateId("counted") SetState<KV<K, String>> counted,
      @StateId("waiting") BagState<Parcel> waiting,
      @StateId("releaseAt") ValueState<Long> releaseAt,
      @TimerId("release") Timer release,
      OutputReceiver<List<Admission<KV<K, InputT>>>> out,
      MultiOutputReceiver outputs)
      throws IOException {
    Parcel parcel = element.getValue();
    if (!waitForOrder) {
      countFirsts(eventsCoder.unpack(parcel.events()), window, counted, out, outputs);
      return;
    }
    waiting.add(parcel);
    long next = parcel.latest();
    Long scheduled = releaseAt.read();
    if (scheduled == null || next < scheduled) {
      releaseAt.write(next);
      release.set(Instant.ofEpochMilli(next));
    }
  }

  @OnTimer("release")
  public void release(
      OnTimerContext context,
      IntervalWindow window,
      @StateId("counted") SetState<KV<K, String>> counted,
      @StateId("waiting") BagState<Parcel> waiting,
      @StateId("releaseAt") ValueState<Long> releaseAt,
      @TimerId("release") Timer release,
      OutputReceiver<List<Admission<KV<K, InputT>>>> out,
      MultiOutputReceiver outputs)
      throws IOException {
    long passed = context.fireTimestamp().getMillis();
    List<Stamped<KV<K, InputT>>> ready = new ArrayList<>();
    List<Parcel> rest = new ArrayList<>();
    for (Parcel parcel : waiting.read()) {
      if (parcel.earliest() > passed) {
        rest.add(parcel);
        continue;
      }
      List<Stamped<KV<K, InputT>>> later = new ArrayList<>();
      for (Stamped<KV<K, InputT>> event : eventsCoder.unpack(parcel.events())) {
        (event.watermarkMillis() <= passed ? ready : later).add(event);
      }
      if (!later.isEmpty()) {
        rest.add(Parcel.of(window, parcel.isLate(), later, eventsCoder));
      }
    }
    waiting.clear();
    releaseAt.clear();
    if (!rest.isEmpty()) {
      long next = nextRelease(rest);
      rest.forEach(waiting::add);
      releaseAt.write(next);
      release.set(Instant.ofEpochMilli(next));
    }
    ready.sort(EARLIEST_FIRST);
    countFirsts(ready, window, counted, out, outputs);
  }

  /** The last on-time stamp if there is one, so that the on-time pane waits for no late event. */
  private static long nextRelease(List<Parcel> parcels) {
    boolean anyOnTime = parcels.stream().anyMatch(parcel -> !parcel.isLate());
    return parcels.stream()
        .filter(parcel -> !anyOnTime || !parcel.isLate())
        .mapToLong(Parcel::latest)
        .max()
        .orElseThrow();
  }

  private boolean isOnTime(Stamped<?> event, IntervalWindow window) {
    return policy.judge(window, event.eventMillis(), event.watermarkMillis()) == Verdict.ON_TIME;
  }

  private void countFirsts(
      List<Stamped<KV<K, InputT>>> events,
      IntervalWindow window,
      SetState<KV<K, String>> counted,
      OutputReceiver<List<Admission<KV<K, InputT>>>> out,
      MultiOutputReceiver outputs) {
    List<Stamped<KV<K, InputT>>> onTime = new ArrayList<>();
    List<Stamped<KV<K, InputT>>> late = new ArrayList<>();
    for (Stamped<KV<K, InputT>> event : events) {
      String id = idOf.apply(event.value().getValue());
      if (id != null && !id.isEmpty()) {
        KV<K, String> seen = KV.of(event.value().getKey(), id);
        if (counted.contains(seen).read()) {
          outputs.get(duplicates).output(new Judged<>(event, window));
          continue;
        }
        counted.add(seen);
      }
      (isOnTime(event, window) ? onTime : late).add(event);
    }
    out.output(
        List.of(
            new Admission<>(List.of(window), 0, onTime),
            new Admission<>(List.of(window), 1, late)));
  }
}
