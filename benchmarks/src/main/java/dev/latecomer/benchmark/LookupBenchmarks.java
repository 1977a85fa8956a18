package dev.latecomer.benchmark;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.commons.io.FileUtils;

/** What a lookup costs, and what it costs to correct one of its rows. */
final class LookupBenchmarks {
  private static final int MILLION = 1_000_000;
  private static final long FIRST = Instant.parse("2024-01-01T10:00:00Z").toEpochMilli();
  private static final Path RATES = Bench.WORK.resolve("rates");

  private LookupBenchmarks() {}

  static void join() throws Exception {
    List<String> job = Bench.job(Bench.input("sales.csv", 50 * MILLION, "--epochMillis"));
    writeRates(6_000_000, 10);
    Bench.compare(
        "50 million CSV events",
        Bench.latecomer("csv", "1g", job, Bench.FLINK),
        Bench.latecomer("with a table of 10,000 rows", "1g", job, options()));
  }

  static void large() throws Exception {
    Path clicks = Bench.WORK.resolve("clicks.csv");
    Path impressions = Bench.WORK.resolve("impressions.csv");
    writeClicks(clicks, impressions);
    try (Answers answers = new Answers()) {
      Bench.compare(
          "10 million clicks against 5 million impressions",
          BaselineJvm.of(
                  "Flink's interval join",
                  "1g",
                  IntervalJoinJob.class,
                  clicks,
                  impressions,
                  Bench.OUT)
              .then(() -> keepForAnswers(Bench.WORK.resolve("joined"))),
          Bench.latecomer(
                  "Latecomer",
                  "1g",
                  Bench.job(clicks),
                  Bench.FLINK,
                  "--lookups.seen.input=" + impressions,
                  "--lookups.seen.keyField=impression",
                  "--lookups.seen.timeField=time",
                  "--lookups.seen.validFor=" + IntervalJoinJob.VALID_FOR.toSeconds() + "s",
                  "--fields.shop=seen.shop")
              .then(
                  () -> {
                    answers.takeOurs(Bench.OUT);
                    answers.require(
                        Answers.Agreement.TOTALS, "Flink", Bench.WORK.resolve("joined"));
                  }));
    }
  }

  private static void keepForAnswers(Path folder) throws IOException {
    Bench.clear(folder);
    Files.move(Bench.OUT, folder);
    // Flink writes no file where it has no event that is too late.
    FileUtils.touch(folder.resolve("late/none").toFile());
  }

  /** A thousand clicks a second, each on one of the last minute's impressions. */
  private static void writeClicks(Path clicks, Path impressions) throws IOException {
    Random random = new Random(1);
    try (Writer clicked = Files.newBufferedWriter(clicks);
        Writer seen = Files.newBufferedWriter(impressions)) {
      clicked.write("time,impression,amount\n");
      seen.write("time,impression,shop\n");
      for (int i = 0; i < 10 * MILLION; i++) {
        if (i % 2 == 0) {
          seen.write((FIRST + i) + ",i" + i / 2 + ",shop" + random.nextInt(1000) + "\n");
        }
        int shownAt = Math.max(0, i - random.nextInt(59_000));
        clicked.write((FIRST + i) + ",i" + shownAt / 2 + "," + random.nextInt(100) + "\n");
      }
    }
  }

  static void correction() throws Exception {
    List<Bench.Contender> sides = new ArrayList<>();
    writeRates(300_000, 40);
    for (int events : new int[] {MILLION, 10 * MILLION}) {
      Path kept = Bench.WORK.resolve("looked-up-" + events);
      Bench.clear(kept);
      Bench.clear(Bench.OUT);
      List<String> job = Bench.job(Bench.input("sales.csv", events, "--epochMillis"));
      Bench.run(Bench.latecomer("run", "1g", job, options()));
      Files.move(Bench.OUT, kept);
      Bench.run(Bench.latecomer("reconcile", "1g", List.of("reconcile", kept.toString())));
      sides.add(
          Bench.latecomer(
                  "after " + events / MILLION + " million events",
                  "1g",
                  List.of("reconcile", Bench.OUT.toString()))
              .after(() -> FileUtils.copyDirectory(kept.toFile(), Bench.OUT.toFile())));
    }
    Files.writeString(
        RATES.resolve("2.csv"),
        "shop,since,factor\nshop7," + Instant.ofEpochMilli(FIRST + 300_000) + ",9\n");
    Bench.compare(
        "Correcting one shop's rate for five minutes", sides.toArray(Bench.Contender[]::new));
  }

  private static String[] options() {
    return new String[] {
      Bench.FLINK,
      "--lookups.rate.input=" + RATES,
      "--lookups.rate.keyField=shop",
      "--lookups.rate.timeField=since",
      "--fields.amount=amount * rate.factor"
    };
  }

  /**
   * So many rows for each of 1,000 shops, so many milliseconds apart. The first holds from the
   * start.
   */
  private static void writeRates(long step, int rows) throws IOException {
    List<String> lines = new ArrayList<>(List.of("shop,since,factor"));
    for (int shop = 0; shop < 1000; shop++) {
      for (int row = 0; row < rows; row++) {
        lines.add(
            "shop%d,%s,1.%d"
                .formatted(
                    shop, Instant.ofEpochMilli(row == 0 ? 0 : FIRST + row * step), shop + row));
      }
    }
    Bench.clear(RATES);
    Files.write(Files.createDirectories(RATES).resolve("1.csv"), lines);
  }
}
