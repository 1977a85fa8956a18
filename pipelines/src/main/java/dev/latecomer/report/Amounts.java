package dev.latecomer.report;

import dev.latecomer.measure.Measure;
import dev.latecomer.row.Difference;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes one of a job's sums, or its count, with the same places throughout.
 *
 * @param index the sum's place among the job's; the count comes after the last
 */
record Amounts(List<Measure> sums, int index, int places, @Nullable String currency) {
  /** The figure that a page leads with: the first sum or, if the job has none, the count. */
  static BigDecimal lead(Difference figures) {
    return valueOf(figures, 0);
  }

  static BigDecimal valueOf(Difference figures, int index) {
    return index < figures.sums().size()
        ? figures.sums().get(index)
        : BigDecimal.valueOf(figures.count());
  }

  String name() {
    return index < sums.size() ? "The sum of " + sums.get(index).field() : "The count";
  }

  /** A column's heading. */
  String unit() {
    return currency != null
        ? currency
        : index < sums.size() ? String.valueOf(sums.get(index).field()) : "count";
  }

  String plain(Difference figures) {
    return Typeset.amount(valueOf(figures, index), places);
  }

  String withCurrency(Difference figures) {
    return plain(figures) + (currency == null ? "" : " " + currency);
  }

  String signed(Difference figures) {
    return Typeset.signed(valueOf(figures, index), places);
  }
}
