package dev.latecomer.aggregate;

import dev.latecomer.time.Stamped;
import dev.latecomer.time.StampedCoder;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.apache.beam.sdk.coders.AtomicCoder;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.util.VarInt;

/**
 * Events of one group and window that share a verdict. They stay encoded while they wait to be
 * deduplicated, because as objects they would outlive the garbage collector's young space.
 *
 * @param earliest with {@code latest}, the range of their stamps
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record Parcel(long earliest, long latest, byte[] events) {
  static final Coder<Parcel> CODER = new ParcelCoder();

  static <T> Packed<List<Stamped<T>>> eventsCoder(Coder<T> valueCoder) {
    return new Packed<>(ListCoder.of(StampedCoder.of(valueCoder)));
  }

  static <T> Parcel of(List<Stamped<T>> events, Packed<List<Stamped<T>>> coder) throws IOException {
    long earliest = Long.MAX_VALUE;
    long latest = Long.MIN_VALUE;
    for (Stamped<T> event : events) {
      earliest = Math.min(earliest, event.watermarkMillis());
      latest = Math.max(latest, event.watermarkMillis());
    }
    return new Parcel(earliest, latest, coder.pack(events));
  }

  private static final class ParcelCoder extends AtomicCoder<Parcel> {
    private static final long serialVersionUID = 1;

    @Override
    public void encode(Parcel parcel, OutputStream out) throws IOException {

      VarInt.encode(parcel.earliest(), out);
      VarInt.encode(parcel.latest(), out);
      ByteArrayCoder.of().encode(parcel.events(), out);
    }

    @Override
    public Parcel decode(InputStream in) throws IOException {
      return new Parcel(
          VarInt.decodeLong(in), VarInt.decodeLong(in), ByteArrayCoder.of().decode(in));
    }
  }
}
