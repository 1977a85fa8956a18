package dev.latecomer.expected;

import com.google.common.collect.Iterables;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One figure of all keys together, which is what a key with little history borrows. */
final class Pool {

  /** How much less a window counts than the one after it, in a recent level. */
  static final double DECAY = Math.pow(0.5, 1 / 10.0);

  private static final double LEAST_SEASON = 0.05;

  final Triangle triangle;
  final int figure;
  final int horizon;

  /** How many past moments it is judged at. */
  final int moments;

  /** The mean size of a move. */
  final double unit;

  /** The recent size of the figures at their close, and that of the moves, at each moment. */
  final double[] level;

  final double[] moved;

  /** By window and age, the size of the figures at their close plus that of each move since. */
  private final double[][] sizes;

  /** The same as the windows before each would have had it. */
  private final double[][] usual;

  private final double[] season;

  /** By moment and age, the growth to the horizon, and to the age that the window has now. */
  private final double[][] toHorizon;

  private final double[][] toPresent;

  /**
   * {@code periods} are the numbers of windows after which a pattern may repeat, beginning with 1.
   */
  Pool(Triangle triangle, int figure, int horizon, List<Integer> periods, int moments) {
    this.triangle = triangle;
    this.figure = figure;
    this.horizon = horizon;
    this.moments = moments;
    int windows = triangle.windows();
    sizes = new double[windows][horizon + 1];
    double[] atClose = new double[windows];
    double[] arrived = new double[windows];
    DoubleSummaryStatistics moves = new DoubleSummaryStatistics();
    for (Triangle.Series series : triangle.byKey.values()) {
      for (int window = 0; window < windows; window++) {
        atClose[window] += Math.abs(series.atClose[figure][window]);
      }
      for (Triangle.Move move : series.moves) {
        double size = Math.abs(move.amounts()[figure]);
        if (move.age() <= horizon) {
          sizes[move.window()][move.age()] += size;
          arrived[move.window() - move.age()] += size;
          moves.accept(size);
        }
      }
    }
    for (int window = 0; window < windows; window++) {
      sizes[window][0] += atClose[window];
      Arrays.parallelPrefix(sizes[window], Double::sum);
    }
    unit = moves.getAverage() > 0 ? moves.getAverage() : 1;
    level = levelOf(atClose);
    moved = recent(arrived);
    season = seasonOf(atClose, Iterables.getLast(periods));
    usual = usualSizes();
    Ladder ladder = Ladder.best(triangle, sizes, periods, moments);
    toHorizon = new double[moments + 1][horizon + 1];
    toPresent = new double[moments + 1][horizon + 1];
    for (int moment = 0; moment <= moments; moment++) {
      for (int age = 0; age <= horizon; age++) {
        toHorizon[moment][age] = ladder.growth(moment, age, horizon);
        toPresent[moment][age] =
            moment + age >= horizon
                ? toHorizon[moment][age]
                : ladder.growth(moment, age, moment + age);
      }
    }
  }

  double growth(int moment, int age, boolean isToPresent) {
    return age > horizon ? 0 : (isToPresent ? toPresent : toHorizon)[moment][age];
  }

  double usualSize(int window, int age) {
    return usual[window][Math.min(age, horizon)];
  }

  /** The size that a window which had not closed was expected to end at, by the last that had. */
  double forecast(int moment, int age) {
    for (int older = age + 1; moment + older < triangle.windows(); older++) {
      int window = moment + older;
      if (triangle.isClosed(window, older)) {
        double size = sizes[window][Math.min(older, horizon)] * (1 + growth(moment, older, false));
        double before = usualSize(window, older) * (1 + growth(moment, older, false));
        // One window of few events says little, so then those before it count too.
        double trust = size / (size + unit);
        return (trust * size + (1 - trust) * before)
            * season[(moment + age) % season.length]
            / season[window % season.length];
      }
    }
    return 0;
  }

  /** At each moment, the recent sum of some figures of the windows that had closed by then. */
  double[] levelOf(double[] atClose) {
    double[] closing = new double[triangle.windows()];
    for (int window = 0; window < closing.length; window++) {
      if (triangle.isClosed(window, window)) {
        closing[window - triangle.closedAt[window]] += Math.abs(atClose[window]);
      }
    }
    return recent(closing);
  }

  /** Turns what came at each moment into a sum up to it, in which older amounts count less. */
  static double[] recent(double[] byMoment) {
    for (int moment = byMoment.length - 2; moment >= 0; moment--) {
      byMoment[moment] += DECAY * byMoment[moment + 1];
    }
    return byMoment;
  }

  private double[] seasonOf(double[] atClose, int period) {
    DoubleSummaryStatistics[] phases = new DoubleSummaryStatistics[period];
    Arrays.setAll(phases, phase -> new DoubleSummaryStatistics());
    IntStream.range(0, atClose.length)
        .filter(window -> triangle.isClosed(window, window))
        .forEach(window -> phases[window % period].accept(atClose[window]));
    double mean =
        Stream.of(phases).mapToDouble(DoubleSummaryStatistics::getAverage).average().orElseThrow();
    return Stream.of(phases)
        .mapToDouble(phase -> mean > 0 ? Math.max(LEAST_SEASON, phase.getAverage() / mean) : 1)
        .toArray();
  }

  private double[][] usualSizes() {
    double[][] all = new double[sizes.length][horizon + 1];
    for (int age = 0; age <= horizon; age++) {
      double sum = 0;
      double weight = 0;
      for (int window = sizes.length - 1; window >= 0; window--) {
        all[window][age] =
            weight == 0 ? sizes[window][age] : sum / weight * season[window % season.length];
        if (window >= age && triangle.isClosed(window, age)) {
          sum = DECAY * sum + sizes[window][age];
          weight = DECAY * weight + season[window % season.length];
        }
      }
    }
    return all;
  }
}
