package dev.latecomer.expression;

import java.util.Comparator;
import java.util.List;

/** What an expression gives. */
public enum Type {
  /** A bare NULL, which takes the type of what it meets. */
  NULL,
  /** A value of the input, which is text until it meets a number or a condition. */
  INPUT,
  TEXT,
  NUMBER,
  BOOLEAN;

  /** The type that some values take when they meet. Later types win. */
  static Type commonTo(List<Term> terms) {
    return terms.stream().map(Term::type).max(Comparator.naturalOrder()).orElse(NULL);
  }

  boolean isText() {
    return this != NUMBER && this != BOOLEAN;
  }
}
