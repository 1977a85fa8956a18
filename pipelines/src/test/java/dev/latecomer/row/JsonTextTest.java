package dev.latecomer.row;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.latecomer.columnar.DecimalColumn;
import java.math.BigDecimal;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class JsonTextTest {
  @Test
  void numbersOfEveryLengthSignAndScaleAreWrittenPlainly() {
    long[] edges =
        LongStream.concat(
                LongStream.of(Long.MIN_VALUE, Long.MAX_VALUE),
                LongStream.iterate(1, power -> power * 10)
                    .limit(19)
                    .flatMap(power -> LongStream.of(power, power - 1, -power, 1 - power)))
            .toArray();
    for (long digits : edges) {
      for (int scale = 0; scale <= DecimalColumn.LONG_DIGITS; scale++) {
        DecimalColumn column = new DecimalColumn(1);
        column.set(0, digits, scale);
        assertThat(
            new String(new JsonText().put('[').number(column, 0).put(']').out.toByteArray(), UTF_8),
            is("[" + BigDecimal.valueOf(digits, scale).toPlainString() + "]"));
      }
    }
  }
}
