package dev.latecomer.row;

import dev.latecomer.config.Columns;
import dev.latecomer.measure.Measure;
import dev.latecomer.measure.Totals;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** A change in a row's count, and in each of its aggregates that is a sum. */
public record Difference(long count, List<BigDecimal> sums) {
  public static Difference none(Columns columns) {
    return new Difference(0, Collections.nCopies(columns.sums().size(), BigDecimal.ZERO));
  }

  /** The change from an empty row to these totals. */
  public static Difference of(Totals totals, Columns columns) {
    List<Measure> measures = columns.aggregates();
    List<BigDecimal> sums = new ArrayList<>(measures.size());
    for (int i = 0; i < measures.size(); i++) {
      if (measures.get(i).isSum()) {
        sums.add(totals.printed(i) instanceof BigDecimal amount ? amount : BigDecimal.ZERO);
      }
    }
    return new Difference(totals.count(), sums);
  }

  /** That of counting one record. */
  public static Difference of(KeptEvent record, Columns columns) {
    List<BigDecimal> sums = new ArrayList<>(columns.aggregates().size());
    for (Measure measure : columns.aggregates()) {
      if (measure.isSum()) {
        sums.add(Objects.requireNonNullElse(record.amount(measure), BigDecimal.ZERO));
      }
    }
    return new Difference(1, sums);
  }

  public Difference plus(Difference other) {
    return new Difference(
        count + other.count,
        IntStream.range(0, sums.size()).mapToObj(i -> sums.get(i).add(other.sums.get(i))).toList());
  }

  public Difference minus(Difference other) {
    return plus(other.negated());
  }

  public Difference negated() {
    return new Difference(-count, sums.stream().map(BigDecimal::negate).toList());
  }

  public boolean changesAnything() {
    return count != 0 || sums.stream().anyMatch(sum -> sum.signum() != 0);
  }
}
