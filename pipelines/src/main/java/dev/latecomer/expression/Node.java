package dev.latecomer.expression;

/** An expression that is ready to run. It has one column for its values, which each call reuses. */
@FunctionalInterface
public interface Node<C> {
  /** A column that has values in these rows of the batch. The caller must not change it. */
  C evaluate(int[] rows);
}
