package dev.latecomer.reconcile;

import dev.latecomer.event.Wire;
import dev.latecomer.row.Totals;
import dev.latecomer.row.TotalsCoder;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Comparator;
import java.util.List;
import org.apache.beam.sdk.coders.AtomicCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.util.VarInt;

/**
 * Something that bears on the new value of a key and window.
 *
 * @param totals one event, or several if they have no ids
 * @param json the stored row or the resolution, if it is one
 */
record RestateInput(
    Kind kind,
    String scope,
    String key,
    long start,
    long end,
    long watermark,
    long lane,
    long sequence,
    Totals totals,
    String json) {
  static final Coder<RestateInput> CODER = new RestateInputCoder();

  /** The order in which retries are settled: what was counted before stays counted. */
  static final Comparator<RestateInput> EARLIEST_FIRST =
      Comparator.comparing(RestateInput::kind)
          .thenComparingLong(RestateInput::watermark)
          .thenComparingLong(RestateInput::lane)
          .thenComparingLong(RestateInput::sequence);

  enum Kind {
    PREVIOUS_ROW,
    SOURCE_EVENTS,
    EARLIER_ADDITION,
    NEW_ADDITION
  }

  private static final class RestateInputCoder extends AtomicCoder<RestateInput> {
    private static final long serialVersionUID = 1;

    @Override
    public void encode(RestateInput piece, OutputStream out) throws IOException {
      for (String text : List.of(piece.kind.name(), piece.scope, piece.key)) {
        Wire.writeText(text, out);
      }
      for (long number :
          new long[] {piece.start, piece.end, piece.watermark, piece.lane, piece.sequence}) {
        VarInt.encode(number, out);
      }
      TotalsCoder.INSTANCE.encode(piece.totals, out);
      Wire.writeText(piece.json, out);
    }

    @Override
    public RestateInput decode(InputStream in) throws IOException {
      return new RestateInput(
          Kind.valueOf(Wire.readText(in)),
          Wire.readText(in),
          Wire.readText(in),
          VarInt.decodeLong(in),
          VarInt.decodeLong(in),
          VarInt.decodeLong(in),
          VarInt.decodeLong(in),
          VarInt.decodeLong(in),
          TotalsCoder.INSTANCE.decode(in),
          Wire.readText(in));
    }
  }
}
