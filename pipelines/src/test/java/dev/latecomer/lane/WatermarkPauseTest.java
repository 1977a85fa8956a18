package dev.latecomer.lane;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.latecomer.config.JobSpec;
import dev.latecomer.config.Settings;
import dev.latecomer.time.TimeRules;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WatermarkPauseTest {
  private static final long NOW = 1_000_000;

  private static WatermarkPause after(String window, long watermark) {
    WatermarkPause pause =
        new WatermarkPause(
            JobSpec.parse(
                    new Settings(
                        Map.of(
                            "input",
                            "a.csv",
                            "timeField",
                            "time",
                            window.split("=")[0],
                            window.split("=")[1],
                            "watermarkDelay",
                            "0",
                            "allowedLateness",
                            "5s"),
                        Map.of()))
                .policy());
    pause.step(watermark, () -> true, NOW - 10_000);
    return pause;
  }

  private static boolean pausesAt(WatermarkPause pause, long watermark, long now) {
    pause.step(watermark, () -> true, now);
    return pause.isOn(now);
  }

  @Test
  void pausesAsWindowClosesAndAsItExpiresAndNotBetween() {
    WatermarkPause pause = after("window=1m", 10_000);
    assertThat(pausesAt(pause, 59_999, NOW), is(false));
    assertThat(pausesAt(pause, 60_000, NOW + 1000), is(true));
    assertThat(pause.isOn(NOW + 1000 + WatermarkPause.LENGTH_MILLIS - 1), is(true));
    assertThat(pause.isOn(NOW + 1000 + WatermarkPause.LENGTH_MILLIS), is(false));
    assertThat(pausesAt(pause, 64_999, NOW + 2000), is(false));
    assertThat(pausesAt(pause, 65_000, NOW + 3000), is(true));
    assertThat(pausesAt(pause, TimeRules.END_OF_TIME, NOW + 4000), is(false));
  }

  @Test
  void readerWithBacklogPausesOnlyOnceItHasCaughtUp() {
    WatermarkPause pause = after("window=1m", 10_000);
    pause.step(70_000, () -> false, NOW);
    assertThat(pause.isOn(NOW), is(false));
    assertThat(pausesAt(pause, 70_000, NOW + 1), is(true));
  }

  @Test
  void sessionsPauseAtAnyMoveButLeaveTimeForReading() {
    WatermarkPause pause = after("sessionGap=1m", 10_000);
    assertThat(pausesAt(pause, 10_000, NOW - 1), is(false));
    assertThat(pausesAt(pause, 10_001, NOW), is(true));
    assertThat(pausesAt(pause, 10_002, NOW + WatermarkPause.SPACING_MILLIS - 1), is(false));
    assertThat(pausesAt(pause, 10_002, NOW + WatermarkPause.SPACING_MILLIS), is(true));
  }

  @Test
  void clockThatIsSetBackEndsThePause() {
    WatermarkPause pause = after("window=1m", 10_000);
    assertThat(pausesAt(pause, 60_000, NOW), is(true));
    assertThat(pause.isOn(NOW - 3_600_000), is(false));
  }
}
