package dev.latecomer.columnar;

import java.util.Arrays;
import java.util.function.IntPredicate;

/** Lists of row numbers. */
public final class Rows {
  private static final int[] NONE = {};

  private Rows() {}

  public static int[] upTo(int size) {
    int[] rows = new int[size];
    for (int row = 0; row < size; row++) {
      rows[row] = row;
    }
    return rows;
  }

  public static int[] filter(int[] rows, IntPredicate isKept) {
    int[] kept = new int[rows.length];
    int count = 0;
    for (int row : rows) {
      kept[count] = row;
      count += isKept.test(row) ? 1 : 0;
    }
    return count == rows.length ? rows : Arrays.copyOf(kept, count);
  }

  /** Parts rows by their groups, which run from 0, and keeps their order in each. */
  public static int[][] group(int[] rows, int[] groups, int groupCount) {
    int[] counts = new int[groupCount];
    for (int i = 0; i < rows.length; i++) {
      counts[groups[i]]++;
    }
    int[][] parts = new int[groupCount][];
    for (int group = 0; group < groupCount; group++) {
      parts[group] = counts[group] == 0 ? NONE : new int[counts[group]];
    }
    for (int i = rows.length - 1; i >= 0; i--) {
      parts[groups[i]][--counts[groups[i]]] = rows[i];
    }
    return parts;
  }

  /** Sorts rows by their values in a column. It is quick if they are nearly in order. */
  public static void sortBy(int[] rows, long[] values) {
    sort(rows, 0, rows.length, values, new int[rows.length / 2]);
  }

  private static void sort(int[] rows, int from, int to, long[] values, int[] spare) {
    if (to - from < 2) {
      return;
    }
    int middle = (from + to) >>> 1;
    sort(rows, from, middle, values, spare);
    sort(rows, middle, to, values, spare);
    if (values[rows[middle - 1]] > values[rows[middle]]) {
      System.arraycopy(rows, from, spare, 0, middle - from);
      int left = 0;
      int right = middle;
      for (int at = from; left < middle - from; at++) {
        rows[at] =
            right < to && values[rows[right]] < values[spare[left]] ? rows[right++] : spare[left++];
      }
    }
  }
}
