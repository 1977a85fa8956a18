package dev.latecomer.route;

import dev.latecomer.route.internal.NamedOutputs;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PInput;
import org.apache.beam.sdk.values.POutput;
import org.apache.beam.sdk.values.PValue;
import org.apache.beam.sdk.values.TupleTag;

/** The outputs of {@link RouteLateData}, all in the global window. */
public final class Routed<T> implements POutput {
  private final PCollection<T> admitted;
  private final PCollection<Judged<T>> admittedByWindow;
  private final PCollection<Judged<T>> late;
  private final PCollection<Judged<T>> tooLate;

  Routed(
      PCollection<T> admitted,
      PCollection<Judged<T>> admittedByWindow,
      PCollection<Judged<T>> late,
      PCollection<Judged<T>> tooLate) {

    this.admitted = admitted;
    this.admittedByWindow = admittedByWindow;
    this.late = late;
    this.tooLate = tooLate;
  }

  /** Each element that some window still accepts, once, with its event time as its timestamp. */
  public PCollection<T> admitted() {
    return admitted;
  }

  /**
   * Each element with each window that still accepts it. For sliding windows, apply {@code
   * policy.into(Judged::window)} to this, so that an element stays out of the windows it missed.
   */
  public PCollection<Judged<T>> admittedByWindow() {
    return admittedByWindow;
  }

  /** A copy of each admitted element, for each window that it is late for. */
  public PCollection<Judged<T>> late() {
    return late;
  }

  /** Each element, for each window that had expired. */
  public PCollection<Judged<T>> tooLate() {
    return tooLate;
  }

  @Override
  public Pipeline getPipeline() {
    return admitted.getPipeline();
  }

  @Override
  public Map<TupleTag<?>, PValue> expand() {
    return NamedOutputs.of(admitted, admittedByWindow, late, tooLate);
  }

  @Override
  public void finishSpecifyingOutput(String name, PInput input, PTransform<?, ?> transform) {}
}
