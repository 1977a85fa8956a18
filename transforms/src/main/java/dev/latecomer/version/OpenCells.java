package dev.latecomer.version;

import static java.util.Objects.requireNonNull;

import dev.latecomer.columnar.Bytes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.jspecify.annotations.Nullable;

/** The records that one window has admitted from one shard of ids, by key. */
final class OpenCells<V extends Version> {
  /** Those of one key. */
  static final class Cell<V extends Version> {
    final List<Entry<V>> entries = new ArrayList<>();

    boolean hasNews;

    /** An open-addressed table of each id's hash, above the place of its first entry plus one. */
    private long[] slots = {};

    /**
     * Adds it where an id belongs to one key and window, and returns the first of its id if that is
     * another.
     */
    @Nullable Entry<V> addById(Entry<V> entry) {
      entries.add(entry);
      if (entries.size() * 2 > slots.length) {
        grow();
      }
      int hash = entry.record.idHash();
      if (hash == 0 && entry.record.id().isEmpty()) {
        return null;
      }
      int at = firstSlot(hash);
      for (; slots[at] != 0; at = (at + 1) % slots.length) {
        if ((int) (slots[at] >> Integer.SIZE) == hash
            && entries.get((int) slots[at] - 1).record.id().equals(entry.record.id())) {
          return entries.get((int) slots[at] - 1);
        }
      }
      slots[at] = ((long) hash << Integer.SIZE) | entries.size();
      return null;
    }

    private void grow() {
      long[] old = slots;
      slots = new long[Math.max(8, old.length * 4)];
      for (long slot : old) {
        if (slot != 0) {
          int at = firstSlot((int) (slot >> Integer.SIZE));
          while (slots[at] != 0) {
            at = (at + 1) % slots.length;
          }
          slots[at] = slot;
        }
      }
    }

    private int firstSlot(int hash) {
      return (int) Bytes.mix(hash) & (slots.length - 1);
    }
  }

  final IntervalWindow window;
  final Map<String, Cell<V>> byKey = new HashMap<>();

  /** The keys whose figures have yet to be sent on. */
  final List<String> news = new ArrayList<>();

  OpenCells(IntervalWindow window) {
    this.window = window;
  }

  /** The key's cell, noted as changed. */
  Cell<V> touch(String key) {
    Cell<V> cell = byKey.computeIfAbsent(key, first -> new Cell<>());
    if (!cell.hasNews) {
      cell.hasNews = true;
      news.add(key);
    }
    return cell;
  }

  /** Visits each changed key's records, and then takes them as sent. */
  void takeNews(BiConsumer<String, List<Entry<V>>> visitor) {
    for (String key : news) {
      Cell<V> cell = requireNonNull(byKey.get(key));
      cell.hasNews = false;
      visitor.accept(key, cell.entries);
    }
    news.clear();
  }
}
