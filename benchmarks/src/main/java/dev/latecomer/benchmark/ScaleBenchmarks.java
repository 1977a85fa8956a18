package dev.latecomer.benchmark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** One million events beside ten million, in the same small heap. */
final class ScaleBenchmarks {
  private static final String HEAP = "512m";
  private static final int FEW = 1_000_000;
  private static final int MANY = 10_000_000;

  private ScaleBenchmarks() {}

  static void run() throws Exception {
    Bench.compare("run", plain(FEW), plain(MANY));
    Bench.compare("run with arrivalField", sorted(FEW), sorted(MANY));
    Bench.compare("run with half the events too late", halfTooLate(FEW), halfTooLate(MANY));
  }

  /** The commands that read a folder. */
  static void folder() throws Exception {
    if (!Files.exists(folder(MANY))) {
      Bench.run(halfTooLate(MANY));
    }
    String out = folder(MANY).toString();
    Bench.compare(
        "Reading the folder of 10 million events, half of them too late",
        Bench.latecomer("results", HEAP, List.of("results", out, "--format=json")),
        Bench.latecomer("audit", HEAP, List.of("audit", out, "--format=json")),
        Bench.latecomer("verify --full", HEAP, List.of("verify", out, "--format=json", "--full")));
  }

  private static Bench.Contender plain(int events) throws Exception {
    return job(events, Bench.input("sales.csv", events, "--epochMillis"));
  }

  private static Bench.Contender sorted(int events) throws Exception {
    return job(
        events,
        Bench.input("arrivals.csv", events, "--epochMillis", "--withArrival"),
        "--arrivalField=arrived");
  }

  private static Bench.Contender halfTooLate(int events) throws Exception {
    return job(
        events,
        Bench.input("half.csv", events, "--epochMillis", "--lateBy=4m", "--veryLateShare=50%"),
        "--output=" + folder(events),
        "--overwrite");
  }

  private static Bench.Contender job(int events, Path input, String... options) {
    return Bench.latecomer(
        name(events),
        HEAP,
        Stream.concat(Bench.job(input).stream(), Stream.of(Bench.FLINK)).toList(),
        options);
  }

  private static String name(int events) {
    return events / 1_000_000 + " million events";
  }

  private static Path folder(int events) {
    return Bench.WORK.resolve("half-" + events);
  }
}
