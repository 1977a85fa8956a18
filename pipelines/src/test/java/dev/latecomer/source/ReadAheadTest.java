package dev.latecomer.source;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.nullValue;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.latecomer.event.Original;
import dev.latecomer.event.Reading;
import dev.latecomer.event.Unreadable;
import dev.latecomer.row.Cursor;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadAheadTest {
  /** Record n is on line n. */
  private static final class Counting implements Readings {
    private final int records;
    private final boolean failsAtEnd;
    private int read;
    private boolean isClosed;

    Counting(int records, boolean failsAtEnd) {
      this.records = records;
      this.failsAtEnd = failsAtEnd;
    }

    @Override
    public Reading next() throws IOException {
      if (read == records && failsAtEnd) {
        throw new IOException("cut short");
      }
      return ++read > records ? null : new Unreadable(Original.whole("f", read, new byte[1]), "");
    }

    @Override
    public Cursor cursor() {
      return new Cursor(read / 100, read * 10L, read);
    }

    @Override
    public void close() {
      isClosed = true;
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 255, 256, 257, 768, 50_000})
  void cursorIsThatOfTheLastRecordTakenHoweverFarItHasRead(int records) throws IOException {
    Counting lane = new Counting(records, false);
    Counting plain = new Counting(records, false);
    try (ReadAhead ahead = new ReadAhead(lane)) {
      for (int i = 0; i < records; i++) {
        assertThat(ahead.cursor(), is(plain.cursor()));
        assertThat(ahead.next().original().position(), is(plain.next().original().position()));
      }
      assertThat(ahead.next(), is(plain.next()));
      assertThat(ahead.cursor(), is(plain.cursor()));
      assertThat(ahead.next(), is(nullValue()));
    }
    assertThat(lane.isClosed, is(true));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 256, 1000})
  void failureComesAfterEveryRecordBeforeIt(int records) throws IOException {
    try (ReadAhead ahead = new ReadAhead(new Counting(records, true))) {
      for (long line = 1; line <= records; line++) {
        assertThat(ahead.next().original().position(), is(line));
      }
      assertThat(assertThrows(IOException.class, ahead::next).getMessage(), is("cut short"));
    }
  }
}
