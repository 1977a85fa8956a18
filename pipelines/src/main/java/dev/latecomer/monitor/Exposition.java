package dev.latecomer.monitor;

import java.util.StringJoiner;

/** Writes Prometheus's text format. */
final class Exposition {
  private final StringBuilder text = new StringBuilder();
  private String family = "";

  /** Starts a metric, which is a counter if its name ends in _total. */
  Exposition metric(String name, String help) {
    family = "latecomer_" + name;
    text.append("# HELP ")
        .append(family)
        .append(' ')
        .append(help)
        .append("\n# TYPE ")
        .append(family)
        .append(name.endsWith("_total") ? " counter\n" : " gauge\n");
    return this;
  }

  /** Labels are names and values in turn. */
  void sample(Number value, String... labels) {
    StringJoiner pairs = new StringJoiner(",", "{", "}").setEmptyValue("");
    for (int i = 0; i < labels.length; i += 2) {
      pairs.add(
          labels[i]
              + "=\""
              + labels[i + 1].replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n")
              + "\"");
    }
    text.append(family).append(pairs).append(' ').append(value).append('\n');
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
