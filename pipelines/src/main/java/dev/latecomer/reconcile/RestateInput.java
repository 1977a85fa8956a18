package dev.latecomer.reconcile;

import dev.latecomer.columnar.BinaryCoder;
import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.measure.Measure;
import dev.latecomer.measure.Totals;
import dev.latecomer.row.LaneId;
import dev.latecomer.store.Replacements;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.beam.sdk.coders.Coder;

/**
 * Something that bears on the new value of a key and window.
 *
 * @param acceptedAt when it was chosen over a record that it conflicts with, or 0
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
    long acceptedAt,
    Totals totals,
    String json) {

  enum Kind {
    PREVIOUS_ROW,
    SOURCE_EVENTS,
    EARLIER_ADDITION,
    NEW_ADDITION
  }

  /**
   * The order in which retries are settled: what was last accepted by hand wins, else what was
   * counted before stays counted, and a corrected file's events stand where the first version's
   * did.
   */
  static Comparator<RestateInput> earliestFirst(Replacements replacements) {
    Comparator<RestateInput> asRead =
        Comparator.comparing(RestateInput::kind)
            .thenComparingLong(RestateInput::watermark)
            .thenComparingLong(RestateInput::lane)
            .thenComparingLong(RestateInput::sequence);
    return Comparator.comparingLong((RestateInput piece) -> -piece.acceptedAt)
        .thenComparing((one, other) -> one.acceptedAt == 0 ? 0 : asRead.compare(other, one))
        .thenComparing(piece -> piece.ranked(replacements), asRead)
        .thenComparing(asRead);
  }

  private RestateInput ranked(Replacements replacements) {
    LaneId own = LaneId.ofRank(lane);
    return replacements
        .rankOf(own.index())
        .map(
            rank ->
                new RestateInput(
                    Kind.SOURCE_EVENTS,
                    scope,
                    key,
                    start,
                    end,
                    rank.watermark(),
                    new LaneId(own.source(), rank.laneIndex()).rank(),
                    rank.sequence(),
                    acceptedAt,
                    totals,
                    json))
        .orElse(this);
  }

  static Coder<RestateInput> coder(List<Measure> measures) {
    return new BinaryCoder<>(new Form(measures));
  }

  private record Form(List<Measure> measures) implements BinaryCoder.Form<RestateInput> {
    @Override
    public void write(RestateInput piece, ByteWriter out) {
      List.of(piece.kind.name(), piece.scope, piece.key).forEach(out::writeText);
      LongStream.of(
              piece.start, piece.end, piece.watermark, piece.lane, piece.sequence, piece.acceptedAt)
          .forEach(out::writeLong);
      piece.totals.write(out);
      out.writeText(piece.json);
    }

    @Override
    public RestateInput read(ByteReader in) {
      return new RestateInput(
          Kind.valueOf(in.readText()),
          in.readText(),
          in.readText(),
          in.readLong(),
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
