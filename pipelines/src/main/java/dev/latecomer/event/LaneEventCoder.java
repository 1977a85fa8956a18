package dev.latecomer.event;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.beam.sdk.coders.AtomicCoder;
import org.apache.beam.sdk.util.VarInt;

/** Encodes a {@link LaneEvent}. Saved state is in this form. */
public final class LaneEventCoder extends AtomicCoder<LaneEvent> {
  public static final LaneEventCoder INSTANCE = new LaneEventCoder();

  private static final long serialVersionUID = 1;

  private LaneEventCoder() {}

  @Override
  public void encode(LaneEvent event, OutputStream out) throws IOException {
    ReadingCoder.INSTANCE.encode(event.event(), out);
    Wire.writeText(event.watermarkFile(), out);
    VarInt.encode(event.watermarkPosition(), out);
  }

  @Override
  public LaneEvent decode(InputStream in) throws IOException {
    return new LaneEvent(
        (Event) ReadingCoder.INSTANCE.decode(in), Wire.readText(in), VarInt.decodeLong(in));
  }
}
