package dev.latecomer.join;

import dev.latecomer.amend.Encoded;
import dev.latecomer.join.Change.Kind;
import dev.latecomer.route.Judged;
import dev.latecomer.route.internal.Batches;
import dev.latecomer.route.internal.SetAside;
import dev.latecomer.route.internal.VerdictCounters;
import dev.latecomer.time.Stamped;
import dev.latecomer.time.StampedCoder;
import dev.latecomer.timer.BackdatingFn;
import dev.latecomer.window.Unwindow;
import dev.latecomer.window.WindowPolicy;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** The steps of {@link JoinAsOf}. Saved state is found by their names, so none may change. */
final class JoinSteps<InputT, KeyT, RowT, OutputT> {
  private static final Coder<KV<String, Change>> BY_KEY =
      KvCoder.of(StringUtf8Coder.of(), Change.CODER);

  /** Starts each encoded key, so that no row has the empty one of an event whose key is null. */
  private static final String PRESENT = "=";

  private final PCollection<Stamped<KV<KeyT, RowT>>> table;
  private final KvCoder<KeyT, RowT> rowCoder;
  private final WindowPolicy policy;
  private final Lookup<InputT, KeyT, RowT, OutputT> lookup;
  private final TableRules rules;

  JoinSteps(
      PCollection<Stamped<KV<KeyT, RowT>>> table,
      WindowPolicy policy,
      Lookup<InputT, KeyT, RowT, OutputT> lookup,
      TableRules rules) {
    if (!(valueCoderOf(table, "table's rows") instanceof KvCoder<KeyT, RowT> pairs)) {
      throw new IllegalArgumentException(
          "The table's rows need a KvCoder inside their StampedCoder");
    }
    try {
      pairs.getKeyCoder().verifyDeterministic();
    } catch (Coder.NonDeterministicException e) {
      throw new IllegalArgumentException(
          "Keys are compared by their bytes, so give the table's keys a deterministic coder: "
              + e.getMessage(),
          e);
    }
    this.table = table;
    this.rowCoder = pairs;
    this.policy = policy;
    this.lookup = lookup;
    this.rules = rules;
  }

  /** The first join of these events, which judges them. */
  Joined<InputT, InputT, KV<KeyT, RowT>, OutputT> first(PCollection<Stamped<InputT>> events) {
    Coder<InputT> coder = valueCoderOf(events, "events");
    JudgeFn<InputT> judge = new JudgeFn<>(policy, new Encoded<>(coder));
    PCollectionTuple judged =
        events.apply(
            "Judge",
            ParDo.of(judge).withOutputTags(judge.admitted, TupleTagList.of(judge.tooLate)));
    return join(
        new JoinedEvents<>(
            judged.get(judge.admitted).setCoder(Change.LIST_CODER), judge.values, policy),
        judged.get(judge.tooLate).setCoder(Judged.coder(coder)));
  }

  @SuppressWarnings("ReferenceEquality") // A policy has no equality of its own.
  <EventT> Joined<EventT, InputT, KV<KeyT, RowT>, OutputT> join(
      JoinedEvents<InputT> events, PCollection<Judged<EventT>> tooLate) {
    if (events.policy() != policy) {
      throw new IllegalArgumentException(
          "Joins that follow each other must agree on when an event expires; give them the same"
              + " WindowPolicy object");
    }
    Encoded<KeyT> keys = new Encoded<>(rowCoder.getKeyCoder());
    Encoded<KV<KeyT, RowT>> rows = new Encoded<>(rowCoder);
    var keyedEvents =
        events
            .changes()
            .apply("KeyEvents", ParDo.of(new KeyEventsFn<>(lookup.keyOf(), events.values(), keys)))
            .setCoder(BY_KEY)
            .apply("ClearEventsTrigger", Unwindow.of());
    var keyedRows =
        table
            .apply("KeyRows", ParDo.of(new KeyRowsFn<>(lookup.deletes(), rows, keys)))
            .setCoder(BY_KEY)
            .apply("ClearRowsTrigger", Unwindow.of());
    var join = new JoinFn<>(lookup, rules, policy, events.values(), rows);
    PCollectionTuple joined =
        PCollectionList.of(keyedEvents)
            .and(keyedRows)
            .apply("BothSides", Flatten.pCollections())
            .apply(
                "Join",
                ParDo.of(join)
                    .withOutputTags(
                        join.joined,
                        TupleTagList.of(join.unmatched)
                            .and(join.neverMatched)
                            .and(join.tooLateRows)));
    Coder<InputT> inputs = events.values().coder();
    return new Joined<>(
        new JoinedEvents<>(
            joined.get(join.joined).setCoder(Change.LIST_CODER), lookup.outputs(), policy),
        tooLate,
        joined.get(join.unmatched).setCoder(StampedCoder.of(inputs)),
        joined.get(join.neverMatched).setCoder(Judged.coder(inputs)),
        joined.get(join.tooLateRows).setCoder(StampedCoder.of(rowCoder)));
  }

  private static <T> Coder<T> valueCoderOf(PCollection<Stamped<T>> side, String name) {
    Batches.requireGlobalWindow(side);
    if (side.getCoder() instanceof StampedCoder<T> stamped) {
      return stamped.valueCoder();
    }
    throw new IllegalArgumentException(
        "The " + name + " need StampedCoder.of(valueCoder), but have " + side.getCoder());
  }

  static final class JudgeFn<T> extends BackdatingFn<Stamped<T>, List<Change>> {
    private static final long serialVersionUID = 1L;

    final TupleTag<List<Change>> admitted = new TupleTag<>("admitted");
    final TupleTag<Judged<T>> tooLate = new TupleTag<>("tooLate");
    final Encoded<T> values;
    private final WindowPolicy policy;
    private transient Expiries expiries;

    JudgeFn(WindowPolicy policy, Encoded<T> values) {
      this.policy = policy;
      this.values = values;
    }

    @Setup
    public void setUp() {
      expiries = new Expiries(policy);
    }

    @ProcessElement
    public void judge(
        @Element Stamped<T> event, @Timestamp Instant timestamp, MultiOutputReceiver out) {
      long stamp = event.watermarkMillis();
      for (IntervalWindow window : expiries.missed(event.eventMillis(), stamp)) {
        SetAside.output(new Judged<>(event, window), timestamp, out.get(tooLate));
        VerdictCounters.TOO_LATE.inc();
      }
      if (expiries.last(event.eventMillis()) > stamp) {
        Change change = new Change(Kind.EVENT, "", event.with(values.textOf(event.value())));
        out.get(admitted).outputWithTimestamp(List.of(change), JoinFn.at(stamp));
      }
    }
  }

  private static final class KeyEventsFn<T, KeyT> extends DoFn<List<Change>, KV<String, Change>> {
    private static final long serialVersionUID = 1L;

    private final SerializableFunction<T, @Nullable KeyT> keyOf;
    private final Encoded<T> values;
    private final Encoded<KeyT> keys;

    KeyEventsFn(
        SerializableFunction<T, @Nullable KeyT> keyOf, Encoded<T> values, Encoded<KeyT> keys) {
      this.keyOf = keyOf;
      this.values = values;
      this.keys = keys;
    }

    @ProcessElement
    public void key(@Element List<Change> changes, OutputReceiver<KV<String, Change>> out) {
      for (Change change : changes) {
        KeyT key = keyOf.apply(values.valueOf(change.element().value()));
        out.output(KV.of(key == null ? "" : PRESENT + keys.textOf(key), change));
      }
    }
  }

  private static final class KeyRowsFn<KeyT, RowT>
      extends BackdatingFn<Stamped<KV<KeyT, RowT>>, KV<String, Change>> {
    private static final long serialVersionUID = 1L;

    private final @Nullable SerializableFunction<? super RowT, Boolean> deletes;
    private final Encoded<KV<KeyT, RowT>> rows;
    private final Encoded<KeyT> keys;

    KeyRowsFn(
        @Nullable SerializableFunction<? super RowT, Boolean> deletes,
        Encoded<KV<KeyT, RowT>> rows,
        Encoded<KeyT> keys) {
      this.deletes = deletes;
      this.rows = rows;
      this.keys = keys;
    }

    @ProcessElement
    public void key(@Element Stamped<KV<KeyT, RowT>> row, OutputReceiver<KV<String, Change>> out) {
      Kind kind =
          deletes != null && deletes.apply(row.value().getValue()) ? Kind.DELETION : Kind.ROW;
      out.outputWithTimestamp(
          KV.of(
              PRESENT + keys.textOf(row.value().getKey()),
              new Change(kind, "", row.with(rows.textOf(row.value())))),
          JoinFn.at(row.watermarkMillis()));
    }
  }
}
