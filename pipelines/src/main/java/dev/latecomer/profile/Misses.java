package dev.latecomer.profile;

import dev.latecomer.time.Verdict;

/** For each setting, how much of some events' weight was late and too late. */
final class Misses {
  private static final double[] NONE = {};

  private final int settings;
  private double[] late = NONE;
  private double[] tooLate = NONE;
  double total;

  Misses(int settings) {
    this.settings = settings;
  }

  void add(int setting, Verdict verdict, double weight) {
    if (late.length == 0) {
      late = new double[settings];
      tooLate = new double[settings];
    }
    (verdict == Verdict.LATE ? late : tooLate)[setting] += weight;
  }

  void add(Misses other) {
    total += other.total;
    for (int i = 0; i < other.late.length; i++) {
      add(i, Verdict.LATE, other.late[i]);
      add(i, Verdict.TOO_LATE, other.tooLate[i]);
    }
  }

  double late(int setting) {
    return late.length == 0 ? 0 : late[setting];
  }

  double tooLate(int setting) {
    return late.length == 0 ? 0 : tooLate[setting];
  }

  /** The share that the first answer lacks. */
  double missingAtFirst(int setting) {
    return total == 0 ? 0 : (late(setting) + tooLate(setting)) / total;
  }

  double missingAtLast(int setting) {
    return total == 0 ? 0 : tooLate(setting) / total;
  }
}
