package dev.latecomer.expected;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

/**
 * Half a year of payments to a few busy shops and many quiet ones. Amounts have a heavy tail, some
 * are refunds, weekends are slow and report little, and from the 100th day delays are longer.
 */
record MoneyLog(List<Payment> payments) {

  static final int DAYS = 180;
  static final Instant FIRST = Instant.parse("2024-01-01T00:00:00Z");
  static final String JOB =
      "--timeField=time --arrivalField=arrived --keyField=shop --aggregate=sum:amount --window=1d"
          + " --watermarkDelay=0 --allowedLateness=10d";

  record Payment(Instant time, Instant arrived, String shop, BigDecimal amount) {}

  static MoneyLog of(long seed) {
    Random random = new Random(seed);
    List<Payment> payments = new ArrayList<>();
    for (int day = 0; day < DAYS; day++) {
      for (int shop = 0; shop < 20; shop++) {
        double rate = 80 / Math.pow(1 + shop, 1.7) * (day % 7 > 4 ? 0.5 : 1);
        for (double at = random.nextExponential() / rate;
            at < 1;
            at += random.nextExponential() / rate) {
          boolean isRefund = random.nextInt(10) == 0;
          double delay =
              random.nextInt(5) < 2
                  ? 0
                  : Math.min(
                      14, random.nextExponential() * (isRefund ? 3 : 1.5) * (day < 100 ? 1 : 1.6));
          double arrival = day + at + delay;
          arrival += delay > 0 && (int) arrival % 7 > 4 && random.nextInt(4) > 0 ? 2 : 0;
          long cents = Math.round(1000 * Math.exp(1.2 * random.nextGaussian()));
          payments.add(
              new Payment(
                  at(day + at),
                  at(arrival),
                  "s" + shop,
                  BigDecimal.valueOf(isRefund ? -cents : cents, 2)));
        }
      }
    }
    payments.sort(Comparator.comparing(Payment::arrived));
    return new MoneyLog(payments);
  }

  static Instant at(double days) {
    return FIRST.plusSeconds((long) (days * 86_400));
  }

  /** What had arrived by a time. */
  String csv(Instant through) {
    return payments.stream()
        .filter(one -> !one.arrived.isAfter(through))
        .map(one -> one.time + "," + one.arrived + "," + one.shop + "," + one.amount + "\n")
        .collect(Collectors.joining("", "time,arrived,shop,amount\n", ""));
  }

  /** What a printed row's sum ends at. */
  double truthOf(JsonNode row) {
    Instant start = Instant.parse(row.get("windowStart").asText());
    Instant end = Instant.parse(row.get("windowEnd").asText());
    String shop = row.at("/key/shop").asText();
    return payments.stream()
        .filter(
            one ->
                (shop.isEmpty() || one.shop.equals(shop))
                    && !one.time.isBefore(start)
                    && one.time.isBefore(end))
        .map(Payment::amount)
        .reduce(BigDecimal.ZERO, BigDecimal::add)
        .doubleValue();
  }
}
