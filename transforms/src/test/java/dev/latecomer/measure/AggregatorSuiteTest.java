package dev.latecomer.measure;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.nullValue;

import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.DecimalColumn;
import dev.latecomer.columnar.Rows;
import dev.latecomer.plugin.Plugins;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.util.SerializableUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What every aggregator on the class path must do. */
class AggregatorSuiteTest {
  static List<Aggregator> all() {
    return Plugins.of(Aggregator.class);
  }

  private static List<BigDecimal> values(Random random) {
    List<BigDecimal> values = new ArrayList<>();
    for (int left = random.nextInt(40); left > 0; left--) {
      values.add(
          switch (random.nextInt(12)) {
            case 0 -> null;
            case 1 ->
                BigDecimal.valueOf(random.nextLong())
                    .multiply(BigDecimal.valueOf(random.nextLong(), 25));
            case 2 -> BigDecimal.valueOf(999_999_999_999_999_999L);
            default -> BigDecimal.valueOf(random.nextInt(7) - 3).setScale(random.nextInt(3));
          });
    }
    return values;
  }

  /** The values go to the last of three slots. */
  private static Accumulators of(Aggregator aggregator, List<BigDecimal> values) {
    DecimalColumn column = new DecimalColumn(values.size());
    IntStream.range(0, values.size()).forEach(row -> column.set(row, values.get(row)));
    Accumulators accumulators = aggregator.create(1);
    accumulators.resize(3);
    accumulators.add(
        column, Rows.upTo(values.size()), values.stream().mapToInt(any -> 2).toArray());
    assertThat(accumulators.value(1), is(nullValue()));
    return accumulators;
  }

  @ParameterizedTest
  @MethodSource("all")
  void answerIsTheSameHoweverItsInputIsShuffledSplitEncodedStoredAndMerged(Aggregator aggregator) {
    Random random = new Random(7);
    for (int round = 0; round < 500; round++) {
      List<BigDecimal> values = values(random);
      BigDecimal whole = of(aggregator, values).value(2);
      Collections.shuffle(values, random);
      Accumulators merged = aggregator.create(1);
      for (int from = 0; from < values.size(); ) {
        int to = from + random.nextInt(values.size() - from + 1);
        Accumulators part = of(aggregator, values.subList(from, to));
        Accumulators moved = aggregator.create(1);
        if (random.nextBoolean()) {
          ByteWriter bytes = new ByteWriter();
          part.write(2, bytes);
          moved.read(0, new ByteReader(bytes.toByteArray()));
        } else if (part.value(2) != null) {
          moved.restore(0, part.value(2), part.state(2));
        }
        merged.merge(0, moved, 0);
        assertThat("merging leaves its input as it was", moved.value(0), is(part.value(2)));
        from = to;
      }
      assertThat(merged.value(0), is(whole));
    }
  }

  @ParameterizedTest
  @MethodSource("all")
  void nullsArePassedOverAndItTravelsToWorkers(Aggregator aggregator) {
    assertThat(of(aggregator, Collections.singletonList(null)).value(2), is(nullValue()));
    assertThat(SerializableUtils.clone(aggregator), is(aggregator));
    assertThat(Aggregator.named(aggregator.name()).orElseThrow(), is(aggregator));
  }

  @Test
  void builtInAnswers() {
    List<BigDecimal> values =
        Arrays.asList(new BigDecimal("1.0"), null, new BigDecimal("1.00"), new BigDecimal("2"));
    assertThat(
        Stream.of("sum", "min", "max", "avg")
            .map(name -> of(Aggregator.named(name).orElseThrow(), values).value(2).toPlainString())
            .toList(),
        contains("4.00", "1.00", "2", "1.3333333333"));
  }
}
