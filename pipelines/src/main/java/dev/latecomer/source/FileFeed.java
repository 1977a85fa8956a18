package dev.latecomer.source;

import dev.latecomer.event.Reading;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Reads the lane that is furthest behind, so that few windows are open at once. */
final class FileFeed implements Feed {
  private final List<Lane> lanes = new ArrayList<>();
  private final List<Readings> readings = new ArrayList<>();

  FileFeed(SourceContext context, List<LaneState> states, long now) {
    for (LaneState state : states) {
      Readings records =
          context.fileLane(state.status().index(), state.cursor(), state.page().to());
      readings.add(records);
      lanes.add(new Lane(context, state, records::cursor, now));
    }
  }

  @Override
  public List<Lane> lanes() {
    return lanes;
  }

  @Override
  public void fill(Block block, int records, long now) throws IOException {
    int behind =
        IntStream.range(0, lanes.size())
            .boxed()
            .min(Comparator.comparingLong(i -> lanes.get(i).promise()))
            .orElseThrow();
    Lane lane = lanes.get(behind);
    Readings source = readings.get(behind);
    while (!lane.hasEnded() && block.size() < records && block.bytes < MOST_BYTES) {
      Reading reading = source.next();
      if (reading == null) {
        lane.end();
        source.close();
      } else {
        lane.accept(reading, block, now);
      }
    }
  }

  @Override
  public void close() throws IOException {
    for (Readings source : readings) {
      source.close();
    }
  }
}
