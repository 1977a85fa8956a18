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
  private static final int OWN_FILE = 0;
  private static final int OTHER_FILE = 1;

  private LaneEventCoder() {}

  @Override
  public void encode(LaneEvent event, OutputStream out) throws IOException {
    ReadingCoder.INSTANCE.encode(event.event(), out);
    // A path is longer than most records, and it is nearly always the event's own.
    boolean isOwnFile = event.watermarkFile().equals(event.event().original().lane());
    out.write(isOwnFile ? OWN_FILE : OTHER_FILE);
    if (!isOwnFile) {
      Wire.writeText(event.watermarkFile(), out);
    }
    VarInt.encode(event.watermarkPosition(), out);
  }

  @Override
  public LaneEvent decode(InputStream in) throws IOException {
    Event event = (Event) ReadingCoder.INSTANCE.decode(in);
    String watermarkFile = in.read() == OWN_FILE ? event.original().lane() : Wire.readText(in);
    return new LaneEvent(event, watermarkFile, VarInt.decodeLong(in));
  }
}
