package dev.latecomer.amend;

import dev.latecomer.aggregate.Result;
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

/**
 * The outputs of {@link CombineLatest}, all in the global window. An element is in them once for
 * each of its windows.
 *
 * @param results provisional results, and one final result for each key and window that had an
 *     element other than a withdrawal. A count can fall, to 0 if nothing is left
 * @param late a copy of each element that was counted late
 * @param tooLate each element that missed its window, or that would have changed a final one
 * @param replaced each element that another of its id counts in the place of, and each withdrawal
 */
public record Amended<K, InputT, OutputT>(
    PCollection<Result<K, OutputT>> results,
    PCollection<Judged<KV<K, InputT>>> late,
    PCollection<Judged<KV<K, InputT>>> tooLate,
    PCollection<Judged<KV<K, InputT>>> replaced)
    implements POutput {
  @Override
  public Pipeline getPipeline() {
    return results.getPipeline();
  }

  @Override
  public Map<TupleTag<?>, PValue> expand() {
    return NamedOutputs.of(results, late, tooLate, replaced);
  }

  @Override
  public void finishSpecifyingOutput(String name, PInput input, PTransform<?, ?> transform) {}
}
