package dev.latecomer.time;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeRulesTest {
  @ParameterizedTest
  @CsvSource({"99,ON_TIME", "100,LATE", "149,LATE", "150,TOO_LATE"})
  void boundariesBelongToTheLaterVerdict(long watermark, Verdict verdict) {
    assertThat(TimeRules.judge(watermark, 100, 50), is(verdict));
  }

  @Test
  void exactlyTheSkewIsNotTheFuture() {
    assertThat(TimeRules.isFuture(150, 100, 50), is(false));
    assertThat(TimeRules.isFuture(151, 100, 50), is(true));
  }

  @Test
  void arithmeticSaturatesAndTheWatermarkNeverGoesBack() {
    assertThat(TimeRules.expiry(5, Long.MAX_VALUE), is(TimeRules.END_OF_TIME));
    assertThat(
        TimeRules.advance(TimeRules.START_OF_TIME, -5, Long.MAX_VALUE),
        is(TimeRules.START_OF_TIME));
    assertThat(TimeRules.advance(100, 105, 10), is(100L));
  }
}
