package dev.latecomer.generate;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Sales in order of arrival. Some were delayed on their way, by amounts that the caller chooses.
 *
 * @param perSecond how many arrive in each second of arrival time
 * @param jitter the most that an ordinary event is delayed
 * @param lateShare the share delayed by up to {@code lateBy}
 * @param veryLateShare the share delayed by between {@code lateBy} and {@code veryLateBy}
 * @param hotShare the share that goes to the first key, on top of its even part
 * @param retryShare the share that repeats the event before it
 */
public record SampleEvents(
    long seed,
    Instant start,
    double perSecond,
    int keys,
    double hotShare,
    double retryShare,
    Duration jitter,
    double lateShare,
    Duration lateBy,
    double veryLateShare,
    Duration veryLateBy) {
  private static final List<String> SHOPS =
      List.of("oslo", "lima", "cairo", "delhi", "tokyo", "quito", "accra", "perth");

  /** One event. */
  public record Sale(
      long id, long timeMillis, long arrivalMillis, String shop, BigDecimal amount) {}

  /** An endless sequence, the same for the same settings. */
  public Iterator<Sale> sales() {
    Random random = new Random(seed);
    return Stream.iterate(sale(0, random), last -> next(last, random)).iterator();
  }

  private Sale next(Sale last, Random random) {
    return retryShare > 0 && random.nextDouble() < retryShare ? last : sale(last.id() + 1, random);
  }

  private Sale sale(long id, Random random) {
    long arrival = start.toEpochMilli() + (long) (id * 1000 / perSecond);
    int key = random.nextDouble() < hotShare ? 0 : random.nextInt(keys);
    return new Sale(
        id,
        arrival - delay(random),
        arrival,
        keys <= SHOPS.size() ? SHOPS.get(key) : "shop" + key,
        BigDecimal.valueOf(100 + random.nextInt(9900), 2));
  }

  private long delay(Random random) {
    double kind = random.nextDouble();
    double part = random.nextDouble();
    if (kind < veryLateShare) {
      return lateBy.toMillis() + (long) (part * (veryLateBy.toMillis() - lateBy.toMillis()));
    }
    return (long) (part * (kind < veryLateShare + lateShare ? lateBy : jitter).toMillis());
  }
}
