package dev.latecomer.measure;

import dev.latecomer.plugin.Plugin;
import dev.latecomer.plugin.Plugins;
import java.io.Serializable;
import java.util.Optional;

/**
 * One kind of aggregate, such as a sum. Its answer must not depend on the order of its input, nor
 * on how that is split.
 */
public interface Aggregator extends Plugin, Serializable {
  /** As in {@code --aggregate=NAME:FIELD}, in lower case. Rows have it as {@code NAME_FIELD}. */
  String name();

  /** This many empty accumulators. */
  Accumulators create(int slots);

  static Optional<Aggregator> named(String name) {
    return Plugins.of(Aggregator.class).stream()
        .filter(one -> one.name().equalsIgnoreCase(name))
        .findFirst();
  }
}
