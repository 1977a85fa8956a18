package dev.latecomer.format.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.columnar.Bytes;

/** A reusable view of bytes as text, so that a time or a number is read without making a string. */
public final class Utf8View implements CharSequence {
  private byte[] bytes = new byte[0];
  private int from;
  private int to;

  public void set(byte[] buffer, int start, int end) {
    bytes = buffer;
    from = start;
    to = end;
  }

  /** Only then do the characters of this view mean anything. */
  public boolean isAscii() {
    return Bytes.isAscii(bytes, from, to);
  }

  public boolean contains(char ascii) {
    for (int i = from; i < to; i++) {
      if (bytes[i] == ascii) {
        return true;
      }
    }
    return false;
  }

  public byte[] bytes() {
    return bytes;
  }

  public int from() {
    return from;
  }

  public int to() {
    return to;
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
