package dev.latecomer.benchmark;

import java.math.BigDecimal;
import java.util.HashSet;
import java.util.Set;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.api.java.tuple.Tuple4;

/** The count and sum of the native job, each printed as "count,sum". */
final class NativeSums {
  private NativeSums() {}

  static final class Cents
      implements AggregateFunction<Tuple3<Long, String, Long>, long[], String> {
    private static final long serialVersionUID = 1;

    @Override
    public long[] createAccumulator() {
      return new long[2];
    }

    @Override
    public long[] add(Tuple3<Long, String, Long> sale, long[] totals) {
      totals[0]++;
      totals[1] += sale.f2;
      return totals;
    }

    @Override
    public String getResult(long[] totals) {
      return totals[0] + "," + totals[1];
    }

    @Override
    public long[] merge(long[] totals, long[] other) {
      totals[0] += other[0];
      totals[1] += other[1];
      return totals;
    }
  }

  static final class Decimals
      implements AggregateFunction<
          Tuple3<Long, String, BigDecimal>, Tuple2<Long, BigDecimal>, String> {
    private static final long serialVersionUID = 1;

    @Override
    public Tuple2<Long, BigDecimal> createAccumulator() {
      return Tuple2.of(0L, BigDecimal.ZERO);
    }

    @Override
    public Tuple2<Long, BigDecimal> add(
        Tuple3<Long, String, BigDecimal> sale, Tuple2<Long, BigDecimal> totals) {
      totals.setFields(totals.f0 + 1, totals.f1.add(sale.f2));
      return totals;
    }

    @Override
    public String getResult(Tuple2<Long, BigDecimal> totals) {
      return totals.f0 + "," + totals.f1;
    }

    @Override
    public Tuple2<Long, BigDecimal> merge(
        Tuple2<Long, BigDecimal> totals, Tuple2<Long, BigDecimal> other) {
      return Tuple2.of(totals.f0 + other.f0, totals.f1.add(other.f1));
    }
  }

  /**
   * The ids live in the accumulator, which spares a shuffle. A retry is skipped, and not written.
   */
  static final class CentsOnce
      implements AggregateFunction<
          Tuple4<Long, String, Long, String>, Tuple2<Set<String>, long[]>, String> {
    private static final long serialVersionUID = 1;

    @Override
    public Tuple2<Set<String>, long[]> createAccumulator() {
      return Tuple2.of(new HashSet<>(), new long[1]);
    }

    @Override
    public Tuple2<Set<String>, long[]> add(
        Tuple4<Long, String, Long, String> sale, Tuple2<Set<String>, long[]> totals) {
      if (totals.f0.add(sale.f3)) {
        totals.f1[0] += sale.f2;
      }
      return totals;
    }

    @Override
    public String getResult(Tuple2<Set<String>, long[]> totals) {
      return totals.f0.size() + "," + totals.f1[0];
    }

    @Override
    public Tuple2<Set<String>, long[]> merge(
        Tuple2<Set<String>, long[]> totals, Tuple2<Set<String>, long[]> other) {
      throw new UnsupportedOperationException("Tumbling windows do not merge");
    }
  }
}
