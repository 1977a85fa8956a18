package dev.latecomer.join;

import dev.latecomer.amend.Encoded;
import dev.latecomer.route.internal.PolicyDisplay;
import dev.latecomer.time.Stamped;
import dev.latecomer.window.WindowPolicy;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.SerializableBiFunction;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Joins each event with the row of its key that has the latest time at or before its own. A row
 * that comes late, or that has an earlier one's key and time, amends the events that it touches in
 * each of their open windows.
 *
 * <p>Both sides take effect in the order of their stamps, and with equal stamps the rows go first.
 * So the final results and the other outputs are the same on every run.
 *
 * <p>Limits: both sides are stamped and in the global window, and the slower one holds the results
 * back. The table's key coder is deterministic, and the windows depend on an event's time alone.
 * Each event is held until its windows expire. A key's rows are one state value, and without {@link
 * #withValidFor} its latest row stays for ever. Events have no ids or versions of their own.
 *
 * <pre>{@code
 * var priced = sales.apply(JoinAsOf.of(rates, policy, Sale::currency, Sale::inEuros, coder));
 * var euros = priced.apply("Euros", CombineJoined.perKey(Sum.ofLongs()));
 * }</pre>
 */
public final class JoinAsOf<InputT, KeyT, RowT, OutputT>
    extends PTransform<
        PCollection<Stamped<InputT>>, Joined<InputT, InputT, KV<KeyT, RowT>, OutputT>> {
  private static final long serialVersionUID = 1L;

  private final transient PCollection<Stamped<KV<KeyT, RowT>>> table;
  private final WindowPolicy policy;
  private final Lookup<InputT, KeyT, RowT, OutputT> lookup;
  private final @Nullable Duration validFor;
  private final boolean hasTimes;

  private JoinAsOf(
      PCollection<Stamped<KV<KeyT, RowT>>> table,
      WindowPolicy policy,
      Lookup<InputT, KeyT, RowT, OutputT> lookup,
      @Nullable Duration validFor,
      boolean hasTimes) {
    if (validFor != null && !hasTimes) {
      throw new IllegalArgumentException(
          "withValidFor counts from a row's time, and withoutTimes ignores that; remove one or the"
              + " other");
    }
    this.table = table;
    this.policy = policy;
    this.lookup = lookup;
    this.validFor = validFor;
    this.hasTimes = hasTimes;
  }

  /**
   * A row holds from its event time until its key's next row.
   *
   * @param keyFn gives an event's key in the table; null matches nothing
   * @param joinFn is called again whenever the event's row may have changed
   * @param coder encodes what {@code joinFn} returns
   */
  public static <InputT, KeyT, RowT, OutputT> JoinAsOf<InputT, KeyT, RowT, OutputT> of(
      PCollection<Stamped<KV<KeyT, RowT>>> table,
      WindowPolicy policy,
      SerializableFunction<InputT, @Nullable KeyT> keyFn,
      SerializableBiFunction<InputT, RowT, OutputT> joinFn,
      Coder<OutputT> coder) {
    return new JoinAsOf<>(
        table, policy, new Lookup<>(keyFn, joinFn, new Encoded<>(coder), null, null), null, true);
  }

  /** Lets a row hold only for events before its time plus this, so that it can be forgotten. */
  public JoinAsOf<InputT, KeyT, RowT, OutputT> withValidFor(Duration span) {
    if (span.getMillis() <= 0) {
      throw new IllegalArgumentException(
          "No row would ever hold with a validFor of " + span + "; give at least a millisecond");
    }
    return new JoinAsOf<>(table, policy, lookup, span, hasTimes);
  }

  /**
   * Ignores the rows' event times. A key's last row holds for all its events, earlier ones too. The
   * stamps still say when a row came, so stamp a table that is known from the outset with the start
   * of time.
   */
  public JoinAsOf<InputT, KeyT, RowT, OutputT> withoutTimes() {
    return new JoinAsOf<>(table, policy, lookup, validFor, false);
  }

  /**
   * Lets the rows that the test takes delete the row with their key and time. The one before it
   * then holds again, so without {@link #withValidFor} every row is kept.
   */
  public JoinAsOf<InputT, KeyT, RowT, OutputT> withDeletions(
      SerializableFunction<? super RowT, Boolean> isDeletion) {
    return with(lookup.fallback(), isDeletion);
  }

  /** Counts an event as this while it has no row. It is reported as unmatched all the same. */
  public JoinAsOf<InputT, KeyT, RowT, OutputT> withFallback(
      SerializableFunction<? super InputT, OutputT> fallbackFn) {
    return with(fallbackFn, lookup.deletes());
  }

  private JoinAsOf<InputT, KeyT, RowT, OutputT> with(
      @Nullable SerializableFunction<? super InputT, OutputT> fallback,
      @Nullable SerializableFunction<? super RowT, Boolean> deletes) {
    var changed = new Lookup<>(lookup.keyOf(), lookup.join(), lookup.outputs(), fallback, deletes);
    return new JoinAsOf<>(table, policy, changed, validFor, hasTimes);
  }

  @Override
  public Joined<InputT, InputT, KV<KeyT, RowT>, OutputT> expand(
      PCollection<Stamped<InputT>> events) {
    return steps().first(events);
  }

  /** The same join, of another's outputs. */
  <EventT>
      PTransform<Joined<EventT, ?, ?, InputT>, Joined<EventT, InputT, KV<KeyT, RowT>, OutputT>>
          following() {
    return new PTransform<>() {
      private static final long serialVersionUID = 1L;

      @Override
      public Joined<EventT, InputT, KV<KeyT, RowT>, OutputT> expand(
          Joined<EventT, ?, ?, InputT> earlier) {
        return steps().join(earlier.events, earlier.tooLate());
      }

      @Override
      public void populateDisplayData(DisplayData.Builder builder) {
        builder.delegate(JoinAsOf.this);
      }
    };
  }

  private JoinSteps<InputT, KeyT, RowT, OutputT> steps() {
    Long millis = validFor == null ? null : validFor.getMillis();
    return new JoinSteps<>(
        table, policy, lookup, new TableRules(millis, hasTimes, lookup.deletes() != null));
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    PolicyDisplay.add(builder, policy, true);
    builder
        .addIfNotNull(DisplayData.item("validFor", validFor).withLabel("A row holds for"))
        .add(DisplayData.item("times", hasTimes).withLabel("Rows have times"))
        .add(DisplayData.item("deletions", lookup.deletes() != null).withLabel("Rows can delete"))
        .add(
            DisplayData.item("fallback", lookup.fallback() != null)
                .withLabel("Unmatched events count"));
  }
}
