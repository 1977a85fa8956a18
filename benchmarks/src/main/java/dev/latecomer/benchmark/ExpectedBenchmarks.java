package dev.latecomer.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Stopwatch;
import com.google.common.base.Verify;
import com.google.common.collect.Iterables;
import com.google.common.io.Resources;
import dev.latecomer.row.LaneStatus;
import dev.latecomer.store.JobFolder;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** What expected values cost, and how fast the port answers beside a stream. */
final class ExpectedBenchmarks {

  private static final int PORT = 19_464;
  private static final int EVENTS = 1_000_000;
  private static final Duration ASKING = Duration.ofSeconds(15);
  private static final Duration DELIVERY = Duration.ofSeconds(1);
  private static final int EVENTS_OF_A_DELIVERY = 10_000;

  private ExpectedBenchmarks() {}

  static void expected() throws Exception {
    Path folder = Bench.WORK.resolve("arrivals");
    List<String> job =
        Bench.job(Bench.input("arrivals.csv", 10 * EVENTS, "--epochMillis", "--withArrival"));
    Bench.clear(folder);
    Bench.run(Bench.latecomer("run", "1g", job, "--arrivalField=arrived", "--output=" + folder));
    List<String> results = List.of("results", folder.toString(), "--format=json");
    Bench.compare(
        "The rows of 10 million events",
        warmedUp(Bench.latecomer("results", "1g", results)),
        warmedUp(Bench.latecomer("results --expected", "1g", results, "--expected")));
  }

  /**
   * A virtual machine may give its host the memory that was not just in use, and take a second to
   * get it back. Taking turns would charge that to the larger side alone.
   */
  private static Bench.Contender warmedUp(Bench.Contender side) {
    return side.after(() -> Bench.run(side));
  }

  /** One client asks for one key without a pause, while a file comes each second. */
  static void port() throws Exception {
    List<String> lines = Files.readAllLines(Bench.input("sales.csv", EVENTS, "--epochMillis"));
    Path input = Bench.WORK.resolve("watched");
    Bench.clear(input);
    Bench.clear(Bench.OUT);
    int sent = deliver(lines, 1, EVENTS / 2, Files.createDirectories(input));
    Process stream =
        Bench.start(
            Bench.latecomer(
                "stream", "1g", Bench.job(input), Bench.FLINK, "--watch", "--metricsPort=" + PORT));
    try {
      awaitRead(sent - 1);
      URL url = URI.create("http://127.0.0.1:" + PORT + "/results?key.shop=shop7").toURL();
      long requests = 0;
      Stopwatch watch = Stopwatch.createStarted();
      for (int deliveries = 0; watch.elapsed().compareTo(ASKING) < 0; requests++) {
        if (watch.elapsed().compareTo(DELIVERY.multipliedBy(deliveries)) >= 0) {
          sent = deliver(lines, sent, EVENTS_OF_A_DELIVERY, input);
          deliveries++;
        }
        Verify.verify(Resources.toString(url, UTF_8).contains("shop7"));
      }
      watch.reset().start();
      awaitRead(sent - 1);
      System.out.printf(
          Locale.ROOT,
          "%nThe port, beside a stream of %,d events a second%n  %,d requests a second; the stream"
              + " had read everything %.1f s after the last%n",
          EVENTS_OF_A_DELIVERY,
          requests / ASKING.toSeconds(),
          watch.elapsed().toMillis() / 1000.0);
    } finally {
      stream.destroyForcibly().waitFor();
    }
  }

  /** Returns the number of the next line. */
  private static int deliver(List<String> lines, int from, int count, Path folder)
      throws IOException {
    Path draft =
        Files.write(
            folder.resolve(".draft"),
            Iterables.concat(lines.subList(0, 1), lines.subList(from, from + count)));
    Files.move(draft, folder.resolve(String.format(Locale.ROOT, "%08d.csv", from)));
    return from + count;
  }

  private static void awaitRead(long events) throws IOException, InterruptedException {
    Stopwatch watch = Stopwatch.createStarted();
    while (JobFolder.find(Bench.OUT.toString()).stream()
            .flatMap(folder -> folder.lanes().stream())
            .mapToLong(LaneStatus::read)
            .sum()
        < events) {
      Verify.verify(watch.elapsed().toMinutes() < 2, "the stream has fallen behind");
      Thread.sleep(50);
    }
  }
}
