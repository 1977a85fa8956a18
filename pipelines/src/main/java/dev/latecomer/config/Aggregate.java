package dev.latecomer.config;

import dev.latecomer.problem.Words;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * One computed column of the results. Every row has a count, so that is not one of them.
 *
 * @param valueIndex the field's place among the distinct aggregated fields
 */
public record Aggregate(Kind kind, String field, int valueIndex) implements Serializable {
  /** What is computed. */
  public enum Kind {
    SUM,
    MIN,
    MAX,
    AVG
  }

  public String column() {
    return kind.name().toLowerCase(Locale.ROOT) + "_" + field;
  }

  public static List<Aggregate> parseAll(String text) {
    List<String> fields = new ArrayList<>();
    Set<Aggregate> aggregates = new LinkedHashSet<>();
    for (String item : text.split(",", -1)) {
      String[] parts = item.strip().split(":", 2);
      if (parts.length == 1 && parts[0].equalsIgnoreCase("count")) {
        continue;
      }
      if (parts.length == 1 || parts[1].isBlank() || !parts[0].matches("(?i)sum|min|max|avg")) {
        throw new IllegalArgumentException(
            Words.quote(item)
                + " is not an aggregate; use count, sum:FIELD, min:FIELD, max:FIELD or avg:FIELD");
      }
      String field = parts[1].strip();
      if (!fields.contains(field)) {
        fields.add(field);
      }
      aggregates.add(
          new Aggregate(
              Kind.valueOf(parts[0].toUpperCase(Locale.ROOT)), field, fields.indexOf(field)));
    }
    return List.copyOf(aggregates);
  }

  /** The distinct fields that the aggregates read, in the order of their value indexes. */
  public static List<String> fieldsOf(List<Aggregate> aggregates) {
    return aggregates.stream().map(Aggregate::field).distinct().toList();
  }
}
