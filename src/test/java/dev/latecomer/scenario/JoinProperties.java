package dev.latecomer.scenario;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.latecomer.aggregate.Result;
import dev.latecomer.harness.BeamOptions;
import dev.latecomer.join.CombineJoined;
import dev.latecomer.join.JoinAsOf;
import dev.latecomer.route.Judged;
import dev.latecomer.time.Stamped;
import dev.latecomer.time.StampedCoder;
import dev.latecomer.window.WindowPolicy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.testing.TestStream;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TimestampedValue;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Sales are joined with rates, and then by their price with a table of bands that has no times.
 * Every side is late, and the tables are corrected. However the sides are delivered, each window
 * must have what a naive search finds among the rows that were stamped before it expired.
 */
class JoinProperties {
  private static final int SALES = 0;
  private static final int RATES = 1;
  private static final int BANDS = 2;
  private static final long SIZE = 10;
  private static final long LATENESS = 12;
  private static final long GAP = 4;
  private static final long VALID_FOR = 15;
  private static final KvCoder<String, Long> CODER =
      KvCoder.of(StringUtf8Coder.of(), VarLongCoder.of());

  private enum Kind {
    FIXED,
    SLIDING,
    SESSIONS
  }

  /** Its lane is its side. A rate of 0 is a deletion. */
  private record Item(String key, long value, long time, long stamp, int side, int place) {
    Stamped<KV<String, Long>> stamped() {
      return new Stamped<>(KV.of(key, value), time, stamp, side, place);
    }
  }

  private final List<List<Item>> sides = new ArrayList<>();
  private Kind kind;
  private boolean hasValidFor;
  private boolean hasDeletions;
  private boolean hasFallback;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 4));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void outputsEqualTheModelsWhicheverSideComesFirst(int seed) {
    Random random = new Random(seed * 7919L);
    kind = Kind.values()[seed % 3];
    hasValidFor = seed % 2 == 0;
    hasDeletions = random.nextInt(3) > 0;
    hasFallback = random.nextInt(3) == 0;
    IntStream.of(SALES, RATES, BANDS).forEach(side -> sides.add(draw(side, random)));

    // The tables run ahead in one run, and the sales in the other.
    Pipeline direct = Engine.DIRECT.newPipeline();
    List<String> first = check(direct, direct.apply(delivered(seed % 2 == 0 ? 25 : -25)));
    if (seed % 4 == 3) {
      Pipeline batch =
          Pipeline.create(BeamOptions.fromArgs("--runner=FlinkRunner", "--parallelism=2").create());
      var all = sides.stream().flatMap(List::stream).map(Item::stamped).toList();
      assertThat(
          check(batch, batch.apply(Create.of(all).withCoder(StampedCoder.of(CODER)))), is(first));
    } else {
      Pipeline flink = Engine.FLINK.newPipeline();
      assertThat(check(flink, flink.apply(delivered(seed % 2 == 0 ? -25 : 25))), is(first));
    }
  }

  private List<Item> draw(int side, Random random) {
    List<Item> items = new ArrayList<>();
    int count = side == SALES ? 50 : side == RATES ? 40 : 12;
    long stamp = 0;
    for (int place = 0; place < count; place++) {
      long time = 30 + 80L * place / count - (random.nextInt(3) == 0 ? random.nextInt(30) : 0);
      String key = "" + random.nextInt(side == BANDS ? 3 : 2);
      long value = 1 + 10L * place + random.nextInt(9);
      if (side == RATES) {
        time -= time % 5;
        value = hasDeletions && random.nextInt(4) == 0 ? 0 : value;
      }
      items.add(new Item(key, value, time, stamp, side, place));
      stamp = Math.max(stamp, time - 3);
    }
    return items;
  }

  /** The tables come so much sooner than the sales, and the watermark is the slowest side's. */
  private TestStream<Stamped<KV<String, Long>>> delivered(long lead) {
    List<Item> items =
        sides.stream()
            .flatMap(List::stream)
            .sorted(Comparator.comparingLong(item -> item.stamp - (item.side == SALES ? 0 : lead)))
            .toList();
    var stream = TestStream.create(StampedCoder.of(CODER));
    long watermark = Long.MIN_VALUE;
    for (int i = 0; i < items.size(); i++) {
      long least = items.stream().skip(i).mapToLong(Item::stamp).min().orElseThrow();
      if (least > watermark) {
        watermark = least;
        stream = stream.advanceWatermarkTo(Instant.ofEpochMilli(least));
      }
      var element = items.get(i).stamped();
      stream = stream.addElements(TimestampedValue.of(element, element.watermark()));
    }
    return stream.advanceWatermarkToInfinity();
  }

  /** Returns what the model leaves open: the too-late rows, and all of each final result. */
  private List<String> check(Pipeline pipeline, PCollection<Stamped<KV<String, Long>>> all) {
    var windows =
        switch (kind) {
          case FIXED -> FixedWindows.of(Duration.millis(SIZE));
          case SLIDING -> SlidingWindows.of(Duration.millis(2 * SIZE)).every(Duration.millis(SIZE));
          case SESSIONS -> Sessions.withGapDuration(Duration.millis(GAP));
        };
    WindowPolicy policy = WindowPolicy.of(windows, Duration.millis(LATENESS));
    JoinAsOf<KV<String, Long>, String, Long, Long> rates =
        JoinAsOf.of(
            side(all, RATES),
            policy,
            KV::getKey,
            (sale, rate) -> sale.getValue() * rate,
            VarLongCoder.of());
    rates = hasValidFor ? rates.withValidFor(Duration.millis(VALID_FOR)) : rates;
    rates = hasDeletions ? rates.withDeletions(rate -> rate == 0) : rates;
    rates = hasFallback ? rates.withFallback(KV::getValue) : rates;
    JoinAsOf<Long, String, Long, KV<String, Long>> bands =
        JoinAsOf.of(
            side(all, BANDS),
            policy,
            price -> "" + price % 3,
            (price, band) -> KV.of("" + band % 2, price + band),
            CODER);
    var priced = side(all, SALES).apply("Rates", rates);
    var banded = priced.then("Bands", bands.withoutTimes());
    var sums =
        banded
            .apply("Sum", CombineJoined.<String, Long, Long>perKey(Sum.ofLongs()).withShards(2))
            .apply(Filter.by(result -> result.isFinal() && result.count() > 0));
    Seen seen = new Seen();
    seen.collect("sum", sums, JoinProperties::describe);
    seen.collect("tooLate", banded.tooLate(), JoinProperties::describe);
    seen.collect("noRate", priced.neverMatched(), JoinProperties::describe);
    seen.collect("noBand", banded.neverMatched(), JoinProperties::describe);
    seen.collect("unmatched", priced.unmatched(), sale -> "" + sale.sequence());
    Seen rest = new Seen();
    rest.collect("final", sums, Result::toString);
    rest.collect("side" + RATES, priced.tooLateRows(), row -> "" + row.sequence());
    rest.collect("side" + BANDS, banded.tooLateRows(), row -> "" + row.sequence());
    assertThat("dropped for lateness", Engine.run(pipeline), is(0L));

    assertThat(seen.lines(), is(model(row -> false)));
    List<String> reported = rest.lines();
    assertThat(
        "A row that is not reported as too late has had its whole effect",
        seen.lines(),
        is(model(row -> !reported.contains("side" + row.side + " " + row.place))));
    return reported;
  }

  private static PCollection<Stamped<KV<String, Long>>> side(
      PCollection<Stamped<KV<String, Long>>> all, int side) {
    return all.apply("Side " + side, Filter.by(element -> element.lane() == side));
  }

  private static String describe(Result<String, Long> sum) {
    return line(sum.key(), sum.window().end().getMillis(), sum.count(), sum.value());
  }

  private static String describe(Judged<?> sale) {
    return sale.event().sequence() + " " + sale.window().end().getMillis();
  }

  private static String line(String key, long end, long count, long sum) {
    return key + " " + end + " " + count + " " + sum;
  }

  /** The rows that the test takes are known to every window, however late they came. */
  private List<String> model(Predicate<Item> isAlwaysKnown) {
    List<String> lines = new ArrayList<>();
    Map<String, TreeMap<Long, List<Long>>> byKeyAndEnd = new TreeMap<>();
    for (Item sale : sides.get(SALES)) {
      long[] ends = endsOf(sale.time);
      for (long end : ends) {
        Predicate<Item> isKnown = row -> row.stamp < end + LATENESS || isAlwaysKnown.test(row);
        String place = " " + sale.place + " " + end;
        if (sale.stamp >= end + LATENESS) {
          lines.add("tooLate" + place);
          continue;
        }
        long rate = rateOf(sale, isKnown);
        if (rate == 0) {
          lines.add("noRate" + place);
        }
        long price = sale.value * (rate == 0 && hasFallback ? 1 : rate);
        long band = bandOf(price, isKnown);
        if (price > 0 && band == 0) {
          lines.add("noBand" + place);
        } else if (price > 0) {
          byKeyAndEnd
              .computeIfAbsent("" + band % 2, first -> new TreeMap<>())
              .computeIfAbsent(end, first -> new ArrayList<>())
              .add(price + band);
        }
      }
      LongStream.range(sale.stamp, ends[ends.length - 1] + LATENESS)
          .filter(now -> rateOf(sale, row -> row.stamp <= now) == 0)
          .filter(now -> now == sale.stamp || rateOf(sale, row -> row.stamp < now) != 0)
          .forEach(now -> lines.add("unmatched " + sale.place));
    }
    byKeyAndEnd.forEach((key, byEnd) -> addSums(key, byEnd, lines));
    return lines.stream().sorted().toList();
  }

  private void addSums(String key, TreeMap<Long, List<Long>> byEnd, List<String> lines) {
    List<Long> values = new ArrayList<>();
    for (long end : byEnd.keySet()) {
      values.addAll(byEnd.get(end));
      Long next = byEnd.higherKey(end);
      if (kind != Kind.SESSIONS || next == null || next - end >= GAP) {
        lines.add("sum " + line(key, end, values.size(), values.stream().reduce(0L, Long::sum)));
        values.clear();
      }
    }
  }

  private long[] endsOf(long time) {
    long end = time - Math.floorMod(time, SIZE) + SIZE;
    return switch (kind) {
      case FIXED -> new long[] {end};
      case SLIDING -> new long[] {end, end + SIZE};
      case SESSIONS -> new long[] {time + GAP};
    };
  }

  /** It is 0 if there is none. */
  private long rateOf(Item sale, Predicate<Item> isKnown) {
    for (long time = sale.time; time >= 0; time--) {
      long rate = 0;
      for (Item row : sides.get(RATES)) {
        rate = row.key.equals(sale.key) && row.time == time && isKnown.test(row) ? row.value : rate;
      }
      if (rate != 0) {
        return hasValidFor && time + VALID_FOR <= sale.time ? 0 : rate;
      }
    }
    return 0;
  }

  private long bandOf(long price, Predicate<Item> isKnown) {
    return sides.get(BANDS).stream()
        .filter(row -> row.key.equals("" + price % 3) && isKnown.test(row))
        .mapToLong(Item::value)
        .reduce(0, (earlier, later) -> later);
  }
}
