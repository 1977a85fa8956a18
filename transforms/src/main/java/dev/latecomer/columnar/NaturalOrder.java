package dev.latecomer.columnar;

import java.math.BigInteger;

/** Orders names with their runs of digits compared as numbers, so that part-2 is before part-10. */
public final class NaturalOrder {
  private NaturalOrder() {}

  public static int compare(String one, String other) {
    int i = 0;
    int j = 0;
    while (i < one.length() && j < other.length()) {
      int oneEnd = digitsEnd(one, i);
      int otherEnd = digitsEnd(other, j);
      boolean areNumbers = oneEnd > i && otherEnd > j;
      int order =
          areNumbers
              ? new BigInteger(one.substring(i, oneEnd))
                  .compareTo(new BigInteger(other.substring(j, otherEnd)))
              : Character.compare(one.charAt(i), other.charAt(j));
      if (order != 0) {
        return order;
      }
      i = areNumbers ? oneEnd : i + 1;
      j = areNumbers ? otherEnd : j + 1;
    }
    int order = Integer.compare(one.length() - i, other.length() - j);
    return order != 0 ? order : one.compareTo(other);
  }

  private static int digitsEnd(String text, int from) {
    int end = from;
    while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
      end++;
    }
    return end;
  }
}
