package dev.latecomer.row;

import dev.latecomer.event.Wire;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.beam.sdk.coders.AtomicCoder;
import org.apache.beam.sdk.util.VarInt;

/** Encodes {@link Totals}. Saved state is in this form. */
public final class TotalsCoder extends AtomicCoder<Totals> {
  public static final TotalsCoder INSTANCE = new TotalsCoder();

  private static final long serialVersionUID = 1;

  private TotalsCoder() {}

  @Override
  public void encode(Totals totals, OutputStream out) throws IOException {
    Wire.writeNumbers(totals.values, out);
    VarInt.encode(totals.count, out);
    for (long divisor : totals.divisors) {
      VarInt.encode(divisor, out);
    }
    VarInt.encode(totals.ids.size(), out);
    for (String id : totals.ids) {
      Wire.writeText(id, out);
    }
  }

  @Override
  public Totals decode(InputStream in) throws IOException {
    Totals totals = new Totals(Wire.readNumbers(in));
    totals.count = VarInt.decodeLong(in);
    for (int i = 0; i < totals.divisors.length; i++) {
      totals.divisors[i] = VarInt.decodeLong(in);
    }
    for (int left = VarInt.decodeInt(in); left > 0; left--) {
      totals.ids.add(Wire.readText(in));
    }
    return totals;
  }
}
