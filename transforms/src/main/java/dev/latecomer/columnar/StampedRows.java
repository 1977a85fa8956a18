package dev.latecomer.columnar;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Encodes rows of any blocks. They are read back in their order, in one block for each lane. */
public final class StampedRows {
  private StampedRows() {}

  public static <T> void write(
      List<T> items, Function<T, StampedBlock> blockOf, ToIntFunction<T> rowOf, ByteWriter out) {
    Map<Long, List<T>> byLane =
        isOneLane(items, blockOf)
            ? Map.of(blockOf.apply(items.get(0)).lane(), items)
            : items.stream()
                .collect(
                    Collectors.groupingBy(
                        item -> blockOf.apply(item).lane(), TreeMap::new, Collectors.toList()));
    out.writeLong(byLane.size());
    for (List<T> own : byLane.values()) {
      StampedBlock last = blockOf.apply(own.get(0));
      int lastRow = -1;
      last.writeHeader(own.size(), out);
      for (T item : own) {
        StampedBlock block = blockOf.apply(item);
        block.write(rowOf.applyAsInt(item), block == last ? lastRow : -1, out);
        last = block;
        lastRow = rowOf.applyAsInt(item);
      }
    }
    for (int i = 0; byLane.size() > 1 && i < items.size(); i++) {
      out.writeLong(blockOf.apply(items.get(i)).lane());
    }
  }

  /** {@code rowsOf} gives an item for each row of a block. */
  public static <T> List<T> read(ByteReader in, Function<StampedBlock, List<T>> rowsOf) {
    List<StampedBlock> blocks =
        Stream.generate(() -> StampedBlock.read(in)).limit(in.readInt()).toList();
    if (blocks.size() == 1) {
      return rowsOf.apply(blocks.get(0));
    }
    Map<Long, Iterator<T>> byLane = new HashMap<>();
    blocks.forEach(block -> byLane.put(block.lane(), rowsOf.apply(block).iterator()));
    List<T> items = new ArrayList<>();
    for (int left = blocks.stream().mapToInt(block -> block.events().size()).sum();
        left > 0;
        left--) {
      items.add(requireNonNull(byLane.get(in.readLong())).next());
    }
    return items;
  }

  private static <T> boolean isOneLane(List<T> items, Function<T, StampedBlock> blockOf) {
    StampedBlock first = items.isEmpty() ? null : blockOf.apply(items.get(0));
    for (int i = 1; first != null && i < items.size(); i++) {
      if (blockOf.apply(items.get(i)).lane() != first.lane()) {
        return false;
      }
    }
    return first != null;
  }
}
