package dev.latecomer.route.internal;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.beam.sdk.values.PValue;
import org.apache.beam.sdk.values.TupleTag;

/** The plumbing that lets a class with typed accessors be a transform's output. */
public final class NamedOutputs {
  private NamedOutputs() {}

  public static Map<TupleTag<?>, PValue> of(PValue... outputs) {
    Map<TupleTag<?>, PValue> tagged = new LinkedHashMap<>();
    for (PValue output : outputs) {
      tagged.put(new TupleTag<>("output" + tagged.size()), output);
    }
    return tagged;
  }
}
