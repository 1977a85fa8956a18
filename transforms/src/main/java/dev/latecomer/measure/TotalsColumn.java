package dev.latecomer.measure;

import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.StampedBlock;
import java.util.Arrays;
import java.util.List;

/** In each numbered slot, a count of events and an accumulator for each measure. */
public final class TotalsColumn {
  private final List<Measure> measures;
  private final Accumulators[] accumulators;
  private long[] counts;

  public TotalsColumn(List<Measure> measures, int slots) {
    this.measures = measures;
    this.counts = new long[slots];
    this.accumulators = new Accumulators[measures.size()];
    for (int i = 0; i < accumulators.length; i++) {
      accumulators[i] = measures.get(i).aggregator().create(slots);
    }
  }

  public List<Measure> measures() {
    return measures;
  }

  public long count(int slot) {
    return counts[slot];
  }

  /** Makes sure that there are at least this many slots. */
  public void reserve(int slots) {
    if (slots > counts.length) {
      counts = Arrays.copyOf(counts, Math.max(slots, counts.length * 2));
      for (Accumulators one : accumulators) {
        one.resize(counts.length);
      }
    }
  }

  /** Adds the event in each of these rows to the slot at the same place in {@code slots}. */
  public void add(StampedBlock block, int[] rows, int[] slots) {
    for (int i = 0; i < rows.length; i++) {
      counts[slots[i]]++;
    }
    for (int i = 0; i < accumulators.length; i++) {
      Measure measure = measures.get(i);
      accumulators[i].add(new Values(block, measure.valueIndex(), measure.isText()), rows, slots);
    }
  }

  /** Adds one of the other's slots, which stays as it is. */
  public void merge(int slot, TotalsColumn other, int otherSlot) {
    if (other.counts[otherSlot] > 0) {
      counts[slot] += other.counts[otherSlot];
      for (int i = 0; i < accumulators.length; i++) {
        accumulators[i].merge(slot, other.accumulators[i], otherSlot);
      }
    }
  }

  /** Writes the first slots. */
  public void write(int slots, ByteWriter out) {
    for (int slot = 0; slot < slots; slot++) {
      out.writeLong(counts[slot]);
      for (int i = 0; counts[slot] > 0 && i < accumulators.length; i++) {
        accumulators[i].write(slot, out);
      }
    }
  }

  /** Fills the first slots, which are empty. */
  public void read(int slots, ByteReader in) {
    reserve(slots);
    for (int slot = 0; slot < slots; slot++) {
      counts[slot] = in.readLong();
      for (int i = 0; counts[slot] > 0 && i < accumulators.length; i++) {
        accumulators[i].read(slot, in);
      }
    }
  }

  Accumulators accumulators(int measure) {
    return accumulators[measure];
  }

  void addCount(int slot, long events) {
    counts[slot] += events;
  }
}
