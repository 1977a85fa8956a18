package dev.latecomer.expected;

import dev.latecomer.problem.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The nowcasts of a triangle's count and sums. */
final class Model {

  /** The longest horizon that it learns, in windows. */
  static final int MOST_AGES = 200;

  private static final int SPARE_WINDOWS = 10;
  private static final int USUAL_MOMENTS = 120;

  final Triangle triangle;
  final int horizon;
  private final long closed;
  private final List<Pool> pools = new ArrayList<>();
  private final List<Nowcast> nowcasts = new ArrayList<>();
  private final Map<String, List<KeyHistory>> keys = new HashMap<>();

  /** A period counts only if the history has it three times. */
  Model(Triangle triangle, List<Integer> periods) {
    this.triangle = triangle;
    this.horizon = triangle.horizon();
    this.closed = IntStream.of(triangle.closedAt).filter(age -> age != Triangle.OPEN).count();
    for (int figure = 0; figure < triangle.figures && need() == null; figure++) {
      Pool pool =
          new Pool(
              triangle,
              figure,
              horizon,
              periods.stream()
                  .filter(period -> period == 1 || 3 * period <= triangle.windows())
                  .toList(),
              Math.min(
                  triangle.windows() - horizon - SPARE_WINDOWS / 2,
                  Math.max(USUAL_MOMENTS, 3 * horizon)));
      pools.add(pool);
      nowcasts.add(new Nowcast(pool));
    }
  }

  /** Why it can say nothing, or null if it can. */
  @Nullable String need() {
    if (horizon > MOST_AGES) {
      return "records come up to %s late, and it follows %d; run a job with longer windows"
          .formatted(Words.count(horizon, "window"), MOST_AGES);
    }
    return closed >= 2L * horizon + SPARE_WINDOWS
        ? null
        : "it needs to have seen %d windows close and fill up, and has seen %d. That takes an arrivalField, a stream, or a run on each of many nights"
            .formatted(2 * horizon + SPARE_WINDOWS, closed);
  }

  /** The quantiles of what a key's windows from one age to another will gain together, or null. */
  double @Nullable [] toCome(String key, int figure, int youngest, int oldest, double[] levels) {
    Triangle.Series series = triangle.byKey.get(key);
    if (nowcasts.isEmpty()) {
      return null;
    } else if (series == null) {
      return new double[levels.length];
    }
    KeyHistory own =
        keys.computeIfAbsent(
                key,
                first ->
                    pools.stream().map(pool -> new KeyHistory(pool, series, horizon + 1)).toList())
            .get(figure);
    return nowcasts.get(figure).toCome(own, youngest, oldest, levels);
  }
}
