package dev.latecomer.store.sort;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.latecomer.columnar.ByteWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DistinctTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 100})
  void knowsEachRepeatAndNeverChangesItsMindOnceItIsFull(int numbers) {
    Distinct seen = new Distinct(numbers, 2000);
    Random random = new Random(1);
    Map<List<Integer>, Distinct.Sighting> firsts = new HashMap<>();
    for (int round = 0; round < 5000; round++) {
      List<Integer> thing = List.of(random.nextInt(200), random.nextInt(numbers));
      ByteWriter name = new ByteWriter();
      name.writeLong(thing.get(0));
      Distinct.Sighting now = seen.add(name, thing.get(1));
      Distinct.Sighting first = firsts.putIfAbsent(thing, now);
      assertThat(now == Distinct.Sighting.REPEAT, is(first == Distinct.Sighting.FIRST));
      assertThat(first == Distinct.Sighting.UNKNOWN && now != first, is(false));
    }
    assertThat(
        Set.copyOf(firsts.values()),
        is(Set.of(Distinct.Sighting.FIRST, Distinct.Sighting.UNKNOWN)));
  }
}
