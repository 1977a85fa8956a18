package dev.latecomer.reconcile;

import dev.latecomer.columnar.BinaryCoder;
import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.measure.Measure;
import dev.latecomer.measure.Totals;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.beam.sdk.coders.Coder;

/**
 * Something that bears on the new value of a key and window.
 *
 * @param totals one event, or several if they have no ids
 * @param json the stored row or the resolution, if it is one
 */
record Piece(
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

  /** The order in which retries are settled: what was counted before stays counted. */
  static final Comparator<Piece> EARLIEST_FIRST =
      Comparator.comparing(Piece::kind)
          .thenComparingLong(Piece::watermark)
          .thenComparingLong(Piece::lane)
          .thenComparingLong(Piece::sequence);

  enum Kind {
    PREVIOUS_ROW,
    SOURCE_EVENTS,
    EARLIER_ADDITION,
    NEW_ADDITION
  }

  static Coder<Piece> coder(List<Measure> measures) {
    return new BinaryCoder<>(new Form(measures));
  }

  private record Form(List<Measure> measures) implements BinaryCoder.Form<Piece> {
    @Override
    public void write(Piece piece, ByteWriter out) {
      List.of(piece.kind.name(), piece.scope, piece.key).forEach(out::writeText);
      LongStream.of(piece.start, piece.end, piece.watermark, piece.lane, piece.sequence)
          .forEach(out::writeLong);
      piece.totals.write(out);
      out.writeText(piece.json);
    }

    @Override
    public Piece read(ByteReader in) {
      return new Piece(
          Kind.valueOf(in.readText()),
          in.readText(),
          in.readText(),
          in.readLong(),
          in.readLong(),
          in.readLong(),
          in.readLong(),
          in.readLong(),
          Totals.read(measures, in),
          in.readText());
    }
  }
}
