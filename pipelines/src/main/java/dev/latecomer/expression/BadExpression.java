package dev.latecomer.expression;

/** A mistake in an expression, with its place, its cause and the fix. */
public final class BadExpression extends RuntimeException {
  private static final long serialVersionUID = 1;

  BadExpression(String place, String cause) {
    super(place + ": " + cause);
  }
}
