package dev.latecomer.expected;

import java.util.stream.DoubleStream;

/** One figure of one key, and how much was to be expected of it at each moment. */
final class KeyHistory {

  /** How many moves' worth of the pool's lateness a key's own is mixed with. */
  private static final double PRIOR_MOVES = 20;

  private final Pool pool;

  /** It is -1 for a key whose figures are mostly negative, as refunds are. */
  final int sign;

  /** By window and age, the figure times {@link #sign}, and its size as the pool has that. */
  private final double[][] values;

  private final double[][] sizes;
  private final double[] level;
  private final double[] moved;

  /** It knows so many of the newest windows. */
  KeyHistory(Pool pool, Triangle.Series series, int windows) {
    this.pool = pool;
    double[] atClose = series.atClose[pool.figure];
    sign = DoubleStream.of(atClose).sum() < 0 ? -1 : 1;
    values = new double[Math.min(windows, atClose.length)][pool.horizon + 1];
    sizes = new double[values.length][pool.horizon + 1];
    double[] arrived = new double[atClose.length];
    for (Triangle.Move move : series.moves) {
      double amount = move.amounts()[pool.figure];
      if (move.age() <= pool.horizon) {
        arrived[move.window() - move.age()] += Math.abs(amount);
      }
      if (move.window() < values.length) {
        values[move.window()][Math.min(move.age(), pool.horizon)] += sign * amount;
        sizes[move.window()][Math.min(move.age(), pool.horizon)] += Math.abs(amount);
      }
    }
    for (int window = 0; window < values.length; window++) {
      values[window][0] += sign * atClose[window];
      sizes[window][0] += Math.abs(atClose[window]);
      for (int age = 1; age <= pool.horizon; age++) {
        values[window][age] += values[window][age - 1];
        sizes[window][age] += sizes[window][age - 1];
      }
    }
    level = pool.levelOf(atClose);
    moved = Pool.recent(arrived);
  }

  /** Its usual size at a moment, in moves. */
  double bulk(int moment) {
    return (level[moment] + moved[moment]) * (1 - Pool.DECAY) / pool.unit;
  }

  /**
   * The size of what was still to come to a window.
   *
   * @param doubt the bulk at which the window's own figure counts as much as the key's usual one
   */
  double toCome(int moment, int age, boolean isClosed, double doubt, boolean isToPresent) {
    double all = pool.level[moment] + pool.moved[moment];
    double share = all > 0 ? (level[moment] + moved[moment]) / all : 0;
    int window = moment + age;
    if (!isClosed) {
      return share
          * pool.forecast(moment, age)
          / (isToPresent ? 1 + pool.growth(0, window, false) : 1);
    }
    double growth = pool.growth(moment, age, isToPresent);
    if (growth == 0) {
      return 0;
    }
    double trust = bulk(moment) / (bulk(moment) + doubt);
    double prior = PRIOR_MOVES * pool.unit;
    double lateness = (moved[moment] + prior) / (share * pool.moved[moment] + prior);
    return (trust * sizes[window][age] + (1 - trust) * share * pool.usualSize(window, age))
        * growth
        * lateness;
  }

  /** What has come to a window since a moment. */
  double hasCome(int moment, int age, boolean isClosed) {
    return since(values[moment + age], age, isClosed);
  }

  /** Its size, whatever its signs. */
  double hasMoved(int moment, int age, boolean isClosed) {
    return since(sizes[moment + age], age, isClosed);
  }

  private double since(double[] own, int age, boolean isClosed) {
    return own[pool.horizon] - (isClosed ? own[Math.min(age, pool.horizon)] : 0);
  }
}
