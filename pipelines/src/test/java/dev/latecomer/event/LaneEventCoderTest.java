package dev.latecomer.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.latecomer.time.Stamped;
import dev.latecomer.time.StampedCoder;
import java.math.BigDecimal;
import java.util.OptionalLong;
import org.apache.beam.sdk.util.CoderUtils;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LaneEventCoderTest {
  @ParameterizedTest
  @CsvSource({
    "a.csv, 1000, 400",
    "b.csv, 1000, 9000",
    "'', 1000, " + Long.MIN_VALUE,
    "a.csv, -1000, " + Long.MAX_VALUE
  })
  void theWatermarkAndWhatMovedItSurvive(String file, long time, long watermark) throws Exception {
    Original original = Original.whole("a.csv", 7, "a line".getBytes(UTF_8));
    Event event = new Event(time, OptionalLong.empty(), "shop", "id", new BigDecimal[0], original);

    Stamped<LaneEvent> copy =
        CoderUtils.clone(
            StampedCoder.of(LaneEventCoder.INSTANCE),
            new Stamped<>(new LaneEvent(event, file, 3), time, watermark, 2, 5));

    assertThat(copy, is(new Stamped<>(copy.value(), time, watermark, 2, 5)));
    assertThat(copy.value().watermarkFile(), is(file));
    assertThat(copy.value().watermarkPosition(), is(3L));
    assertThat(copy.value().event().original().place(), is("a.csv:7"));
  }
}
