package dev.latecomer.problem;

import org.apache.flink.runtime.throwable.ThrowableAnnotation;
import org.apache.flink.runtime.throwable.ThrowableType;

/**
 * Bad options, or an input that cannot be used at all. The message names the place, cause and fix.
 */
// Flink would otherwise restart a stream again and again over the same mistake.
@ThrowableAnnotation(ThrowableType.NonRecoverableError)
public final class UserError extends RuntimeException {
  private static final long serialVersionUID = 1;

  public UserError(String message) {
    super(message);
  }

  public UserError(String message, Throwable cause) {
    super(message, cause);
  }
}
