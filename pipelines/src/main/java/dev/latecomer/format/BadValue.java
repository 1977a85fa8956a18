package dev.latecomer.format;

/** A record or value that cannot be read. It has no stack trace, as a file may hold millions. */
public final class BadValue extends Exception {
  private static final long serialVersionUID = 1;

  BadValue(String cause) {
    super(cause, null, false, false);
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
