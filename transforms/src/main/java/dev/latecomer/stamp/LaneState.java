package dev.latecomer.stamp;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.beam.sdk.coders.AtomicCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.util.VarInt;

/**
 * How far a lane has come.
 *
 * @param lanes how many lanes the pipeline had when this one started
 * @param watermark the stamp of its next element
 * @param sequence the largest that it has stamped
 * @param due when its timer fires
 */
record LaneState(int lanes, long watermark, long sequence, long due) {
  static final Coder<LaneState> CODER = new LaneStateCoder();

  LaneState withDue(long time) {
    return new LaneState(lanes, watermark, sequence, time);
  }

  private static final class LaneStateCoder extends AtomicCoder<LaneState> {
    private static final long serialVersionUID = 1;

    @Override
    public void encode(LaneState state, OutputStream out) throws IOException {
      VarInt.encode(state.lanes(), out);
      VarInt.encode(state.watermark(), out);
      VarInt.encode(state.sequence(), out);
      VarInt.encode(state.due(), out);
    }

    @Override
    public LaneState decode(InputStream in) throws IOException {
      return new LaneState(
          VarInt.decodeInt(in),
          VarInt.decodeLong(in),
          VarInt.decodeLong(in),
          VarInt.decodeLong(in));
    }
  }
}
