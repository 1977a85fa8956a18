package dev.latecomer.route;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PInput;
import org.apache.beam.sdk.values.POutput;
import org.apache.beam.sdk.values.PValue;
import org.apache.beam.sdk.values.TupleTag;

/** The plumbing that lets a class with typed accessors be a transform's output. */
@Internal
public abstract class NamedOutputs implements POutput {
  private final List<PCollection<?>> outputs;

  protected NamedOutputs(List<PCollection<?>> outputs) {
    this.outputs = outputs;
  }

  @Override
  public Pipeline getPipeline() {
    return outputs.get(0).getPipeline();
  }

  @Override
  public Map<TupleTag<?>, PValue> expand() {
    Map<TupleTag<?>, PValue> tagged = new LinkedHashMap<>();
    for (PCollection<?> output : outputs) {
      tagged.put(new TupleTag<>("output" + tagged.size()), output);
    }
    return tagged;
  }

  @Override
  public void finishSpecifyingOutput(String name, PInput input, PTransform<?, ?> transform) {}
}
