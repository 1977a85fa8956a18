package dev.latecomer.lane;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;

import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.Original;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.Settings;
import dev.latecomer.connector.Records;
import dev.latecomer.connector.Survey;
import dev.latecomer.row.Cursor;
import dev.latecomer.store.progress.Standing;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class IdleLanesTest {
  private final JobSpec job =
      JobSpec.parse(
          new Settings(
              Map.of(
                  "input",
                  "in",
                  "timeField",
                  "time",
                  "window",
                  "1s",
                  "watermarkDelay",
                  "0",
                  "allowedLateness",
                  "0"),
              Map.of()));
  private final List<Lane> lanes =
      IntStream.range(0, 3)
          .mapToObj(
              i ->
                  new Lane(
                      new SourceContext(job, 0, Survey.offline(job.sources().get(0)).plan(), ""),
                      LaneState.fresh("main", i, "lane" + i, Cursor.START),
                      0))
          .toList();
  private final IdleLanes idle = new IdleLanes(Duration.ofSeconds(10), OptionalLong.empty());

  private List<Standing> siblings = List.of();

  private void event(int lane, long time, long now) {
    Records records = new Records(job.sources().get(0), 1);
    records
        .events()
        .addEvent(
            new Original(),
            time,
            EventBlock.NO_ARRIVAL,
            records.events().keys().codeOf(new byte[0], 0, 0));
    lanes.get(lane).accept(records, now);
  }

  private List<Long> step(long now, boolean noBacklog) {
    idle.step(lanes, siblings, lane -> noBacklog, now);
    return lanes.stream().map(Lane::watermark).toList();
  }

  @Test
  void silentLaneFollowsTheSlowestActiveOneAndThenAllFollowTheClock() {
    event(0, 5, 0);
    event(1, 100, 5000);
    event(2, 200, 5000);
    assertThat(step(9000, true), contains(5L, 100L, 200L));
    assertThat(step(10_000, false), contains(5L, 100L, 200L));
    assertThat(step(11_000, true), contains(100L, 100L, 200L));
    assertThat(step(15_000, true), contains(200L, 200L, 200L));
    assertThat(step(17_000, true), contains(2200L, 2200L, 2200L));
  }

  @Test
  void silentLanesFollowAnotherReadersLaneAndThenTheClockOnce() {
    event(0, 5, 0);
    event(1, 6, 0);
    event(2, 7, 0);
    siblings =
        List.of(new Standing(100, Standing.Pace.KEEPING_UP), new Standing(50, Standing.Pace.ENDED));
    assertThat(step(11_000, true), contains(100L, 100L, 100L));
    assertThat(step(30_000, true), contains(100L, 100L, 100L));
    siblings = List.of(new Standing(300, Standing.Pace.IDLE));
    assertThat(step(31_000, true), contains(300L, 300L, 300L));
    siblings = List.of(new Standing(1200, Standing.Pace.IDLE));
    assertThat(step(32_000, true), contains(1300L, 1300L, 1300L));
  }
}
