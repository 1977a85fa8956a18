package dev.latecomer.aggregate;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.NullableCoder;
import org.apache.beam.sdk.coders.StructuredCoder;
import org.apache.beam.sdk.util.VarInt;

/**
 * Encodes {@link Tallies}. Saved state is in this form. The unsettled part is left out if there is
 * none, so this must be used inside {@link Packed}, which knows where the bytes end.
 */
final class TalliesCoder<K, AccumT> extends StructuredCoder<Tallies<K, AccumT>> {
  private static final long serialVersionUID = 1;

  private final Coder<K> keyCoder;
  private final Coder<AccumT> accumulatorCoder;

  TalliesCoder(Coder<K> keyCoder, Coder<AccumT> accumulatorCoder) {
    this.keyCoder = keyCoder;
    this.accumulatorCoder = accumulatorCoder;
  }

  @Override
  public void encode(Tallies<K, AccumT> tallies, OutputStream out) throws IOException {
    for (Map<Object, Tally<K, AccumT>> side : List.of(tallies.onTime, tallies.late)) {
      VarInt.encode(side.size(), out);
      for (Tally<K, AccumT> tally : side.values()) {
        keyCoder.encode(tally.key, out);
        accumulatorCoder.encode(tally.accumulator, out);
        VarInt.encode(tally.count, out);
      }
    }
    if (tallies.generation != Long.MIN_VALUE || tallies.unsettled != null) {
      VarInt.encode(tallies.generation, out);
      NullableCoder.of(this).encode(tallies.unsettled, out);
    }
  }

  @Override
  public Tallies<K, AccumT> decode(InputStream in) throws IOException {
    Tallies<K, AccumT> tallies = new Tallies<>();
    for (Map<Object, Tally<K, AccumT>> side : List.of(tallies.onTime, tallies.late)) {
      for (int left = VarInt.decodeInt(in); left > 0; left--) {
        K key = keyCoder.decode(in);
        side.put(
            keyCoder.structuralValue(key),
            new Tally<>(key, accumulatorCoder.decode(in), VarInt.decodeLong(in)));
      }
    }
    if (in.available() > 0) {
      tallies.generation = VarInt.decodeLong(in);
      tallies.unsettled = NullableCoder.of(this).decode(in);
    }
    return tallies;
  }

  @Override
  public List<? extends Coder<?>> getCoderArguments() {
    return List.of(keyCoder, accumulatorCoder);
  }

  @Override
  public void verifyDeterministic() throws NonDeterministicException {
    throw new NonDeterministicException(this, "keys are in the order of their arrival");
  }
}
