package dev.latecomer.format;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A reusable view of bytes as text, so that a time or a number is read without making a string. */
final class Utf8View implements CharSequence {
  private static final int SLOT_BITS = 12;
  private static final int REMEMBERED = 1 << SLOT_BITS;
  private static final int LONGEST_REMEMBERED = 64;

  private byte[] bytes = new byte[0];
  private int from;
  private int to;
  private final long[] recentHashes = new long[REMEMBERED];
  private final boolean[] isShort = new boolean[REMEMBERED];
  private final String[] recentTexts = new String[REMEMBERED];

  void set(byte[] buffer, int start, int end) {
    bytes = buffer;
    from = start;
    to = end;
  }

  /** Only then do the characters of this view mean anything. */
  boolean isAscii() {
    return Bytes.isAscii(bytes, from, to);
  }

  /** The value of up to sixteen digits, or a negative number if the text is anything else. */
  long digits() {
    return Bytes.digits(bytes, from, to);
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
    long hash = Bytes.hash(bytes, from, to);
    int slot = (int) (hash >>> (Long.SIZE - SLOT_BITS));
    if (isIn(slot, hash)) {
      return recentTexts[slot];
    }
    if (isIn(slot ^ 1, hash)) {
      return recentTexts[slot ^ 1];
    }
    slot ^= recentTexts[slot] == null ? 0 : 1;
    recentHashes[slot] = hash;
    isShort[slot] = length() < Long.BYTES;
    recentTexts[slot] = toString();
    return recentTexts[slot];
  }

  private boolean isIn(int slot, long hash) {
    String text = recentTexts[slot];
    return recentHashes[slot] == hash
        && text != null
        && (length() < Long.BYTES ? isShort[slot] : text.contentEquals(this));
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
