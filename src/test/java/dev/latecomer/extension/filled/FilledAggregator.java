package dev.latecomer.extension.filled;

import com.google.auto.service.AutoService;
import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.measure.Accumulators;
import dev.latecomer.measure.Aggregator;
import dev.latecomer.measure.Values;
import dev.latecomer.plugin.Plugin;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;

/** An aggregator in one package: how many events had a value. */
@AutoService(Plugin.class)
public record FilledAggregator() implements Aggregator {
  @Override
  public String name() {
    return "filled";
  }

  @Override
  public Accumulators create(int slots) {
    Counts counts = new Counts();
    counts.resize(slots);
    return counts;
  }

  private static final class Counts implements Accumulators {
    private long[] counts = {};

    @Override
    public void resize(int slots) {
      counts = Arrays.copyOf(counts, slots);
    }

    @Override
    public void add(Values values, int[] rows, int[] slots) {
      for (int i = 0; i < rows.length; i++) {
        counts[slots[i]] += values.isNull(rows[i]) ? 0 : 1;
      }
    }

    @Override
    public void merge(int slot, Accumulators other, int otherSlot) {
      counts[slot] += ((Counts) other).counts[otherSlot];
    }

    @Override
    public void write(int slot, ByteWriter out) {
      out.writeLong(counts[slot]);
    }

    @Override
    public void read(int slot, ByteReader in) {
      counts[slot] = in.readLong();
    }

    @Override
    public BigDecimal value(int slot) {
      return counts[slot] == 0 ? null : BigDecimal.valueOf(counts[slot]);
    }

    @Override
    public void restore(int slot, Object value, List<?> state) {
      counts[slot] = ((BigDecimal) value).longValueExact();
    }
  }
}
