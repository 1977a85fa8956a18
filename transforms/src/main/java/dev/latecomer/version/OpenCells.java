package dev.latecomer.version;

import static java.util.Objects.requireNonNull;

import dev.latecomer.columnar.Bytes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.beam.sdk.transforms.Combine.CombineFn;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.jspecify.annotations.Nullable;

/** The records that one window has admitted from one shard of ids, by key. */
final class OpenCells<V extends Version> {
  /** Those of one key. */
  static final class Cell<V extends Version> {
    final List<Entry<V>> entries = new ArrayList<>();

    boolean hasNews;

    /** The share of its first entries, while no later one has changed their fates. */
    private @Nullable Share<?> sent;

    private int sentEntries;

    /** An open-addressed table of each id's hash, above the place of its first entry plus one. */
    private long[] slots = {};

    /**
     * Adds it where an id belongs to one key and window, and returns the first of its id if that is
     * another.
     */
    @Nullable Entry<V> addById(Entry<V> entry) {
      entries.add(entry);
      if (entries.size() * 4L > slots.length * 3L) {
        grow();
      }
      int hash = entry.record.idHash();
      if (hash == 0 && entry.record.id().isEmpty()) {
        return null;
      }
      int at = firstSlot(hash);
      for (; slots[at] != 0; at = (at + 1) & (slots.length - 1)) {
        if ((int) (slots[at] >> Integer.SIZE) == hash
            && entries.get((int) slots[at] - 1).record.id().equals(entry.record.id())) {
          return entries.get((int) slots[at] - 1);
        }
      }
      slots[at] = ((long) hash << Integer.SIZE) | entries.size();
      return null;
    }

    /** Its share now. A late record adds to the last one, unless it bears on another of its id. */
    @SuppressWarnings("unchecked") // It is always given the same function.
    <A> Share<A> share(Function<List<Entry<V>>, Share<A>> of, CombineFn<?, A, ?> fn) {
      Share<A> share =
          sent == null
              ? of.apply(entries)
              : ((Share<A>) sent).plus(of.apply(entries.subList(sentEntries, entries.size())), fn);
      sent = share;
      sentEntries = entries.size();
      return share;
    }

    void forgetShare() {
      sent = null;
    }

    private void grow() {
      long[] old = slots;
      slots = new long[Math.max(8, old.length * 4)];
      for (long slot : old) {
        if (slot != 0) {
          int at = firstSlot((int) (slot >> Integer.SIZE));
          while (slots[at] != 0) {
            at = (at + 1) & (slots.length - 1);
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
  final long finalAt;
  final Map<String, Cell<V>> byKey = new HashMap<>();

  /** The keys whose figures have yet to be sent on. */
  final List<String> news = new ArrayList<>();

  OpenCells(IntervalWindow window, long finalAt) {
    this.window = window;
    this.finalAt = finalAt;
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

  /** Visits each changed key's cell, and then takes it as sent. */
  void takeNews(BiConsumer<String, Cell<V>> visitor) {
    for (String key : news) {
      Cell<V> cell = requireNonNull(byKey.get(key));
      cell.hasNews = false;
      visitor.accept(key, cell);
    }
    news.clear();
  }
}
