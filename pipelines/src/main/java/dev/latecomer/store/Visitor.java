package dev.latecomer.store;

import java.io.IOException;

/** Takes stored things one at a time. */
@FunctionalInterface
public interface Visitor<T> {
  void visit(T item) throws IOException;
}
