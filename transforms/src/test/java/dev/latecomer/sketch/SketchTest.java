package dev.latecomer.sketch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.closeTo;
import static org.hamcrest.Matchers.is;

import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SketchTest {
  private static void add(HyperLogLog sketch, String value) {
    sketch.add(value.getBytes(UTF_8), 0, value.length());
  }

  private static String stored(Sketch<?> sketch) {
    ByteWriter bytes = new ByteWriter();
    sketch.write(bytes);
    return Base64.getEncoder().encodeToString(bytes.toByteArray());
  }

  @Test
  void estimateIsWithinTwoPercentAtEverySizeAndHoweverItIsSplit() {
    HyperLogLog whole = new HyperLogLog();
    HyperLogLog merged = new HyperLogLog();
    int added = 0;
    for (int size = 1; size < 1_500_000; size += 1 + size / 3) {
      HyperLogLog part = new HyperLogLog();
      for (int value = added / 2; value < size; value++) {
        add(value < added ? part : whole, "c" + value);
        add(part, "c" + value);
      }
      added = size;
      merged.read(new ByteReader(Base64.getDecoder().decode(stored(part))));
      assertThat((double) whole.count(), closeTo(size, size <= 4096 ? 0 : size * 0.02));
      assertThat(stored(merged).equals(stored(whole)), is(true));
    }
  }

  @Test
  void percentileIsTheNearestRankRoundedToThreeDigits() {
    Random random = new Random(3);
    for (int round = 0; round < 300; round++) {
      List<BigDecimal> values =
          Stream.generate(
                  () ->
                      BigDecimal.valueOf(
                          random.nextLong() >> random.nextInt(64), random.nextInt(19)))
              .limit(1 + random.nextInt(200))
              .sorted()
              .toList();
      RoundedHistogram histogram = new RoundedHistogram();
      values.forEach(value -> histogram.add(value.unscaledValue().longValue(), value.scale()));
      int tenths = random.nextInt(1001);
      BigDecimal exact = values.get(Math.max(0, (tenths * values.size() + 999) / 1000 - 1));
      assertThat(
          histogram.percentile(BigDecimal.valueOf(tenths, 1)).stripTrailingZeros(),
          is(exact.round(new MathContext(3)).stripTrailingZeros()));
    }
  }

  @Test
  void storedBytesStayAsTheyAre() {
    HyperLogLog distinct = new HyperLogLog();
    RoundedHistogram histogram = new RoundedHistogram();
    for (String value : List.of("19.99", "-0.5", "0")) {
      add(distinct, value);
      histogram.add(new BigDecimal(value));
    }
    assertThat(
        stored(distinct) + " " + stored(histogram),
        is("BtXaztvf5u+ycuG3uMm/xMGuMZa2pI+Q8ZTQgAE= BvfY////+QEC+Nj////5AQLA8/////kBAg=="));
  }
}
