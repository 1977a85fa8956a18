package dev.latecomer.scenario;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.latecomer.config.JobSpec;
import dev.latecomer.config.Settings;
import dev.latecomer.harness.Cli;
import dev.latecomer.model.Log;
import dev.latecomer.model.Model;
import dev.latecomer.window.WindowPolicy;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.testing.PAssert;

/**
 * However blocks, watermarks and the clock interleave, the job's columnar path gives the model's
 * final rows.
 */
class ColumnarPathProperties {
  @Property(tries = 12, seed = "20240201")
  void sessionsWhetherBeamOrTheShardFinishesThem(@ForAll long seed) {
    check(Log.Kind.SESSIONS, seed);
  }

  @Property(tries = 5, seed = "20240202")
  void fixedAndSlidingWindowsWithAndWithoutIds(@ForAll long seed) {
    check(Log.Kind.FIXED, seed);
    check(Log.Kind.SLIDING, seed);
  }

  private static void check(Log.Kind kind, long seed) {
    Random random = new Random(seed);
    Log log =
        Log.random(kind, seed, IntStream.range(0, 1 + random.nextInt(2)).map(lane -> 60).toArray());
    Map<String, String> options = new HashMap<>(Map.of("input", "unused"));
    Cli.words(log.options())
        .forEach(flag -> options.put(flag.substring(2).split("=")[0], flag.split("=", 2)[1]));
    WindowPolicy policy = JobSpec.parse(new Settings(options, Map.of())).policy();
    BlockTimeline timeline =
        new BlockTimeline(
            random.nextInt(6) == 0 ? policy.withFinalOnly() : policy,
            log.delay(),
            log.lanes().size());
    int[] read = new int[log.lanes().size()];
    while (IntStream.of(read).anyMatch(count -> count < 60)) {
      int lane = random.nextInt(read.length);
      int end = Math.min(60, read[lane] + 1 + random.nextInt(5));
      if (end > read[lane]) {
        timeline.add(lane, log.lanes().get(lane).subList(read[lane], end));
      }
      read[lane] = end;
      if (random.nextInt(4) > 0) {
        timeline.advance();
      }
      if (random.nextBoolean()) {
        timeline.elapse();
      }
    }
    Pipeline pipeline = Engine.DIRECT.newPipeline();
    PAssert.that(timeline.rows(pipeline, 2, log.ids(), true))
        .containsInAnyOrder(new Model(log).results());
    assertThat(Engine.run(pipeline), is(0L));
  }
}
