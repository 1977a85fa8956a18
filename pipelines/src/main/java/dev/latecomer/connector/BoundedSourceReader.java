package dev.latecomer.connector;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Reads lanes that are all there. It takes the one that is furthest behind, so that few windows are
 * open at once.
 */
public final class BoundedSourceReader implements SourceReader {
  private final List<? extends LaneOutput> lanes;
  private final List<LaneReader> readers = new ArrayList<>();

  public BoundedSourceReader(Input input, List<? extends LaneOutput> lanes) throws IOException {
    this.lanes = lanes;
    int laneCount = input.connector().lanes(input).size();
    for (LaneOutput lane : lanes) {
      readers.add(
          ReadAhead.ifCoresAreSpare(
              input.connector().read(input, lane.index(), lane.cursor(), lane.recordsRead()),
              laneCount));
    }
  }

  @Override
  public void poll(int most) throws IOException {
    int behind =
        IntStream.range(0, lanes.size())
            .boxed()
            .min(
                Comparator.comparingLong(
                    i -> lanes.get(i).isHeldBack() ? Long.MAX_VALUE : lanes.get(i).promise()))
            .orElseThrow();
    LaneOutput lane = lanes.get(behind);
    if (lane.hasEnded()) {
      return;
    }
    Records records = readers.get(behind).read(most);
    if (records == null) {
      lane.end();
      readers.get(behind).close();
    } else {
      lane.accept(records);
    }
  }

  @Override
  public boolean isCatchingUp(int ignored) {
    return true;
  }

  @Override
  public void close() throws IOException {
    for (LaneReader reader : readers) {
      reader.close();
    }
  }
}
