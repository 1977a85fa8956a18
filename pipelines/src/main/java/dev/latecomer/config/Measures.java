package dev.latecomer.config;

import dev.latecomer.measure.Aggregator;
import dev.latecomer.measure.Measure;
import dev.latecomer.plugin.Plugins;
import dev.latecomer.problem.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads the option {@code aggregate}. */
public final class Measures {
  private Measures() {}

  /** Throws {@link IllegalArgumentException} with the cause and the fix. */
  public static List<Measure> parse(String text) {
    List<String> fields = new ArrayList<>();
    Map<String, Measure> byColumn = new LinkedHashMap<>();
    for (String item : text.split(",", -1)) {
      String[] parts = item.strip().split(":", 2);
      if (parts.length == 1 && parts[0].equalsIgnoreCase("count")) {
        continue;
      }
      Aggregator aggregator =
          Aggregator.named(parts[0])
              .filter(named -> parts.length == 2 && !parts[1].isBlank())
              .orElseThrow(
                  () ->
                      new IllegalArgumentException(
                          Words.quote(item)
                              + " is not an aggregate; use count, or one of "
                              + Plugins.of(Aggregator.class).stream()
                                  .map(known -> known.name() + ":FIELD")
                                  .collect(Collectors.joining(", "))));
      String field = parts[1].strip();
      if (!fields.contains(field)) {
        fields.add(field);
      }
      Measure measure = new Measure(aggregator, field, fields.indexOf(field));
      byColumn.putIfAbsent(measure.column(), measure);
    }
    return List.copyOf(byColumn.values());
  }
}
