package dev.latecomer.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.problem.Words;
import java.util.Arrays;

/** A reusable view of bytes as text, so that a time or a number is read without making a string. */
final class Utf8View implements CharSequence {
  private static final int REMEMBERED = 4096;
  private static final int LONGEST_REMEMBERED = 64;

  private byte[] bytes = new byte[0];
  private int from;
  private int to;
  private final byte[][] recentBytes = new byte[REMEMBERED][];
  private final String[] recentTexts = new String[REMEMBERED];

  void set(byte[] buffer, int start, int end) {
    bytes = buffer;
    from = start;
    to = end;
  }

  /** Only then do the characters of this view mean anything. */
  boolean isAscii() {
    int all = 0;
    for (int i = from; i < to; i++) {
      all |= bytes[i];
    }
    return all >= 0;
  }

  boolean contains(char ascii) {
    for (int i = from; i < to; i++) {
      if (bytes[i] == ascii) {
        return true;
      }
    }
    return false;
  }

  /**
   * The text of a key. Keys repeat, and a string that is used again is cheaper to hash and compare.
   */
  String shared() {
    if (to - from > LONGEST_REMEMBERED) {
      return toString();
    }
    int hash = 0;
    for (int i = from; i < to; i++) {
      hash = hash * 31 + bytes[i];
    }
    int slot = (hash ^ (hash >>> 12)) & (REMEMBERED - 1);
    byte[] known = recentBytes[slot];
    if (known == null || !Arrays.equals(known, 0, known.length, bytes, from, to)) {
      recentBytes[slot] = Arrays.copyOfRange(bytes, from, to);
      recentTexts[slot] = toString();
    }
    return recentTexts[slot];
  }

  String decoded() throws BadValue {
    String text = toString();
    if (text.indexOf(0xFFFD) >= 0 && !Encodings.isUtf8(bytes, from, to)) {
      throw new BadValue(
          Words.quote(text) + " is not valid UTF-8; set --encoding, for example to windows-1252");
    }
    return text;
  }

  @Override
  public int length() {
    return to - from;
  }

  @Override
  public char charAt(int index) {
    return (char) bytes[from + index];
  }

  @Override
  public CharSequence subSequence(int start, int end) {
    return toString().substring(start, end);
  }

  @Override
  public String toString() {
    return new String(bytes, from, to - from, UTF_8);
  }
}
