package dev.latecomer.join;

import dev.latecomer.route.Judged;
import dev.latecomer.route.internal.NamedOutputs;
import dev.latecomer.time.Stamped;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PInput;
import org.apache.beam.sdk.values.POutput;
import org.apache.beam.sdk.values.PValue;
import org.apache.beam.sdk.values.TupleTag;

/**
 * The outputs of {@link JoinAsOf}, all in the global window. The joined events can still be
 * amended, so they are no collection: give them to {@link CombineJoined} or to another join.
 *
 * @param <EventT> the events as they came to their first join
 * @param <InputT> the events as they came to this one
 */
public final class Joined<EventT, InputT, RowT, OutputT> implements PInput, POutput {
  final JoinedEvents<OutputT> events;
  private final PCollection<Judged<EventT>> tooLate;
  private final PCollection<Stamped<InputT>> unmatched;
  private final PCollection<Judged<InputT>> neverMatched;
  private final PCollection<Stamped<RowT>> tooLateRows;

  Joined(
      JoinedEvents<OutputT> events,
      PCollection<Judged<EventT>> tooLate,
      PCollection<Stamped<InputT>> unmatched,
      PCollection<Judged<InputT>> neverMatched,
      PCollection<Stamped<RowT>> tooLateRows) {
    this.events = events;
    this.tooLate = tooLate;
    this.unmatched = unmatched;
    this.neverMatched = neverMatched;
    this.tooLateRows = tooLateRows;
  }

  /**
   * Each event that missed a window, once for each that it missed. Joins that follow each other
   * share this one collection.
   */
  public PCollection<Judged<EventT>> tooLate() {
    return tooLate;
  }

  /** Each event that finds no row or loses its row, when that happens. A row may yet come. */
  public PCollection<Stamped<InputT>> unmatched() {
    return unmatched;
  }

  /** Each event that had no row when a window expired, once for each such window. */
  public PCollection<Judged<InputT>> neverMatched() {
    return neverMatched;
  }

  /**
   * Each row that may bear on a final result, and so could not amend it. It takes effect in the
   * open windows all the same. An event at the row's time would have been too late; or, if the
   * table has no times, the row changes a key that had an event in a window that has expired.
   */
  public PCollection<Stamped<RowT>> tooLateRows() {
    return tooLateRows;
  }

  /** Applies a {@link CombineJoined}. */
  public <ResultT extends POutput> ResultT apply(
      String name, PTransform<? super Joined<EventT, InputT, RowT, OutputT>, ResultT> transform) {
    return Pipeline.applyTransform(name, this, transform);
  }

  /** Joins this join's outputs with another table, under the same policy. */
  public <KeyT, NextRowT, NextT> Joined<EventT, OutputT, KV<KeyT, NextRowT>, NextT> then(
      String name, JoinAsOf<OutputT, KeyT, NextRowT, NextT> next) {
    return apply(name, next.following());
  }

  @Override
  public Pipeline getPipeline() {
    return tooLate.getPipeline();
  }

  @Override
  public Map<TupleTag<?>, PValue> expand() {
    return NamedOutputs.of(events.changes(), tooLate, unmatched, neverMatched, tooLateRows);
  }

  @Override
  public void finishSpecifyingOutput(String name, PInput input, PTransform<?, ?> transform) {}
}
