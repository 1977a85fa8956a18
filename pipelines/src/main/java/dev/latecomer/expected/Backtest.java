package dev.latecomer.expected;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** Holds the estimates of past moments against what has come since. */
public final class Backtest {

  private static final int MOST_MOMENTS = 40;
  private static final int MOST_KEYS = 2000;
  private static final double[] LEVELS = {0.025, 0.5, 0.975};

  /** How one figure fared at one age. The errors are means, without their signs. */
  public static final class Line {
    public final int age;
    public final int figure;
    private long rows;
    private long held;
    private long stoodRight;
    private double error;
    private double stoodError;

    private Line(int age, int figure) {
      this.age = age;
      this.figure = figure;
    }

    public long rows() {
      return rows;
    }

    public double error() {
      return error / rows;
    }

    /** The share of the rows that ended within the 95% interval. */
    public double coverage() {
      return (double) held / rows;
    }

    public double errorAsItStood() {
      return stoodError / rows;
    }

    /** The share of the rows that ended as they stood. */
    public double coverageAsItStood() {
      return (double) stoodRight / rows;
    }

    /** Doubles are rounded, so a bound is given a little room. */
    private void add(double[] gains, double gained) {
      double room = figure == 0 ? 0.5 : 1e-6 * (1 + Math.abs(gained));
      rows++;
      error += Math.abs(gains[1] - gained);
      held += gains[0] - room <= gained && gained <= gains[2] + room ? 1 : 0;
      stoodError += Math.abs(gained);
      stoodRight += Math.abs(gained) <= room ? 1 : 0;
    }
  }

  private Backtest() {}

  /** By age and figure. It tries only moments whose windows have since had the time to fill up. */
  static List<Line> of(Collection<Model> models, List<Integer> periods) {
    SortedMap<Integer, Line> lines = new TreeMap<>();
    for (Model present : models) {
      int first = Math.max(1, present.horizon);
      int step = Math.max(1, (present.triangle.windows() - 3 * first) / MOST_MOMENTS);
      // Steps of a week would try one weekday only.
      step += step % 7 == 0 ? 1 : 0;
      for (int moment = first;
          present.need() == null && moment < present.triangle.windows();
          moment += step) {
        Model then = new Model(present.triangle.at(moment), periods);
        if (then.need() != null) {
          break;
        }
        add(then, present.triangle, moment, lines);
      }
    }
    return List.copyOf(lines.values());
  }

  private static void add(
      Model then, Triangle present, int moment, SortedMap<Integer, Line> lines) {
    List<String> keys = List.copyOf(then.triangle.byKey.keySet());
    for (int i = 0; i < keys.size(); i += 1 + keys.size() / MOST_KEYS) {
      Triangle.Series series = requireNonNull(present.byKey.get(keys.get(i)));
      for (int age = 0;
          age < Math.max(1, then.horizon) && present.isClosed(moment + age, moment + age);
          age++) {
        for (int figure = 0; figure < present.figures; figure++) {
          double[] gains = then.toCome(keys.get(i), figure, age, age, LEVELS);
          double stood =
              then.triangle.isClosed(age, age)
                  ? Triangle.valueOf(series, figure, moment + age, age)
                  : 0;
          if (gains != null) {
            lines
                .computeIfAbsent(
                    age * present.figures + figure,
                    both -> new Line(both / present.figures, both % present.figures))
                .add(
                    gains,
                    Triangle.valueOf(series, figure, moment + age, Integer.MAX_VALUE) - stood);
          }
        }
      }
    }
  }
}
