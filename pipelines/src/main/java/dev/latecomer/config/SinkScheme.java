package dev.latecomer.config;

import dev.latecomer.plugin.Plugins;
import dev.latecomer.problem.Words;
import java.util.Comparator;
import java.util.List;

/** What reading --resultsTo and --auditTo needs to know of a sink. */
public interface SinkScheme extends Scheme {
  /**
   * What is wrong with a URL, each worded to follow the option's name. None may quote the URL, in
   * case it has a password in it.
   */
  default List<String> mistakes(String url) {
    return List.of();
  }

  /** The URL, with any path on this machine made absolute. */
  default String absolute(String url) {
    return url;
  }

  @Override
  default void checkSyntax(Endpoint endpoint) {}

  /** The mistake of a URL that is in no sink's form. */
  static String usage() {
    return "takes "
        + Words.alternatives(
            Plugins.of(SinkScheme.class).stream()
                .sorted(Comparator.comparing(sink -> sink.getClass().getSimpleName()))
                .map(Scheme::example)
                .toList());
  }
}
