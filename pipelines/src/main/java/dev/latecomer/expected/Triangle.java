package dev.latecomer.expected;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * How each key's figures have filled up. Windows are numbered back from 0, the last that has ended.
 * Moment {@code j} is as long after the end of window {@code j} as the present is after that of
 * window 0. So at moment {@code j}, window {@code j + i} has the <i>age</i> {@code i}.
 */
final class Triangle {

  /** The age at which a window closed, if it has not. */
  static final int OPEN = Integer.MAX_VALUE;

  /** A change to a window after its close, with an amount for the count and for each sum. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Move(int window, int age, double[] amounts) {}

  /** One key's history. */
  static final class Series {
    /** By figure and window. */
    final double[][] atClose;

    final List<Move> moves = new ArrayList<>();

    Series(int figures, int windows) {
      atClose = new double[figures][windows];
    }
  }

  final int figures;

  /** The age at which each window closed. */
  final int[] closedAt;

  final SortedMap<String, Series> byKey = new TreeMap<>();

  Triangle(int figures, int[] closedAt) {
    this.figures = figures;
    this.closedAt = closedAt;
  }

  int windows() {
    return closedAt.length;
  }

  boolean isClosed(int window, int age) {
    return window < windows() && closedAt[window] <= age;
  }

  /** Adds to a window's present figures. */
  void add(String key, int window, double[] amounts) {
    add(key, window, amounts, 1);
  }

  private Series add(String key, int window, double[] amounts, int sign) {
    Series series = byKey.computeIfAbsent(key, first -> new Series(figures, windows()));
    for (int figure = 0; figure < figures; figure++) {
      series.atClose[figure][window] += sign * amounts[figure];
    }
    return series;
  }

  /** Says that a part of them came after the close. */
  void addMove(String key, Move move) {
    add(key, move.window, move.amounts, -1).moves.add(move);
  }

  /** A window's figure at an age. */
  static double valueOf(Series series, int figure, int window, int age) {
    double value = series.atClose[figure][window];
    for (Move move : series.moves) {
      value += move.window == window && move.age <= age ? move.amounts[figure] : 0;
    }
    return value;
  }

  /** The age by which all but one in a thousand of the moves had come. */
  int horizon() {
    int[] ages =
        byKey.values().stream()
            .flatMap(series -> series.moves.stream())
            .mapToInt(Move::age)
            .sorted()
            .toArray();
    return ages.length == 0 ? 0 : ages[ages.length - 1 - ages.length / 1000];
  }

  /** What was known at an earlier moment. */
  Triangle at(int moment) {
    int[] closed =
        IntStream.range(moment, windows())
            .map(w -> closedAt[w] <= w - moment ? closedAt[w] : OPEN)
            .toArray();
    Triangle then = new Triangle(figures, closed);
    byKey.forEach(
        (key, series) -> {
          Series own = new Series(figures, closed.length);
          for (int figure = 0; figure < figures; figure++) {
            for (int window = 0; window < closed.length; window++) {
              own.atClose[figure][window] =
                  closed[window] == OPEN ? 0 : series.atClose[figure][window + moment];
            }
          }
          series.moves.stream()
              .filter(
                  move -> move.age <= move.window - moment && closed[move.window - moment] != OPEN)
              .forEach(
                  move -> own.moves.add(new Move(move.window - moment, move.age, move.amounts)));
          if (!own.moves.isEmpty()
              || DoubleStream.of(own.atClose[0]).anyMatch(count -> count != 0)) {
            then.byKey.put(key, own);
          }
        });
    return then;
  }
}
