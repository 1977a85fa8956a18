package dev.latecomer.aggregate;

import dev.latecomer.route.Judged;
import dev.latecomer.route.internal.VerdictCounters;
import dev.latecomer.time.Stamped;
import dev.latecomer.time.TimeRules;
import dev.latecomer.time.Verdict;
import dev.latecomer.timer.Timers;
import dev.latecomer.window.WindowPolicy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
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
import org.apache.beam.sdk.transforms.Combine.CombineFn;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.TupleTag;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Counts the first event of each key and id in a window.
 *
 * <p>"First" must not depend on which lane the runner happens to read faster. So a stamped event is
 * settled only when the watermark has passed its stamp and nothing earlier can still come. Until
 * then it is in the {@linkplain Tallies#unsettled unsettled} tallies, so that early results and
 * corrections do not wait.
 *
 * <p>It runs in the global window, with the event's window in its key. Inside a window, Beam's own
 * clean-up timer would hold the watermark at the window's end until the window expired.
 */
@SuppressWarnings("UnusedVariable") // Beam reads the state and timer fields by their annotations.
final class DeduplicateFn<K, InputT, AccumT>
    extends DoFn<
        KV<KV<String, IntervalWindow>, EncodedBatch>,
        KV<String, KV<IntervalWindow, Tallies<K, AccumT>>>> {
  private static final long serialVersionUID = 1;
  private static final Comparator<Stamped<?>> EARLIEST_FIRST =
      (one, other) ->
          one.watermarkMillis() != other.watermarkMillis()
              ? Long.compare(one.watermarkMillis(), other.watermarkMillis())
              : one.lane() != other.lane()
                  ? Long.compare(one.lane(), other.lane())
                  : Long.compare(one.sequence(), other.sequence());

  final TupleTag<Judged<KV<K, InputT>>> duplicates = new TupleTag<>("duplicates");
  final TupleTag<Judged<KV<K, InputT>>> late = new TupleTag<>("late");

  private final CombineFn<? super InputT, AccumT, ?> fn;
  private final SerializableFunction<? super InputT, @Nullable String> idOf;
  private final WindowPolicy policy;
  private final Sharding<K> sharding;
  private final boolean waitForOrder;
  private final Packed<List<Stamped<KV<K, InputT>>>> eventsCoder;

  @StateId("counted")
  private final StateSpec<SetState<KV<K, String>>> countedSpec;

  /** The ids in the unsettled tallies. */
  @StateId("shown")
  private final StateSpec<SetState<KV<K, String>>> shownSpec;

  @StateId("waiting")
  private final StateSpec<BagState<EncodedBatch>> waitingSpec = StateSpecs.bag(EncodedBatch.CODER);

  /**
   * When the timer last fired, which numbers the unsettled tallies, and when events are next due.
   */
  @StateId("schedule")
  private final StateSpec<ValueState<KV<Long, Long>>> scheduleSpec =
      StateSpecs.value(KvCoder.of(VarLongCoder.of(), VarLongCoder.of()));

  @TimerId("settle")
  private final TimerSpec settleSpec = TimerSpecs.timer(TimeDomain.EVENT_TIME);

  DeduplicateFn(
      CombineFn<? super InputT, AccumT, ?> fn,
      SerializableFunction<? super InputT, @Nullable String> idOf,
      WindowPolicy policy,
      Sharding<K> sharding,
      KvCoder<K, InputT> coder,
      boolean waitForOrder) {
    this.fn = fn;
    this.idOf = idOf;
    this.policy = policy;
    this.sharding = sharding;
    this.waitForOrder = waitForOrder;
    this.countedSpec = StateSpecs.set(KvCoder.of(coder.getKeyCoder(), StringUtf8Coder.of()));
    this.shownSpec = StateSpecs.set(KvCoder.of(coder.getKeyCoder(), StringUtf8Coder.of()));
    this.eventsCoder = EncodedBatch.eventsCoder(coder);
  }

  @ProcessElement
  public void hold(
      @Element KV<KV<String, IntervalWindow>, EncodedBatch> element,
      @StateId("counted") SetState<KV<K, String>> counted,
      @StateId("shown") SetState<KV<K, String>> shown,
      @StateId("waiting") BagState<EncodedBatch> waiting,
      @StateId("schedule") ValueState<KV<Long, Long>> schedule,
      @TimerId("settle") Timer timer,
      OutputReceiver<KV<String, KV<IntervalWindow, Tallies<K, AccumT>>>> out,
      MultiOutputReceiver outputs)
      throws IOException {
    EncodedBatch batch = element.getValue();
    IntervalWindow window = element.getKey().getValue();
    KV<Long, Long> times =
        Objects.requireNonNullElse(schedule.read(), KV.of(Long.MIN_VALUE, Long.MAX_VALUE));
    Tallies<K, AccumT> tallies = new Tallies<>();
    if (waitForOrder) {
      waiting.add(batch);
      long due = batch.latest();
      if (isShown(
          window, Math.max(times.getKey(), timer.getCurrentRelativeTime().getMillis() - 1))) {
        Tallies<K, AccumT> unsettled = new Tallies<>();
        show(batch, window, counted, shown, unsettled);
        tallies.setUnsettled(times.getKey(), unsettled);
      } else if (!policy.isFinalOnly()) {
        due = Math.min(due, window.maxTimestamp().getMillis());
      }
      if (due < times.getValue()) {
        schedule.write(KV.of(times.getKey(), due));
        timer.set(Instant.ofEpochMilli(due));
      }
    } else {
      settle(eventsCoder.unpack(batch.events()), window, counted, tallies, outputs);
      awaitExpiry(window, times.getKey(), schedule, timer);
    }
    emit(element.getKey(), tallies, out);
  }

  @OnTimer("settle")
  public void release(
      OnTimerContext context,
      @Key KV<String, IntervalWindow> group,
      @StateId("counted") SetState<KV<K, String>> counted,
      @StateId("shown") SetState<KV<K, String>> shown,
      @StateId("waiting") BagState<EncodedBatch> waiting,
      @StateId("schedule") ValueState<KV<Long, Long>> schedule,
      @TimerId("settle") Timer timer,
      OutputReceiver<KV<String, KV<IntervalWindow, Tallies<K, AccumT>>>> out,
      MultiOutputReceiver outputs)
      throws IOException {
    KV<Long, Long> times = schedule.read();
    if (times == null) {
      return; // At the end of the input, Flink may clear all state before a clean-up timer fires.
    }
    IntervalWindow window = group.getValue();
    // A generation must rise even on a runner that lets its watermark overtake a stamp.
    long passed = Math.max(Timers.passed(context.fireTimestamp(), timer), times.getKey() + 1);
    List<Stamped<KV<K, InputT>>> ready = new ArrayList<>();
    List<EncodedBatch> rest = takeReady(waiting, passed, ready);
    Tallies<K, AccumT> tallies = new Tallies<>();
    ready.sort(EARLIEST_FIRST);
    settle(ready, window, counted, tallies, outputs);
    Tallies<K, AccumT> unsettled = new Tallies<>();
    if (isShown(window, passed)) {
      shown.clear();
      for (EncodedBatch batch : rest) {
        show(batch, window, counted, shown, unsettled);
      }
    }
    // In one element, or a pane between the two would count an event as settled and as unsettled.
    tallies.setUnsettled(passed, unsettled);
    emit(group, tallies, out);
    if (passed >= forgetAt(window)) {
      counted.clear();
      shown.clear();
      schedule.clear();
    } else if (rest.isEmpty()) {
      awaitExpiry(window, passed, schedule, timer);
    } else {
      long due = nextRelease(window, passed, rest);
      schedule.write(KV.of(passed, due));
      timer.set(Instant.ofEpochMilli(due));
    }
  }

  /** Nothing is waiting, so the timer that forgets the ids holds no watermark back. */
  private void awaitExpiry(
      IntervalWindow window, long passed, ValueState<KV<Long, Long>> schedule, Timer timer) {
    schedule.write(KV.of(passed, Long.MAX_VALUE));
    timer.withNoOutputTimestamp().set(Instant.ofEpochMilli(forgetAt(window)));
  }

  /** Moves the events whose stamps have been passed to {@code ready}, and returns what stays. */
  private List<EncodedBatch> takeReady(
      BagState<EncodedBatch> waiting, long passed, List<Stamped<KV<K, InputT>>> ready)
      throws IOException {
    List<EncodedBatch> rest = new ArrayList<>();
    for (EncodedBatch batch : waiting.read()) {
      if (batch.earliest() > passed) {
        rest.add(batch);
        continue;
      }
      List<Stamped<KV<K, InputT>>> later = new ArrayList<>();
      for (Stamped<KV<K, InputT>> event : eventsCoder.unpack(batch.events())) {
        (event.watermarkMillis() <= passed ? ready : later).add(event);
      }
      if (!later.isEmpty()) {
        rest.add(EncodedBatch.of(later, eventsCoder));
      }
    }
    waiting.clear();
    rest.forEach(waiting::add);
    return rest;
  }

  /** As late as can be, but on-time events must be settled before their window closes. */
  private long nextRelease(IntervalWindow window, long passed, List<EncodedBatch> rest) {

    long latest = rest.stream().mapToLong(EncodedBatch::latest).max().orElseThrow();
    long closing = window.maxTimestamp().getMillis();
    return passed < closing ? Math.min(latest, closing) : latest;
  }

  /** Whether a pane could fire now, and so must have the events that are still waiting. */
  private boolean isShown(IntervalWindow window, long passed) {
    return !policy.isFinalOnly()
        && (policy.firesEarly() || passed >= window.maxTimestamp().getMillis());
  }

  private long forgetAt(IntervalWindow window) {
    return Math.min(
        TimeRules.plus(policy.finalAt(window), policy.runnerSlack().getMillis()) - 1,
        GlobalWindow.INSTANCE.maxTimestamp().getMillis());
  }

  private void settle(
      List<Stamped<KV<K, InputT>>> events,
      IntervalWindow window,
      SetState<KV<K, String>> counted,
      Tallies<K, AccumT> tallies,
      MultiOutputReceiver outputs) {
    long duplicateCount = 0;
    long lateCount = 0;
    for (Stamped<KV<K, InputT>> event : events) {
      KV<K, String> id = idIn(event);
      if (id != null && !isNew(id, counted)) {
        duplicateCount++;
        outputs.get(duplicates).output(new Judged<>(event, window));
      } else if (add(event, window, tallies)) {
        lateCount++;
        outputs.get(late).output(new Judged<>(event, window));
      }
    }
    VerdictCounters.add(VerdictCounters.DUPLICATE, duplicateCount);
    VerdictCounters.add(VerdictCounters.LATE, lateCount);
    VerdictCounters.add(VerdictCounters.ON_TIME, events.size() - duplicateCount - lateCount);
  }

  private void show(
      EncodedBatch batch,
      IntervalWindow window,
      SetState<KV<K, String>> counted,
      SetState<KV<K, String>> shown,
      Tallies<K, AccumT> unsettled)
      throws IOException {
    for (Stamped<KV<K, InputT>> event : eventsCoder.unpack(batch.events())) {
      KV<K, String> id = idIn(event);
      if (id == null || (!counted.contains(id).read() && isNew(id, shown))) {
        add(event, window, unsettled);
      }
    }
  }

  /** Returns whether the event is late. */
  private boolean add(
      Stamped<KV<K, InputT>> event, IntervalWindow window, Tallies<K, AccumT> tallies) {
    boolean isLate =
        policy.judge(window, event.eventMillis(), event.watermarkMillis()) != Verdict.ON_TIME;
    K key = event.value().getKey();
    (isLate ? tallies.late : tallies.onTime)
        .computeIfAbsent(sharding.identity(key), added -> Tally.empty(key, fn))
        .add(event.value().getValue(), fn);
    return isLate;
  }

  private @Nullable KV<K, String> idIn(Stamped<KV<K, InputT>> event) {
    String id = idOf.apply(event.value().getValue());
    return id == null || id.isEmpty() ? null : KV.of(event.value().getKey(), id);
  }

  private boolean isNew(KV<K, String> id, SetState<KV<K, String>> ids) {
    boolean isNew = !ids.contains(id).read();
    if (isNew) {
      ids.add(id);
    }
    return isNew;
  }

  private void emit(
      KV<String, IntervalWindow> group,
      Tallies<K, AccumT> tallies,
      OutputReceiver<KV<String, KV<IntervalWindow, Tallies<K, AccumT>>>> out) {
    if (!tallies.isEmpty()) {
      out.outputWithTimestamp(
          KV.of(group.getKey(), KV.of(group.getValue(), tallies)), group.getValue().maxTimestamp());
    }
  }

  /** A late tally goes back to a time in its window. */
  @Override
  @SuppressWarnings("deprecation")
  public Duration getAllowedTimestampSkew() {
    return WindowPolicy.FOREVER;
  }
}
