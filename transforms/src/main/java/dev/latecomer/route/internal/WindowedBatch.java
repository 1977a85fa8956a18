package dev.latecomer.route.internal;

import dev.latecomer.time.Stamped;
import dev.latecomer.time.StampedCoder;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;

/**
 * Events of one batch that share their open windows and their verdicts.
 *
 * @param windows the windows that still accept them, in order of their ends
 * @param lateWindows how many of those windows, from the first, they are late for
 */
public record WindowedBatch<T>(
    List<IntervalWindow> windows, int lateWindows, List<Stamped<T>> events) {

  public static <T> Coder<WindowedBatch<T>> coder(Coder<T> valueCoder) {
    return new Admission.AdmissionCoder<>(ListCoder.of(StampedCoder.of(valueCoder)));
  }
}
