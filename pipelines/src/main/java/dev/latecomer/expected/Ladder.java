package dev.latecomer.expected;

import static java.util.Objects.requireNonNull;

import java.util.List;

/**
 * The chain ladder: by how much a figure grows from each age to the next, as that was known at each
 * moment. It works on all keys together, and on the size of each move, whatever its sign.
 */
final class Ladder {

  /** In windows. The short one follows a delay that drifts. */
  private static final int[] HALF_LIVES = {7, 28};

  /** How many windows' worth of the overall growth each phase's own is mixed with. */
  private static final double PRIOR_WINDOWS = 0.5;

  private final Triangle triangle;
  private final double[][] pooled;
  private final int horizon;
  private final int period;

  /** By age, and by the newest window that is known at that age. */
  private final double[][] overall;

  private final double[][] inPhase;
  private final double[][] weightInPhase;

  private Ladder(Triangle triangle, double[][] pooled, int period, int halfLife) {
    this.triangle = triangle;
    this.pooled = pooled;
    this.horizon = pooled[0].length - 1;
    this.period = period;
    int windows = pooled.length;
    overall = new double[horizon + 1][windows];
    inPhase = new double[horizon + 1][windows];
    weightInPhase = new double[horizon + 1][windows];
    double decay = Math.pow(0.5, 1.0 / halfLife);
    double phaseDecay = Math.pow(0.5, 3.5 / halfLife);
    for (int age = 1; age <= horizon; age++) {
      double grown = 0;
      double base = 0;
      double seen = 0;
      double[] phaseGrown = new double[period];
      double[] phaseBase = new double[period];
      for (int window = windows - 1; window >= age; window--) {
        int phase = window % period;
        if (triangle.isClosed(window, age - 1)) {
          double before = pooled[window][age - 1];
          grown = decay * grown + pooled[window][age] - before;
          base = decay * base + before;
          seen = decay * seen + 1;
          phaseGrown[phase] = phaseDecay * phaseGrown[phase] + pooled[window][age] - before;
          phaseBase[phase] = phaseDecay * phaseBase[phase] + before;
        }
        overall[age][window] = base > 0 ? grown / base : 0;
        if (period > 1 && phaseBase[phase] > 0) {
          inPhase[age][window] = phaseGrown[phase] / phaseBase[phase];
          weightInPhase[age][window] =
              phaseBase[phase] / (phaseBase[phase] + PRIOR_WINDOWS * base / seen);
        }
      }
    }
  }

  /**
   * Of those with each of these periods and each half-life, the one that has erred least.
   *
   * @param pooled by window and age
   */
  static Ladder best(Triangle triangle, double[][] pooled, List<Integer> periods, int moments) {
    Ladder best = null;
    double least = 0;
    for (int period : periods) {
      for (int halfLife : HALF_LIVES) {
        Ladder ladder = new Ladder(triangle, pooled, period, halfLife);
        double error = ladder.error(moments);
        if (best == null || error < least) {
          best = ladder;
          least = error;
        }
      }
    }
    return requireNonNull(best);
  }

  /**
   * By what share of itself a window was expected to grow, from its age at a moment to a later one.
   */
  double growth(int moment, int age, int until) {
    double factor = 1;
    int window = moment + age;
    for (int step = age + 1; step <= until && moment + step < pooled.length; step++) {
      int newest = moment + step;
      int alike = window + (newest - window + period - 1) / period * period;
      double weight = alike < pooled.length ? weightInPhase[step][alike] : 0;
      factor *=
          1
              + (1 - weight) * overall[step][newest]
              + (weight == 0 ? 0 : weight * inPhase[step][alike]);
    }
    return factor - 1;
  }

  private double error(int moments) {
    double error = 0;
    for (int moment = 1; moment <= moments; moment++) {
      for (int age = 0; age < horizon && triangle.windows() > moment + age; age += 1 + age / 4) {
        if (triangle.isClosed(moment + age, age)) {
          double[] own = pooled[moment + age];
          int until = Math.min(horizon, moment + age);
          error += Math.abs(own[age] * (1 + growth(moment, age, until)) - own[until]);
        }
      }
    }
    return error;
  }
}
