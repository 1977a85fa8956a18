package dev.latecomer.measure;

import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.DecimalColumn;
import dev.latecomer.columnar.EventBlock;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The totals of one key and window: enough to print its aggregates, and to add to them later. */
public final class Totals {
  private static final int[] FIRST = {0};

  private final TotalsColumn column;
  private final int slot;
  private final List<String> ids;

  /** Empty totals, to add to. */
  public Totals(List<Measure> measures) {
    this(new TotalsColumn(measures, 1), 0, new ArrayList<>());
  }

  /** A view of one slot, for reading. */
  public Totals(TotalsColumn column, int slot, List<String> ids) {
    this.column = column;
    this.slot = slot;
    this.ids = ids;
  }

  public long count() {
    return column.count(slot);
  }

  /** The ids that were counted, so that reconciling does not count a retry. */
  public List<String> ids() {
    return ids;
  }

  /** The measure at this place as it is printed, or null if no event had a value for it. */
  public @Nullable BigDecimal printed(int measure) {
    return column.accumulators(measure).value(slot);
  }

  /** See {@link Accumulators#state}. */
  public List<BigDecimal> state(int measure) {
    return column.accumulators(measure).state(slot);
  }

  /** Whether a reader could tell no difference between the two. */
  @SuppressWarnings("BigDecimalEquals") // 1.0 and 1.00 do print differently.
  public boolean printsAs(Totals other) {
    return count() == other.count()
        && IntStream.range(0, column.measures().size())
            .allMatch(i -> Objects.equals(printed(i), other.printed(i)));
  }

  /** Adds an event, given its id or an empty one, and a value for each aggregated field. */
  public Totals add(String id, List<@Nullable BigDecimal> values) {
    column.addCount(slot, 1);
    for (int i = 0; i < column.measures().size(); i++) {
      column
          .accumulators(i)
          .add(
              DecimalColumn.of(values.get(column.measures().get(i).valueIndex())),
              FIRST,
              new int[] {slot});
    }
    if (!id.isEmpty()) {
      ids.add(id);
    }
    return this;
  }

  /** Adds one event of a block. */
  public void add(EventBlock events, int row) {
    column.add(events, new int[] {row}, new int[] {slot});
    if (events.hasId(row)) {
      ids.add(events.id(row));
    }
  }

  /** Adds the other's events, and leaves the other as it was. */
  public Totals merge(Totals other) {
    column.merge(slot, other.column, other.slot);
    ids.addAll(other.ids);
    return this;
  }

  /** Fills empty totals from a stored row, as does {@link #restore}. */
  public void restoreCount(long count) {
    column.addCount(slot, count);
  }

  public void restore(int measure, BigDecimal value, List<BigDecimal> state) {
    column.accumulators(measure).restore(slot, value, state);
  }

  public void write(ByteWriter out) {
    TotalsColumn own = new TotalsColumn(column.measures(), 1);
    own.merge(0, column, slot);
    own.write(1, out);
    out.writeLong(ids.size());
    ids.forEach(out::writeText);
  }

  public static Totals read(List<Measure> measures, ByteReader in) {
    Totals totals = new Totals(measures);
    totals.column.read(1, in);
    for (int left = in.readInt(); left > 0; left--) {
      totals.ids.add(in.readText());
    }
    return totals;
  }
}
