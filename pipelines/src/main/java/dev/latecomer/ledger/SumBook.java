package dev.latecomer.ledger;

import dev.latecomer.measure.Measure;
import dev.latecomer.row.Sum;
import dev.latecomer.store.result.RowCounts;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Holds the sums of one window's rows against the readers' own. For sessions it takes all windows
 * as one.
 */
final class SumBook {
  private final List<Measure> measures;
  private final Sum[] read;
  private final Sum[] stored;

  /** A receipt or an audit record may have been stored without its amounts. */
  private boolean isKnown = true;

  SumBook(List<Measure> measures) {
    this.measures = measures;
    this.read = Collections.nCopies(measures.size(), Sum.ZERO).toArray(Sum[]::new);
    this.stored = read.clone();
  }

  void addAdmitted(@Nullable List<Sum> sums) {
    apply(read, sums, Sum::plus);
  }

  /** Takes out a record that was admitted, and that no row counts. */
  void setAside(List<Sum> sums) {
    apply(read, sums, Sum::minus);
  }

  void addRow(List<Sum> sums) {
    apply(stored, sums, Sum::plus);
  }

  boolean differs() {
    return firstDifference() >= 0;
  }

  /** What the row should have, if it alone is wrong. */
  Optional<String> blame(RowCounts row) {
    int i = firstDifference();
    Sum excess = stored[i].minus(read[i]);
    BigDecimal has = row.sums().get(i).total();
    return excess.isAllOf(row.key())
        ? Optional.of(
            measures.get(i).column()
                + " is "
                + has.toPlainString()
                + ", and the records that the readers saw add up to "
                + has.subtract(excess.total()).toPlainString())
        : Optional.empty();
  }

  /** The difference, where no one row is to blame. */
  String describe() {
    int i = firstDifference();
    return stored[i].total().compareTo(read[i].total()) == 0
        ? "amounts of " + measures.get(i).column() + " have been moved between its rows"
        : measures.get(i).column()
            + " adds up to "
            + stored[i].total().toPlainString()
            + " in the rows, and to "
            + read[i].total().toPlainString()
            + " in the records that the readers saw";
  }

  private int firstDifference() {
    return IntStream.range(0, isKnown ? read.length : 0)
        .filter(i -> !stored[i].minus(read[i]).isZero())
        .findFirst()
        .orElse(-1);
  }

  private void apply(Sum[] side, @Nullable List<Sum> sums, BinaryOperator<Sum> operation) {
    if (sums == null || sums.size() != side.length) {
      isKnown = false;
    } else {
      Arrays.setAll(side, i -> operation.apply(side[i], sums.get(i)));
    }
  }
}
