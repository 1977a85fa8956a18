package dev.latecomer.connector;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.nullValue;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.latecomer.columnar.Original;
import dev.latecomer.format.Samples;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReadAheadTest {
  /** Block n has one record, on line n. */
  private static final class Counting implements LaneReader {
    private final boolean failsAtEnd;
    private final List<Integer> asked = new ArrayList<>();
    private boolean isClosed;

    Counting(boolean failsAtEnd) {
      this.failsAtEnd = failsAtEnd;
    }

    @Override
    public Records read(int most) throws IOException {
      asked.add(most);
      if (asked.size() > 10 && failsAtEnd) {
        throw new IOException("cut short");
      }
      Records records = new Records(Samples.source("in"), 1);
      records.events().addUnreadable(Original.whole("f", asked.size(), new byte[1]), "");
      return asked.size() > 10 ? null : records;
    }

    @Override
    public void close() {
      isClosed = true;
    }
  }

  private static void readTen(LaneReader reader) throws IOException {
    for (int block = 1; block <= 10; block++) {
      assertThat(
          reader.read(block < 3 ? block : Records.MOST).events().originals().place(0),
          is("f:" + block));
    }
  }

  @Test
  void blocksComeInOrderAndSmallOnesAreNotReadAhead() throws IOException {
    Counting lane = new Counting(false);
    try (ReadAhead ahead = new ReadAhead(lane)) {
      readTen(ahead);
      assertThat(ahead.read(Records.MOST), is(nullValue()));
    }
    assertThat(lane.asked.subList(0, 3), contains(1, 2, Records.MOST));
    assertThat(lane.isClosed, is(true));
  }

  @Test
  void failureComesAfterEveryBlockBeforeIt() throws IOException {
    try (ReadAhead ahead = new ReadAhead(new Counting(true))) {
      readTen(ahead);
      assertThat(
          assertThrows(IOException.class, () -> ahead.read(Records.MOST)).getMessage(),
          is("cut short"));
    }
  }
}
