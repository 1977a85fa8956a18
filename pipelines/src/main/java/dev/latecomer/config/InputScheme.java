package dev.latecomer.config;

/** The scheme of a connector. An input that is none's URL is a path. */
public interface InputScheme extends Scheme {
  /** Whether the input is a log, such as a topic, and not files. */
  static boolean isLog(String input) {
    return Scheme.find(InputScheme.class, input).isPresent();
  }
}
