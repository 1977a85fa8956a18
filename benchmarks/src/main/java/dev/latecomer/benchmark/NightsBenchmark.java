package dev.latecomer.benchmark;

import dev.latecomer.cli.Main;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.commons.io.FileUtils;

/** Whether a nightly job slows down as its history grows. Old files stay in its input folder. */
final class NightsBenchmark {
  private static final Instant FIRST_DAY = Instant.parse("2024-01-01T00:00:00Z");
  private static final int EVENTS = 20_000;
  private static final int KEYS = 100;
  private static final String HEAP = "256m";

  private final int nights;
  private final Path folder;

  private NightsBenchmark(int nights) {
    this.nights = nights;
    this.folder = Bench.WORK.resolve("nights-" + nights);
  }

  static void run() throws IOException, InterruptedException {
    NightsBenchmark young = new NightsBenchmark(10);
    NightsBenchmark old = new NightsBenchmark(300);
    young.runAllButTheLast();
    old.runAllButTheLast();
    Bench.compare("One night of 20,000 events", young.lastNight(0), old.lastNight(0));
    Bench.compare("Its reconcile", young.lastNight(1), old.lastNight(1));
    Bench.compare("Verifying that", young.lastNight(2), old.lastNight(2));
    Bench.compare("The results of one day", young.oneDay(), old.oneDay());
  }

  /** These nights are not timed, so they share this process. */
  private void runAllButTheLast() throws IOException {
    Bench.clear(folder);
    Files.createDirectories(folder.resolve("in"));
    for (int night = 1; night < nights; night++) {
      deliver(night);
      for (List<String> command : commands()) {
        execute(command);
      }
    }
    deliver(nights);
    FileUtils.copyDirectory(folder.resolve("out").toFile(), folder.resolve("before").toFile());
  }

  /** What is done each night, in order. */
  private List<List<String>> commands() {
    String out = folder.resolve("out").toString();
    return List.of(job(), List.of("reconcile", out), List.of("verify", out));
  }

  private static void execute(List<String> command) throws IOException {
    ByteArrayOutputStream said = new ByteArrayOutputStream();
    PrintStream quiet = new PrintStream(said, true, StandardCharsets.UTF_8);
    if (Main.execute(quiet, quiet, command.toArray(String[]::new)) != 0) {
      throw new IOException(command + " failed:\n" + said.toString(StandardCharsets.UTF_8));
    }
  }

  /**
   * A day's sales. One in a hundred is dated up to 30 hours back, and some of those are too late.
   */
  private void deliver(int night) throws IOException {
    Random random = new Random(night);
    long day = Duration.ofDays(1).toMillis();
    List<String> lines = new ArrayList<>(List.of("time,shop,amount"));
    for (long i = 0; i < EVENTS; i++) {
      long delay = random.nextInt(100) == 0 ? random.nextLong(day * 5 / 4) : 0;
      long time = start(night).toEpochMilli() + i * day / EVENTS - delay;
      lines.add(time + ",shop" + random.nextInt(KEYS) + "," + random.nextInt(100) + ".95");
    }
    Files.write(folder.resolve("in/day-" + night + ".csv"), lines);
  }

  private static Instant start(int night) {
    return FIRST_DAY.plus(Duration.ofDays(night - 1));
  }

  private List<String> job() {
    List<String> job = new ArrayList<>(Bench.job(folder.resolve("in")));
    job.addAll(
        List.of(
            "--incremental",
            "--output=" + folder.resolve("out"),
            "--window=1h",
            "--allowedLateness=24h"));
    return job;
  }

  /** One of the last night's commands, after those that come before it. */
  private Bench.Contender lastNight(int command) {
    return Bench.latecomer("night " + nights, HEAP, commands().get(command))
        .after(
            () -> {
              Bench.clear(folder.resolve("out"));
              FileUtils.copyDirectory(
                  folder.resolve("before").toFile(), folder.resolve("out").toFile());
              for (List<String> earlier : commands().subList(0, command)) {
                execute(earlier);
              }
            });
  }

  private Bench.Contender oneDay() {
    return Bench.latecomer(
        "after night " + nights,
        HEAP,
        List.of(
            "results",
            folder.resolve("out").toString(),
            "--from=" + start(nights - 3),
            "--to=" + start(nights - 2)));
  }
}
