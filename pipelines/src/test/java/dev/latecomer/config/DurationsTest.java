package dev.latecomer.config;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
  @ParameterizedTest
  @CsvSource({
    "0,0",
    "500ms,500",
    "10s,10000",
    "1h30m,5400000",
    "1.5h,5400000",
    "7d,604800000",
    "PT0.25S,250",
    "P1DT1M,86460000"
  })
  void readsEachSpelling(String text, long millis) {
    assertThat(Durations.parse(text).toMillis(), is(millis));
    assertThat(Durations.parse(Durations.format(millis)).toMillis(), is(millis));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "10",
        "-5s",
        "-PT5S",
        "PT-5S",
        "5 s",
        "5M",
        "1mo",
        "0.5ms",
        "999999999999999d",
        "P1Y",
        "s"
      })
  void refusesTheRest(String text) {
    assertThrows(IllegalArgumentException.class, () -> Durations.parse(text));
  }
}
