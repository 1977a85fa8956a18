package dev.latecomer.event;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.OptionalLong;
import org.apache.beam.sdk.coders.AtomicCoder;
import org.apache.beam.sdk.util.VarInt;

/** Encodes a {@link Reading}. Saved state is in this form. */
public final class ReadingCoder extends AtomicCoder<Reading> {
  public static final ReadingCoder INSTANCE = new ReadingCoder();

  private static final long serialVersionUID = 1;
  private static final int UNREADABLE = 0;
  private static final int EVENT = 1;
  private static final int EVENT_WITH_ARRIVAL = 2;

  private ReadingCoder() {}

  @Override
  public void encode(Reading reading, OutputStream out) throws IOException {
    Wire.writeOriginal(reading.original(), out);
    if (reading instanceof Event event) {
      out.write(event.arrivalMillis().isPresent() ? EVENT_WITH_ARRIVAL : EVENT);
      VarInt.encode(event.timeMillis(), out);
      if (event.arrivalMillis().isPresent()) {
        VarInt.encode(event.arrivalMillis().getAsLong(), out);
      }
      Wire.writeText(event.key(), out);
      Wire.writeText(event.id(), out);
      Wire.writeNumbers(event.values(), out);
    } else {
      out.write(UNREADABLE);
      Wire.writeText(((Unreadable) reading).cause(), out);
    }
  }

  @Override
  public Reading decode(InputStream in) throws IOException {
    Original original = Wire.readOriginal(in);
    int form = in.read();
    if (form == UNREADABLE) {
      return new Unreadable(original, Wire.readText(in));
    }
    return new Event(
        VarInt.decodeLong(in),
        form == EVENT ? OptionalLong.empty() : OptionalLong.of(VarInt.decodeLong(in)),
        Wire.readText(in),
        Wire.readText(in),
        Wire.readNumbers(in),
        original);
  }
}
