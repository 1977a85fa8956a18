package dev.latecomer.aggregate;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.beam.sdk.transforms.Combine.CombineFn;
import org.jspecify.annotations.Nullable;

/**
 * The tallies of one group's keys in one window. Late events are kept apart, so that a result knows
 * its on-time part and a correction need not look at keys that were never corrected.
 */
final class Tallies<K, AccumT> {
  final Map<Object, Tally<K, AccumT>> onTime = new LinkedHashMap<>();
  final Map<Object, Tally<K, AccumT>> late = new LinkedHashMap<>();

  /**
   * Events that provisional results show, but that an earlier copy may yet replace. Tallies of one
   * generation add up, and a later generation replaces them, so the order of merging does not
   * matter.
   */
  @Nullable Tallies<K, AccumT> unsettled;

  long generation = Long.MIN_VALUE;

  boolean isEmpty() {
    return onTime.isEmpty() && late.isEmpty() && unsettled == null;
  }

  void setUnsettled(long generation, Tallies<K, AccumT> tallies) {
    this.generation = generation;
    this.unsettled = tallies.isEmpty() ? null : tallies;
  }

  /**
   * All that a provisional result shows. It shares tallies with this one, and is only for reading.
   */
  Tallies<K, AccumT> withUnsettled(CombineFn<?, AccumT, ?> fn) {
    if (unsettled == null) {
      return this;
    }
    Tallies<K, AccumT> all = new Tallies<>();
    all.absorb(unsettled, fn);
    onTime.forEach((identity, tally) -> all.adopt(identity, tally, false, fn));
    late.forEach((identity, tally) -> all.adopt(identity, tally, true, fn));
    return all;
  }

  /** Adds a tally's events, and keeps no reference to it. */
  void absorb(Object identity, Tally<K, AccumT> tally, boolean isLate, CombineFn<?, AccumT, ?> fn) {
    Map<Object, Tally<K, AccumT>> side = isLate ? late : onTime;
    Tally<K, AccumT> mine = side.get(identity);
    if (mine == null) {
      mine = Tally.empty(tally.key, fn);
      side.put(identity, mine);
    }
    mine.absorb(tally, fn);
  }

  /** Adds a tally's events, and may keep the tally, which the caller must not use again. */
  void adopt(Object identity, Tally<K, AccumT> tally, boolean isLate, CombineFn<?, AccumT, ?> fn) {
    Tally<K, AccumT> mine = (isLate ? late : onTime).putIfAbsent(identity, tally);
    if (mine != null) {
      mine.absorb(tally, fn);
    }
  }

  void absorb(Tallies<K, AccumT> other, CombineFn<?, AccumT, ?> fn) {
    other.onTime.forEach((identity, tally) -> absorb(identity, tally, false, fn));
    other.late.forEach((identity, tally) -> absorb(identity, tally, true, fn));
    if (other.generation > generation) {
      generation = other.generation;
      unsettled = null;
    }
    if (other.unsettled != null && other.generation == generation) {
      unsettled = unsettled == null ? new Tallies<>() : unsettled;
      unsettled.absorb(other.unsettled, fn);
    }
  }
}
