package dev.latecomer.route.internal;

import dev.latecomer.time.Stamped;
import dev.latecomer.time.StampedCoder;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CustomCoder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.util.VarInt;

/**
 * Events of one batch that share their open windows and their verdicts.
 *
 * @param windows the windows that still accept them, in order of their ends
 * @param lateWindows how many of those windows, from the first, they are late for
 */
public record Admission<T>(List<IntervalWindow> windows, int lateWindows, List<Stamped<T>> events) {

  public static <T> Coder<Admission<T>> coder(Coder<T> valueCoder) {
    return new AdmissionCoder<>(ListCoder.of(StampedCoder.of(valueCoder)));
  }

  private static final class AdmissionCoder<T> extends CustomCoder<Admission<T>> {
    private static final long serialVersionUID = 1;
    private static final Coder<List<IntervalWindow>> WINDOWS =
        ListCoder.of(IntervalWindow.getCoder());

    private final Coder<List<Stamped<T>>> eventsCoder;

    AdmissionCoder(Coder<List<Stamped<T>>> eventsCoder) {
      this.eventsCoder = eventsCoder;
    }

    @Override
    public void encode(Admission<T> admission, OutputStream out) throws IOException {
      WINDOWS.encode(admission.windows(), out);
      VarInt.encode(admission.lateWindows(), out);
      eventsCoder.encode(admission.events(), out);
    }

    @Override
    public Admission<T> decode(InputStream in) throws IOException {
      return new Admission<>(WINDOWS.decode(in), VarInt.decodeInt(in), eventsCoder.decode(in));
    }
  }
}
