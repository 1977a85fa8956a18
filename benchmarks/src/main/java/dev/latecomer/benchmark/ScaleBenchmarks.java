package dev.latecomer.benchmark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** One million events beside ten million, in the same small heap. */
final class ScaleBenchmarks {
  private static final String HEAP = "512m";
  private static final String RELEASE = "8858058";
  private static final int FEW = 1_000_000;
  private static final int MANY = 10_000_000;

  private ScaleBenchmarks() {}

  static void run() throws Exception {
    Bench.compare("run", plain(FEW), plain(MANY));
    Bench.compare("run with arrivalField", sorted(FEW), sorted(MANY));
    Bench.compare("run with half the events too late", halfTooLate(FEW), halfTooLate(MANY));
  }

  /** The commands that read a folder, beside those of the last release. */
  static void folder() throws Exception {
    if (!Files.exists(folder(MANY))) {
      Bench.run(halfTooLate(MANY));
    }
    Path released = Bench.WORK.resolve("released");
    if (!Files.exists(released)) {
      Bench.run(
          new Bench.Contender(
              "cloning", HEAP, List.of("git", "clone", "-q", ".", released.toString())));
    }
    Bench.run(
        new Bench.Contender(
            "checking out",
            HEAP,
            List.of("git", "-C", released.toString(), "checkout", "-q", RELEASE)));
    String launcher = released.resolve("latecomer").toString();

    // Each build reads a folder that it wrote itself.
    Path older = Bench.WORK.resolve("half-released");
    if (!Files.exists(older)) {
      Bench.run(
          new Bench.Contender(
              "the last release",
              "1g",
              Stream.of(
                      Stream.of(launcher),
                      halfTooLate(MANY).command().stream().skip(1),
                      Stream.of("--output=" + older))
                  .flatMap(words -> words)
                  .toList()));
    }
    for (String command : List.of("results", "audit", "verify")) {
      List<String> arguments = List.of(command, folder(MANY).toString(), "--format=json");
      Bench.compare(
          command + " of 10 million events, half of them too late",
          new Bench.Contender(
              "the last release",
              HEAP,
              List.of(launcher, command, older.toString(), "--format=json")),
          Bench.latecomer("this build", HEAP, arguments));
    }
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
