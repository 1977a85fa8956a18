package dev.latecomer.aggregate;

import dev.latecomer.route.Judged;
import dev.latecomer.route.internal.NamedOutputs;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PInput;
import org.apache.beam.sdk.values.POutput;
import org.apache.beam.sdk.values.PValue;
import org.apache.beam.sdk.values.TupleTag;
import org.jspecify.annotations.Nullable;

/** The outputs of {@link CombineInWindows}. Results are in their windows; the rest are global. */
public final class Combined<K, InputT, OutputT> implements POutput {
  private final PCollection<Result<K, OutputT>> results;
  private final PCollection<Result<K, OutputT>> corrections;
  private final PCollection<Judged<KV<K, InputT>>> late;
  private final PCollection<Judged<KV<K, InputT>>> tooLate;
  private final @Nullable PCollection<Judged<KV<K, InputT>>> duplicates;

  Combined(
      PCollection<Result<K, OutputT>> results,
      PCollection<Result<K, OutputT>> corrections,
      PCollection<Judged<KV<K, InputT>>> late,
      PCollection<Judged<KV<K, InputT>>> tooLate,
      @Nullable PCollection<Judged<KV<K, InputT>>> duplicates) {

    this.results = results;
    this.corrections = corrections;
    this.late = late;
    this.tooLate = tooLate;
    this.duplicates = duplicates;
  }

  /** Every pane: provisional results, and exactly one final result for each key and window. */
  public PCollection<Result<K, OutputT>> results() {
    return results;
  }

  /** The results whose timing is {@link Timing#LATE}, a final one included. */
  public PCollection<Result<K, OutputT>> corrections() {
    return corrections;
  }

  /** A copy of each element, for each window in which it was counted late. */
  public PCollection<Judged<KV<K, InputT>>> late() {
    return late;
  }

  /** Each element, for each window that it missed. */
  public PCollection<Judged<KV<K, InputT>>> tooLate() {
    return tooLate;
  }

  /** Each element, for each window that had already counted its id. */
  public PCollection<Judged<KV<K, InputT>>> duplicates() {
    if (duplicates == null) {
      throw new IllegalStateException(
          "duplicates() needs withDeduplication(idFn) on the transform");
    }
    return duplicates;
  }

  @Override
  public Pipeline getPipeline() {
    return results.getPipeline();
  }

  @Override
  public Map<TupleTag<?>, PValue> expand() {
    return duplicates == null
        ? NamedOutputs.of(results, corrections, late, tooLate)
        : NamedOutputs.of(results, corrections, late, tooLate, duplicates);
  }

  @Override
  public void finishSpecifyingOutput(String name, PInput input, PTransform<?, ?> transform) {}
}
