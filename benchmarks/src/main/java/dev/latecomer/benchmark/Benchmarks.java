package dev.latecomer.benchmark;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs the benchmarks that are named, or the main one. */
public final class Benchmarks {
  private interface Benchmark {
    void run() throws Exception;
  }

  private Benchmarks() {}

  public static void main(String[] args) throws Exception {
    Map<String, Benchmark> all = new LinkedHashMap<>();
    all.put("main", SpeedBenchmarks::main);
    all.put("csv", SpeedBenchmarks::csv);
    all.put("filter", SpeedBenchmarks::filter);
    all.put("parquet", SpeedBenchmarks::parquet);
    all.put("tables", TableBenchmarks::whole);
    all.put("table-nights", TableBenchmarks::nights);
    all.put("json", SpeedBenchmarks::json);
    all.put("kafka", KafkaBenchmark::run);
    all.put("kinesis", StoreBenchmarks::kinesis);
    all.put("dynamodb", StoreBenchmarks::dynamoDb);
    all.put("redis", StoreBenchmarks::redis);
    all.put("keys", SpeedBenchmarks::manyKeys);
    all.put("rocksdb", SpeedBenchmarks::manyKeysOnRocksDb);
    all.put("wide", SpeedBenchmarks::wide);
    all.put("hot", SpeedBenchmarks::hotKey);
    all.put("sliding", SpeedBenchmarks::sliding);
    all.put("sessions", SpeedBenchmarks::sessions);
    all.put("short-sessions", SpeedBenchmarks::shortSessions);
    all.put("ids", SpeedBenchmarks::ids);
    all.put("versions", MonthEndBenchmarks::versions);
    all.put("lookup", LookupBenchmarks::join);
    all.put("lookup-large", LookupBenchmarks::large);
    all.put("lookup-correction", LookupBenchmarks::correction);
    all.put("state", MonthEndBenchmarks::stateOnDisk);
    all.put("late", MonthEndBenchmarks::late);
    all.put("explain", MonthEndBenchmarks::explain);
    all.put("signing", MonthEndBenchmarks::signing);
    all.put("expected", ExpectedBenchmarks::expected);
    all.put("port", ExpectedBenchmarks::port);
    all.put("aggregates", SpeedBenchmarks::aggregates);
    all.put("folder", ScaleBenchmarks::folder);
    all.put("start", SpeedBenchmarks::start);
    all.put("scale", ScaleBenchmarks::run);
    all.put("nights", NightsBenchmark::run);
    all.put("checkpoints", StreamBenchmarks::checkpointSize);
    all.put("latency", StreamBenchmarks::latency);
    all.put("library", LibraryBenchmark::run);
    all.put("ledger", LibraryBenchmark::ledger);
    all.put("long-lane", LibraryBenchmark::longLane);
    all.put("reconcile", ReconcileBenchmark::run);
    all.put("profile", Benchmarks::profile);
    List<String> names =
        args.length == 0
            ? List.of("main")
            : args[0].equals("all") ? List.copyOf(all.keySet()) : List.of(args);
    if (!all.keySet().containsAll(names)) {
      System.err.println(
          "usage: benchmarks/run all | [" + String.join(" | ", all.keySet()) + "]...");
      System.exit(2);
    }
    System.out.println(
        Runtime.getRuntime().availableProcessors() + " cores, Java " + Runtime.version());
    // The launcher's first run after a build also makes its class archive.
    Bench.clear(Bench.OUT);
    Bench.run(Bench.latecomer("warm-up", "1g", Bench.job("examples/sales.csv")));
    for (String name : names) {
      requireNonNull(all.get(name)).run();
    }
    System.exit(0);
  }

  private static void profile() throws Exception {
    List<String> job = Bench.job(Bench.input("sales.csv", 10_000_000, "--epochMillis"));
    Bench.compare(
        "Profiling 10 million events",
        Bench.latecomer("run on Flink, 1 GB heap", "1g", job, Bench.FLINK),
        Bench.latecomer(
            "profile with 20 candidates, 512 MB heap",
            "512m",
            Stream.concat(Stream.of("profile"), job.stream().skip(1)).toList(),
            "--tryDelays=0,1s,10s,30s,1m",
            "--tryLateness=0,30s,2m,10m"));
  }
}
