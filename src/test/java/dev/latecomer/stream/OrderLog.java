package dev.latecomer.stream;

import dev.latecomer.harness.Kafka;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A seeded log of orders that are amended, moved, withdrawn, retried and delayed, and what it adds
 * up to.
 */
final class OrderLog {
  static final String OPTIONS =
      "--timeFormat=epochMillis --idField=id --versionField=version --idWithin=30s"
          + " --where=state<>'void' --watermarkDelay=2s";
  private static final long ORIGIN = 1_704_067_200_000L;
  private static final int ORDERS_A_MINUTE = 1000;

  private record Version(int id, int number, long time, int shop, int amount, boolean isVoid) {
    String json() {
      return "{\"id\":%d,\"version\":%d,\"time\":%d,\"shop\":\"s%d\",\"amount\":%d,\"state\":\"%s\"}"
          .formatted(id, number, time, shop, amount, isVoid ? "void" : "ok");
    }
  }

  private final List<Version> byArrival;

  OrderLog(int minutes, Random random) {
    List<Map.Entry<Long, Version>> arrivals = new ArrayList<>();
    for (int id = 0; id < minutes * ORDERS_A_MINUTE; id++) {
      long placed = ORIGIN + id * 60_000L / ORDERS_A_MINUTE;
      for (int number = 1, last = random.nextInt(4) == 0 ? 3 : 1; number <= last; number++) {
        long time = placed + (number == 1 ? 0 : random.nextInt(10_000));
        Version version =
            new Version(
                id,
                number,
                time,
                random.nextInt(20),
                random.nextInt(100),
                number > 1 && random.nextInt(8) == 0);
        for (int copies = random.nextInt(30) == 0 ? 2 : 1; copies > 0; copies--) {
          arrivals.add(
              Map.entry(time + random.nextInt(random.nextInt(20) == 0 ? 40_000 : 1500), version));
        }
      }
    }
    byArrival =
        arrivals.stream().sorted(Map.Entry.comparingByKey()).map(Map.Entry::getValue).toList();
  }

  int size() {
    return byArrival.size();
  }

  /** Sends one of this many equal parts, spread over the partitions. */
  void send(int part, int parts, Kafka kafka, int partitions) throws Exception {
    try (var producer = Kafka.producer(Map.of())) {
      for (var sent :
          IntStream.range(size() * part / parts, size() * (part + 1) / parts)
              .mapToObj(i -> producer.send(kafka.record(i % partitions, byArrival.get(i).json())))
              .toList()) {
        sent.get();
      }
    }
  }

  /**
   * Each 10-second window of each shop as "shop start count sum", from each order's last version.
   */
  Set<String> rows() {
    return byArrival.stream()
        .collect(
            Collectors.toMap(
                Version::id,
                version -> version,
                BinaryOperator.maxBy(Comparator.comparingInt(Version::number))))
        .values()
        .stream()
        .filter(version -> !version.isVoid())
        .collect(
            Collectors.groupingBy(
                version ->
                    "s"
                        + version.shop()
                        + " "
                        + Instant.ofEpochMilli(version.time() / 10_000 * 10_000),
                Collectors.summarizingInt(Version::amount)))
        .entrySet()
        .stream()
        .map(row -> row.getKey() + " " + row.getValue().getCount() + " " + row.getValue().getSum())
        .collect(Collectors.toSet());
  }
}
