package dev.latecomer.aggregate;

import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.state.MapState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;

/** Lets a provisional result through only if its key has changed since the last one. */
@SuppressWarnings("UnusedVariable") // Beam reads the state field by its annotation.
final class DropRepeatsFn<K, OutputT>
    extends DoFn<KV<String, List<Result<K, OutputT>>>, Result<K, OutputT>> {
  private static final long serialVersionUID = 1;

  private final LabelPanesFn<K, ?, OutputT> labeller;

  @StateId("revisions")
  private final StateSpec<MapState<K, Long>> revisionsSpec;

  DropRepeatsFn(LabelPanesFn<K, ?, OutputT> labeller, Coder<K> keyCoder) {
    this.labeller = labeller;
    this.revisionsSpec = StateSpecs.map(keyCoder, VarLongCoder.of());
  }

  @ProcessElement
  public void filter(
      @Element KV<String, List<Result<K, OutputT>>> pane,
      @StateId("revisions") MapState<K, Long> revisions,
      MultiOutputReceiver out) {
    for (Result<K, OutputT> result : pane.getValue()) {
      Long reported = revisions.get(result.key()).read();
      if (reported == null || result.revision() > reported) {
        revisions.put(result.key(), result.revision());
        labeller.emit(result, out);
      }
    }
  }
}
