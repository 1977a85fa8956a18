package dev.latecomer.lookup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import com.google.common.collect.Range;
import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.TextSlices;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IOConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LookupTableTest {

  private static final int KEYS = 12;
  private static final int TIMES = 400;

  private record Id(int rank, String key, long time) {}

  private static LookupRow row(Id id, String value, int delivery) {
    return new LookupRow(
        new LookupRow.Part("t", "f" + id.rank, id.rank, "f" + id.rank),
        "",
        id.key,
        id.time,
        List.of(value),
        1,
        EventBlock.NO_ARRIVAL,
        delivery);
  }

  private static String found(RowFinder finder, String key, long time) {
    TextSlices[] values = {new TextSlices(1)};
    byte[] utf8 = key.getBytes(UTF_8);
    return finder.find(utf8, 0, utf8.length, time, values, 0) ? values[0].get(0) : "none";
  }

  private static LookupTable table(List<LookupRow> rows, long validFor, int shift, long room) {
    return new LookupTable(
        List.of("value"),
        Validity.of(validFor),
        shift,
        times ->
            new Slice(
                visitor ->
                    IOConsumer.forEach(
                        rows.stream().filter(row -> times.contains(row.time())), visitor),
                new AtomicLong(room)));
  }

  @ParameterizedTest
  @CsvSource({"-1, 1000000", "-1, 0", "3, 1000000", "5, 0"})
  void wholeOrSlicedAndOnTheHeapOrNotItFindsTheRowThatHolds(int shift, long room) {
    for (int seed = 0; seed < 8; seed++) {
      Random random = new Random(seed);
      long validFor = 1 + random.nextInt(60);
      Map<Id, LookupRow> live = new HashMap<>();
      List<LookupRow> delivered = new ArrayList<>();
      for (int delivery = 0; delivery < 900; delivery++) {
        Id id =
            new Id(
                random.nextInt(3),
                "a long key " + random.nextInt(KEYS),
                random.nextInt(TIMES / 8) * 8L - TIMES / 2);
        LookupRow old = live.remove(id);
        if (old != null) {
          delivered.add(old.goneIn(delivery));
        }
        if (random.nextInt(3) > 0) {
          live.put(id, row(id, "v" + delivery, delivery));
          delivered.add(live.get(id));
        }
      }
      Collections.shuffle(delivered, random);
      LookupTable table = table(delivered, validFor, shift, room);
      RowFinder finder = new RowFinder(table);

      for (int i = 0; i < 1000; i++) {
        String key = "a long key " + random.nextInt(KEYS + 1);
        long time = random.nextInt(TIMES + 100) - TIMES / 2 - 20;
        List<Id> own = live.keySet().stream().filter(id -> id.key.equals(key)).toList();
        String expected =
            own.stream()
                .filter(id -> id.time <= time && time < id.time + validFor)
                .max(Comparator.comparingLong(Id::time).thenComparingInt(Id::rank))
                .map(id -> live.get(id).values().get(0))
                .orElse("none");
        long end =
            own.stream()
                .mapToLong(Id::time)
                .filter(next -> next > time)
                .reduce(time + validFor, Math::min);

        assertThat(key + " at " + time + ", seed " + seed, found(finder, key, time), is(expected));
        assertThat(table.reachOf(key, time), is(Range.closedOpen(time, end)));
      }
    }
  }

  @Test
  void rowsMayLieAcrossPages() {
    List<LookupRow> rows =
        IntStream.range(0, 300)
            .mapToObj(i -> row(new Id(0, "k" + i, 0), ("" + i).repeat(20_000), 0))
            .toList();
    RowFinder finder = new RowFinder(table(rows, Long.MAX_VALUE, LookupTable.WHOLE, 5 << 20));

    for (LookupRow row : rows) {
      assertThat(found(finder, row.key(), 7).equals(row.values().get(0)), is(true));
    }
  }

  @Test
  void onlyTheSlicesThatAnEventCanMeetAreLoaded() {
    List<Range<Long>> loaded = new ArrayList<>();
    LookupTable table =
        new LookupTable(
            List.of("value"),
            Validity.of(20),
            4,
            times -> {
              loaded.add(times);
              return new Slice(visitor -> {});
            });

    found(new RowFinder(table), "a", 165);

    assertThat(loaded, contains(Range.closedOpen(160L, 176L), Range.closedOpen(144L, 160L)));
  }
}
