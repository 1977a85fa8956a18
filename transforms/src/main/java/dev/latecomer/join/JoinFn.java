package dev.latecomer.join;

import dev.latecomer.amend.Encoded;
import dev.latecomer.join.Change.Kind;
import dev.latecomer.route.Judged;
import dev.latecomer.route.internal.VerdictCounters;
import dev.latecomer.time.Stamped;
import dev.latecomer.time.TimeRules;
import dev.latecomer.timer.BackdatingFn;
import dev.latecomer.timer.Timers;
import dev.latecomer.window.WindowPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.metrics.Counter;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.TupleTag;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a key's rows and events back until the watermark has passed their stamps, and then joins
 * them in that order. So it does not matter which side the runner delivers first. The timer is
 * never after a stamp that waits, and so holds the watermark for it.
 */
@SuppressWarnings("UnusedVariable") // Beam reads the state and timer fields by their annotations.
final class JoinFn<InputT, KeyT, RowT, OutputT>
    extends BackdatingFn<KV<String, Change>, List<Change>> {
  private static final long serialVersionUID = 1L;
  private static final Counter UNMATCHED = Metrics.counter(VerdictCounters.NAMESPACE, "unmatched");
  private static final Counter TOO_LATE_ROWS =
      Metrics.counter(VerdictCounters.NAMESPACE, "tooLateRows");

  /** About how often an event is read, while it is open, to see whether it has expired. */
  private static final int SWEEPS = 8;

  final TupleTag<List<Change>> joined = new TupleTag<>("joined");
  final TupleTag<Stamped<InputT>> unmatched = new TupleTag<>("unmatched");
  final TupleTag<Judged<InputT>> neverMatched = new TupleTag<>("neverMatched");
  final TupleTag<Stamped<KV<KeyT, RowT>>> tooLateRows = new TupleTag<>("tooLateRows");

  private final Lookup<InputT, KeyT, RowT, OutputT> lookup;
  private final TableRules table;
  private final WindowPolicy policy;
  private final Encoded<InputT> inputs;
  private final Encoded<KV<KeyT, RowT>> rows;
  private transient Expiries expiries;

  @StateId("waiting")
  private final StateSpec<BagState<Change>> waitingSpec = StateSpecs.bag(Change.CODER);

  @StateId("key")
  private final StateSpec<ValueState<KeyState>> keySpec = StateSpecs.value(KeyState.CODER);

  @StateId("events")
  private final StateSpec<BagState<OpenEvent>> eventsSpec = StateSpecs.bag(OpenEvent.CODER);

  @StateId("due")
  private final StateSpec<ValueState<Long>> dueSpec = StateSpecs.value(VarLongCoder.of());

  @TimerId("release")
  private final TimerSpec releaseSpec = TimerSpecs.timer(TimeDomain.EVENT_TIME);

  JoinFn(
      Lookup<InputT, KeyT, RowT, OutputT> lookup,
      TableRules table,
      WindowPolicy policy,
      Encoded<InputT> inputs,
      Encoded<KV<KeyT, RowT>> rows) {
    this.lookup = lookup;
    this.table = table;
    this.policy = policy;
    this.inputs = inputs;
    this.rows = rows;
  }

  /** The Beam timestamp of what has this stamp. */
  static Instant at(long stamp) {
    return Instant.ofEpochMilli(Math.min(stamp, Timers.LATEST));
  }

  @Setup
  public void setUp() {
    expiries = new Expiries(policy);
  }

  @ProcessElement
  public void keep(
      @Element KV<String, Change> element,
      @StateId("waiting") BagState<Change> waiting,
      @StateId("due") ValueState<Long> due,
      @TimerId("release") Timer timer) {
    Change change = element.getValue();
    long watermark = timer.getCurrentRelativeTime().getMillis();
    if (change.stamp() < watermark
        && (change.kind() == Kind.ROW || change.kind() == Kind.DELETION)) {
      // Its source broke its word. With that stamp, its amendments would lose to what they amend.
      change = new Change(change.kind(), "", Change.restamped(change.element(), watermark));
    }
    waiting.add(change);
    if (change.stamp() < Objects.requireNonNullElse(due.read(), KeyState.NEVER)) {
      due.write(change.stamp());
      timer.set(at(change.stamp()));
    }
  }

  @OnTimer("release")
  public void release(
      OnTimerContext context,
      @Key String key,
      @StateId("waiting") BagState<Change> waiting,
      @StateId("key") ValueState<KeyState> saved,
      @StateId("events") BagState<OpenEvent> savedEvents,
      @StateId("due") ValueState<Long> due,
      @TimerId("release") Timer timer) {
    long passed = Timers.passedByNow(context.fireTimestamp(), timer);
    boolean hasEnded = passed >= Timers.LATEST;
    NavigableMap<Long, List<Change>> byStamp = new TreeMap<>();
    for (Change change : waiting.read()) {
      byStamp.computeIfAbsent(change.stamp(), first -> new ArrayList<>()).add(change);
    }
    KeyState state = Objects.requireNonNullElseGet(saved.read(), KeyState::new);
    OpenEvents events = new OpenEvents(savedEvents, state.latest);
    KeyJoin join = new KeyJoin(key, table, expiries, state, events, new Outputs(context));
    while (!byStamp.isEmpty() && (hasEnded || byStamp.firstKey() <= passed)) {
      var ready = byStamp.pollFirstEntry();
      ready.getValue().sort(Change.IN_TURN);
      join.take(ready.getKey(), ready.getValue());
    }
    long forgetAt =
        join.forget(
            hasEnded ? TimeRules.END_OF_TIME : passed + 1,
            policy.finalAfter().getMillis() / SWEEPS);

    waiting.clear();
    byStamp.values().forEach(changes -> changes.forEach(waiting::add));
    events.save();
    if (hasEnded || state.isEmpty()) {
      saved.clear();
    } else {
      saved.write(state);
    }
    if (hasEnded || (byStamp.isEmpty() && forgetAt == KeyState.NEVER)) {
      due.clear();
    } else {
      long next = Math.min(forgetAt - 1, byStamp.isEmpty() ? KeyState.NEVER : byStamp.firstKey());
      due.write(next);
      timer.set(at(next));
    }
  }

  private final class Outputs implements KeyJoin.Outlet {
    private final OnTimerContext context;

    Outputs(OnTimerContext context) {
      this.context = context;
    }

    @Override
    public @Nullable String join(String event, @Nullable String row) {
      InputT input = inputs.valueOf(event);
      if (row != null) {
        return lookup.outputs().textOf(lookup.join().apply(input, rows.valueOf(row).getValue()));
      }
      var fallback = lookup.fallback();
      return fallback == null ? null : lookup.outputs().textOf(fallback.apply(input));
    }

    @Override
    public void amend(List<Change> changes, long stamp) {
      context.outputWithTimestamp(joined, changes, at(stamp));
    }

    @Override
    public void unmatched(Stamped<String> event, long stamp) {
      UNMATCHED.inc();
      context.outputWithTimestamp(unmatched, decoded(event, inputs), at(stamp));
    }

    @Override
    public void neverMatched(Stamped<String> event, IntervalWindow window) {
      context.output(neverMatched, new Judged<>(decoded(event, inputs), window));
    }

    @Override
    public void tooLateRow(Stamped<String> row) {
      TOO_LATE_ROWS.inc();
      context.outputWithTimestamp(tooLateRows, decoded(row, rows), at(row.watermarkMillis()));
    }

    private <T> Stamped<T> decoded(Stamped<String> element, Encoded<T> values) {
      return element.with(values.valueOf(element.value()));
    }
  }
}
