package dev.latecomer.benchmark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The three strategies, with too-late events in 1% of the windows of the main workload. */
final class ReconcileBenchmark {
  private ReconcileBenchmark() {}

  static void run() throws Exception {
    Path input = Bench.input("orderly.csv", 10_000_000, "--epochMillis", "--veryLateShare=0");
    // 2 of 167 one-minute windows, far apart, get 500 events each after the rest of the log.
    Path late =
        Files.write(
            Bench.WORK.resolve("10000000-orderly.late.csv"),
            Stream.concat(
                    Stream.of("time,shop,amount"),
                    IntStream.range(0, 1000)
                        .mapToObj(
                            i ->
                                (1_704_103_200_000L + (i % 2 == 0 ? 40 : 120) * 60_000L)
                                    + ",shop"
                                    + i
                                    + ",1.00"))
                .toList());
    Path large = folderOf(input.toString().replace(".csv", "*.csv"), "reconcile-large");
    Path tiny =
        folderOf(
            Files.write(Bench.WORK.resolve("tiny.csv"), Files.readAllLines(late).subList(0, 4))
                .toString(),
            "reconcile-tiny");
    double[] seconds =
        Bench.compare(
            "Reconciling 10 million events, as a dry run, on Direct",
            dryRun("backfill", large),
            dryRun("replay", large),
            dryRun("fold", large),
            Bench.latecomer(
                "start-up: fold on 3 events",
                "2g",
                List.of("reconcile", tiny.toString(), "--dryRun")));
    System.out.printf(
        Locale.ROOT,
        "  less start-up, against backfill: replay %.2f, fold %.2f%n",
        (seconds[1] - seconds[3]) / (seconds[0] - seconds[3]),
        (seconds[2] - seconds[3]) / (seconds[0] - seconds[3]));
  }

  private static Path folderOf(String input, String name) throws Exception {
    Path folder = Bench.WORK.resolve(name);
    Bench.run(
        Bench.latecomer(
            "job", "1g", Bench.job(input), "--output=" + folder, "--overwrite", Bench.FLINK));
    return folder;
  }

  private static Bench.Contender dryRun(String strategy, Path folder) {
    return Bench.latecomer(
        strategy,
        "2g",
        List.of("reconcile", folder.toString(), "--dryRun", "--strategy=" + strategy));
  }
}
