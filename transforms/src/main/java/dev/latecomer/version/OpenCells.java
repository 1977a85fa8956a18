package dev.latecomer.version;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;

/** The records that one window has admitted from one shard of ids, by key. */
final class OpenCells<V extends Version> {
  /** Those of one key. */
  static final class Cell<V extends Version> {
    final List<Entry<V>> entries = new ArrayList<>();

    /** Used where an id belongs to one key and window. */
    final Map<String, History<V>> histories = new HashMap<>();

    boolean hasNews;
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
