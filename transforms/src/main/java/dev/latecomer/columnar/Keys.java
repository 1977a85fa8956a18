package dev.latecomer.columnar;

import java.util.ArrayList;
import java.util.List;

/**
 * Joins several fields into one string, which is cheap to hash and to shuffle, and splits it again.
 */
public final class Keys {
  private static final char SEPARATOR = 0x1F;
  private static final char ESCAPE = 0x1E;

  private Keys() {}

  public static String join(List<String> parts) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    StringBuilder joined = new StringBuilder();
    for (int i = 0; i < parts.size(); i++) {
      if (i > 0) {
        joined.append(SEPARATOR);
      }
      String part = parts.get(i);
      for (int at = 0; at < part.length(); at++) {
        char c = part.charAt(at);
        if (c == SEPARATOR || c == ESCAPE) {
          joined.append(ESCAPE);
        }
        joined.append(c);
      }
    }
    return joined.toString();
  }

  /** With {@link #separate}, does what {@link #join} does, in UTF-8, for one of this many parts. */
  public static void append(byte[] part, int from, int to, int parts, ByteWriter joined) {
    int plainEnd = Bytes.plainTextEnd(part, from, to);
    joined.put(part, from, plainEnd);
    for (int at = plainEnd; at < to; at++) {
      if (parts > 1 && (part[at] == SEPARATOR || part[at] == ESCAPE)) {
        joined.put(ESCAPE);
      }
      joined.put(part[at]);
    }
  }

  public static void separate(ByteWriter joined) {
    joined.put(SEPARATOR);
  }

  /** Where the part that begins at {@code from} ends, in the UTF-8 of several. */
  public static int partEnd(byte[] joined, int from, int to) {
    int at = Bytes.plainTextEnd(joined, from, to);
    while (at < to && joined[at] != SEPARATOR) {
      at += joined[at] == ESCAPE ? 2 : 1;
    }
    return at;
  }

  public static List<String> split(String joined, int count) {
    if (count <= 1) {
      return count == 0 ? List.of() : List.of(joined);
    }
    List<String> parts = new ArrayList<>();
    StringBuilder part = new StringBuilder();
    for (int at = 0; at < joined.length(); at++) {
      char c = joined.charAt(at);
      if (c == SEPARATOR) {
        parts.add(part.toString());
        part.setLength(0);
      } else {
        part.append(c == ESCAPE ? joined.charAt(++at) : c);
      }
    }
    parts.add(part.toString());
    return parts;
  }
}
