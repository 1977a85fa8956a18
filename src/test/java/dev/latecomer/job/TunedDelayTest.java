package dev.latecomer.job;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;

import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.progress.Heartbeat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * A delay that follows the disorder gives each record the same verdict, however the log is read.
 */
class TunedDelayTest extends JobTest {
  private static final String TUNED =
      "--watermarkDelay=p99 --maxWatermarkDelay=2m --timeFormat=epochMillis --emit=final";
  private static final long NEW_YEAR = 1_704_067_200_000L;

  /** A hundred events a second, each up to this far behind, and one in 200 half a minute. */
  private static String log(int from, int to, int jitterMillis) {
    Random random = new Random(from);
    return IntStream.range(from, to)
        .mapToObj(
            i ->
                (NEW_YEAR
                        + 10L * i
                        - random.nextInt(jitterMillis)
                        - (random.nextInt(200) == 0 ? 30_000 : 0))
                    + ",a,1\n")
        .collect(Collectors.joining("", "time,shop,amount\n", ""));
  }

  private long delayAfter(String log, String options) throws IOException {
    return Cli.rows("profile --timeField=time --input=" + write("log.csv", log), TUNED, options)
        .get(0)
        .at("/tuned/mostDelayMs")
        .asLong();
  }

  @Test
  void delayFollowsThePercentileOfRecentEventsWithinItsBounds() throws IOException {
    String rough = log(0, 5000, 8000);
    assertThat(delayAfter(rough, ""), allOf(greaterThan(7000L), lessThan(10_000L)));
    assertThat(
        delayAfter(rough, "--watermarkDelay=p50"), allOf(greaterThan(3000L), lessThan(5000L)));
    assertThat(
        delayAfter(rough, "--watermarkDelay=p99.9"),
        allOf(greaterThan(30_000L), lessThan(48_000L)));
    assertThat(delayAfter(rough, "--maxWatermarkDelay=2s"), is(2000L));
    assertThat(delayAfter(rough, "--minWatermarkDelay=1m"), is(60_000L));
    assertThat("too few to tell", delayAfter(log(0, 100, 8000), ""), is(120_000L));
    assertThat(
        "after a long calm",
        delayAfter(rough + log(5000, 100_000, 500).replaceFirst(".*\n", ""), ""),
        lessThan(700L));
  }

  private List<String> verdicts() {
    return Stream.concat(
            results().stream(),
            Cli.pick(Cli.rows("audit", out()), "lane position watermark").stream().sorted())
        .toList();
  }

  @Test
  void wholeRunNightsRewindReplayAndProfileAgree() throws Exception {
    List<String> parts =
        List.of(log(0, 1000, 500), log(1000, 21_001, 9000), log(21_001, 40_000, 2000));
    for (int i = 0; i < parts.size(); i++) {
      write("in/" + i + ".csv", parts.get(i));
      run(dir.resolve("in"), TUNED, "--incremental --finish=" + (i == 2)).exits(0);
    }
    List<String> nightly = verdicts();
    assertThat(nightly, hasSize(greaterThan(150)));

    Files.move(out(), dir.resolve("nightly"));
    try (var job = follow(dir.resolve("in"), TUNED, "--watch --stopTimeout=0")) {
      job.until(this::read, is(40_000L));
    }
    try (var job = follow(dir.resolve("in"), TUNED, "--watch")) {
      job.until(job::said, containsString("read again"));
      job.until(
          () -> Heartbeat.readAll(Storage.at(out().toString())).get(0).cursors().get(0).file(),
          greaterThan(1));
    }
    run(dir.resolve("in"), TUNED, "--incremental --finish").exits(0);
    assertThat(verdicts(), is(nightly));

    run(dir.resolve("in"), TUNED, Cli.FLINK, "--overwrite").exits(0);
    assertThat(verdicts(), is(nightly));
    assertThat(
        Cli.pick(
            Cli.rows("profile", SUMS, TUNED, "--input=" + dir.resolve("in")),
            "tuned/late tuned/tooLate"),
        is(Cli.pick(Cli.rows("verify", out()), "late tooLate")));

    // These windows begin far into the lane, at a page that is judged again from its receipt.
    String range = "--dryRun --from=2024-01-01T00:03:20Z";
    String figures = "windowStart count lateCount onTime/count";
    List<String> folded = Cli.pick(Cli.rows("reconcile", out(), range), figures);
    assertThat(folded, hasSize(greaterThan(10)));
    assertThat(
        Cli.pick(Cli.rows("reconcile --strategy=replay", out(), range), figures), is(folded));
  }

  @Test
  void mistakesAreNamed() throws IOException {
    Path input = sales("00:01,a,1");
    assertThat(
        run(input, "--watermarkDelay=p100").exits(2).err(), containsString("from p50 to p99.9"));
    assertThat(
        run(input, "--watermarkDelay=p99 --minWatermarkDelay=2h").exits(2).err(),
        containsString("is over --maxWatermarkDelay, which is 1h"));
    assertThat(
        run(input, "--maxWatermarkDelay=1m").exits(0).err(),
        containsString("--maxWatermarkDelay has no effect without a percentile"));
  }
}
