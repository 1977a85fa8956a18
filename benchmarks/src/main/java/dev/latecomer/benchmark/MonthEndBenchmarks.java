package dev.latecomer.benchmark;

import com.google.common.collect.ObjectArrays;
import java.io.BufferedReader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;

/** What amending records, storing late ones and explaining a row cost. */
final class MonthEndBenchmarks {
  private static final int TEN_MILLION = 10_000_000;

  private MonthEndBenchmarks() {}

  static void versions() throws Exception {
    List<String> job = Bench.job(amended(TEN_MILLION));
    Bench.compare(
        "10 million events with ids, 1% of them amendments",
        Bench.latecomer("idField", "1g", job, Bench.FLINK, "--idField=id"),
        Bench.latecomer(
            "with versionField", "1g", job, Bench.FLINK, "--idField=id", "--versionField=version"),
        Bench.latecomer(
            "and idWithin=window",
            "1g",
            job,
            Bench.FLINK,
            "--idField=id",
            "--versionField=version",
            "--idWithin=window"));
  }

  /** The job with versions applies the steps of {@code CombineLatest} to blocks. */
  static void stateOnDisk() throws Exception {
    List<String> job = Bench.job(amended(TEN_MILLION));
    for (String version : List.of("", "version")) {
      String[] ids = {
        Bench.FLINK, "--idField=id", "--idWithin=window", "--versionField=" + version
      };
      Bench.compare(
          "10 million events with " + (version.isEmpty() ? "ids" : "versions"),
          Bench.latecomer("on the heap", "1g", job, ids),
          Bench.latecomer(
              "on RocksDB", "1g", job, ObjectArrays.concat(ids, "--stateBackend=rocksdb")));
    }
  }

  /**
   * Storing cannot be switched off, so the first side waits until nothing is late. Both audit the
   * same events.
   */
  static void late() throws Exception {
    List<String> job = Bench.job(Bench.input("sales.csv", 5 * TEN_MILLION, "--epochMillis"));
    Bench.compare(
        "50 million CSV events",
        Bench.latecomer(
            "none late", "1g", job, Bench.FLINK, "--watermarkDelay=130s", "--allowedLateness=0"),
        Bench.latecomer("1% late, each corrected and stored", "1g", job, Bench.FLINK));
  }

  static void explain() throws Exception {
    Path small = folder("example", List.of("run", "--config=examples/sales.yaml"));
    Path large = folder("large", Bench.job(Bench.input("sales.csv", TEN_MILLION, "--epochMillis")));
    String at = "--at=2024-01-01T10:15:00Z";
    Bench.compare(
        "explain",
        Bench.latecomer(
            "the README's example",
            "1g",
            List.of("explain", small.toString(), "--key.shop=oslo", at)),
        Bench.latecomer(
            "10 million events",
            "1g",
            List.of("explain", large.toString(), "--key.shop=shop7", at)));
  }

  static void signing() throws Exception {
    Path open = folder("large", Bench.job(Bench.input("sales.csv", TEN_MILLION, "--epochMillis")));
    Path signed = Bench.WORK.resolve("signed");
    List<String> close = List.of("close", "--through=2024-01-02", "--leavePending");
    Bench.clear(signed);
    FileUtils.copyDirectory(open.toFile(), signed.toFile());
    Bench.run(Bench.latecomer("close", "1g", close, signed.toString()));
    Bench.run(Bench.latecomer("reconcile", "1g", List.of("reconcile", signed.toString())));
    Bench.compare(
        "Signing the rows of 10 million events",
        Bench.latecomer("results", "1g", List.of("results", open.toString(), "--format=json")),
        Bench.latecomer("close", "1g", close, Bench.OUT.toString())
            .after(() -> FileUtils.copyDirectory(open.toFile(), Bench.OUT.toFile())),
        Bench.latecomer(
            "adjustments, after a reconcile",
            "1g",
            List.of("adjustments", signed.toString(), "--format=json")));
  }

  private static Path folder(String name, List<String> job) throws Exception {
    Path folder = Bench.WORK.resolve("explained-" + name);
    Bench.run(Bench.latecomer(name, "1g", job, "--output=" + folder, "--overwrite"));
    return folder;
  }

  /** The input of the ids benchmark, in which each retry has become a higher version. */
  private static Path amended(int events) throws Exception {
    Path retries = Bench.input("ids.csv", events, "--epochMillis", "--withId", "--retryShare=1%");
    Path amended = Bench.WORK.resolve("amended.csv");
    try (BufferedReader in = Files.newBufferedReader(retries);
        Writer out = Files.newBufferedWriter(amended)) {
      String last = in.readLine();
      out.write(last + ",version\n");
      int version = 1;
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        version = line.equals(last) ? version + 1 : 1;
        out.write(line + "," + version + "\n");
        last = line;
      }
    }
    return amended;
  }
}
