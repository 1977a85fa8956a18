package dev.latecomer.expected;

import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Doubles;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * Says what is still to come to one figure. It works out a size for that, and asks what share of
 * such a size really came at past moments, to windows of a like age and keys of a like bulk.
 */
final class Nowcast {

  /** See {@link KeyHistory#toCome}. */
  private static final double[] DOUBTS = {0.1, 10, 100, 1e9};

  private static final int MOST_CASES = 200_000;
  private static final int LEAST_CASES = 8;
  private static final int CASES_OF_A_GROUP = 600;

  /** A past case counts once this much of what was expected of it has had the time to come. */
  private static final double RIPE = 0.7;

  private final Pool pool;
  private final List<KeyHistory> sample = new ArrayList<>();
  private final double doubt;
  private final Map<List<Integer>, NavigableMap<Double, double[]>> shares = new HashMap<>();

  /** {@code hasMoved} is the size of what has come, whatever its signs. */
  private record Case(double bulk, double toCome, double hasCome, double hasMoved) {}

  Nowcast(Pool pool) {
    this.pool = pool;
    List<Triangle.Series> all = new ArrayList<>(pool.triangle.byKey.values());
    Map<Triangle.Series, Double> counts = new HashMap<>();
    all.forEach(series -> counts.put(series, DoubleStream.of(series.atClose[0]).sum()));
    all.sort(Comparator.comparing(counts::get).reversed());
    int wanted = Math.min(all.size(), 1 + MOST_CASES / (pool.moments * (pool.horizon + 1)));
    for (int i = 0; i < wanted; i++) {
      sample.add(
          new KeyHistory(pool, all.get((int) ((long) i * all.size() / wanted)), Integer.MAX_VALUE));
    }
    double[] errors = DoubleStream.of(DOUBTS).map(this::errorWith).toArray();
    doubt = DOUBTS[Doubles.indexOf(errors, Doubles.min(errors))];
  }

  /**
   * The quantiles of what the windows from one age to another will gain together, or null if too
   * few past cases are like them. A window that is open counts as having nothing yet.
   */
  double @Nullable [] toCome(KeyHistory key, int youngest, int oldest, double[] levels) {
    int last = youngest;
    double size = 0;
    for (int age = youngest; age <= oldest && age < pool.triangle.windows(); age++) {
      boolean isClosed = pool.triangle.isClosed(age, age);
      if (!isClosed || age < pool.horizon) {
        size += key.toCome(0, age, isClosed, doubt, false);
        last = age;
      }
    }
    if (size == 0) {
      return new double[levels.length];
    }
    boolean isOneClosed = last == youngest && pool.triangle.isClosed(youngest, youngest);
    NavigableMap<Double, double[]> groups =
        shares.computeIfAbsent(
            isOneClosed ? List.of(Integer.highestOneBit(youngest)) : List.of(youngest, last),
            ages ->
                groupsOf(
                    isOneClosed
                        ? casesNear(ages.get(0))
                        : cases(ages.get(0), ages.get(1), true, doubt)));
    if (groups.isEmpty()) {
      return null;
    }
    double[] past =
        requireNonNullElse(groups.floorEntry(key.bulk(0)), groups.firstEntry()).getValue();
    double[] quantiles = new double[levels.length];
    for (int i = 0; i < levels.length; i++) {
      quantiles[i] = key.sign * size * quantile(past, key.sign > 0 ? levels[i] : 1 - levels[i]);
    }
    return quantiles;
  }

  /** Past moments that are close together err alike, so they show less than all that can happen. */
  private double quantile(double[] sorted, double level) {
    double median = sorted[sorted.length / 2];
    double independent =
        Math.min(sorted.length, (double) sample.size() * pool.moments / (1 + pool.horizon / 4.0));
    double own =
        sorted[
            (int)
                Math.max(
                    0, Math.min(sorted.length - 1, Math.round(level * (sorted.length + 1) - 1)))];
    double widened = median + (own - median) * (1 + 1 / Math.sqrt(independent));
    return sorted[0] >= 0 ? Math.max(0, widened) : widened;
  }

  /**
   * Those of the ages from this one up to twice it, or from further on either side if they are few.
   */
  private List<Case> casesNear(int first) {
    List<Case> cases = new ArrayList<>();
    int last = Math.max(first, 2 * first - 1);
    for (int age = first;
        age < pool.horizon && (age <= last || cases.size() < LEAST_CASES);
        age++) {
      cases.addAll(cases(age, age, false, doubt));
    }
    for (int age = first - 1; age >= 0 && cases.size() < LEAST_CASES; age--) {
      cases.addAll(cases(age, age, false, doubt));
    }
    return cases;
  }

  /** With {@code isAsNow}, a window counts as open if the one of its age is open now. */
  private List<Case> cases(int youngest, int oldest, boolean isAsNow, double withDoubt) {
    Triangle triangle = pool.triangle;
    List<Case> cases = new ArrayList<>();
    for (int moment = 1; moment <= pool.moments && moment + oldest < triangle.windows(); moment++) {
      for (KeyHistory key : sample) {
        double toCome = 0;
        double toPresent = 0;
        double hasCome = 0;
        double hasMoved = 0;
        boolean isKnown = true;
        for (int age = youngest; age <= oldest && isKnown; age++) {
          boolean isClosed = !isAsNow || triangle.isClosed(age, age);
          isKnown = triangle.isClosed(moment + age, isClosed ? age : moment + age);
          toCome += key.toCome(moment, age, isClosed, withDoubt, false);
          toPresent += key.toCome(moment, age, isClosed, withDoubt, true);
          hasCome += key.hasCome(moment, age, isClosed);
          hasMoved += key.hasMoved(moment, age, isClosed);
        }
        if (isKnown && toCome > 0 && toPresent >= RIPE * toCome) {
          cases.add(new Case(key.bulk(moment), toPresent, hasCome, hasMoved));
        }
      }
    }
    return cases;
  }

  /**
   * Each group's shares in order, by the least bulk in it. The ladder has since learnt from its
   * mean error, so that is taken out.
   */
  private NavigableMap<Double, double[]> groupsOf(List<Case> cases) {
    NavigableMap<Double, double[]> groups = new TreeMap<>();
    cases.sort(Comparator.comparingDouble(Case::bulk));
    double moved = cases.stream().mapToDouble(Case::hasMoved).sum();
    double bias = moved > 0 ? moved / cases.stream().mapToDouble(Case::toCome).sum() : 1;
    int count =
        cases.size() < LEAST_CASES
            ? 0
            : Math.max(1, Math.min(sample.size(), cases.size() / CASES_OF_A_GROUP));
    for (int group = 0; group < count; group++) {
      List<Case> own =
          cases.subList(
              (int) ((long) group * cases.size() / count),
              (int) ((group + 1L) * cases.size() / count));
      groups.put(
          own.get(0).bulk,
          own.stream().mapToDouble(one -> one.hasCome / one.toCome / bias).sorted().toArray());
    }
    return groups;
  }

  private double errorWith(double candidate) {
    double error = 0;
    for (int age = 0; age < pool.horizon; age = 2 * age + 1) {
      for (Case one : cases(age, age, false, candidate)) {
        error += Math.abs(one.hasMoved - one.toCome);
      }
    }
    return error;
  }
}
