package dev.latecomer.config;

import dev.latecomer.columnar.Keys;
import dev.latecomer.measure.Measure;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What a job's rows hold: the key's fields, the aggregates, and whether counted ids are kept. */
public record Columns(List<String> keyFields, List<Measure> aggregates, boolean keepsIds)
    implements Serializable {
  /** The aggregates that are sums. */
  public List<Measure> sums() {
    return aggregates.stream().filter(Measure::isSum).toList();
  }

  /** A key in words, such as shop=oslo. */
  public String nameOf(String key) {
    List<String> parts = Keys.split(key, keyFields.size());
    return parts.isEmpty()
        ? "all events"
        : IntStream.range(0, parts.size())
            .mapToObj(i -> keyFields.get(i) + "=" + parts.get(i))
            .collect(Collectors.joining(" "));
  }

  /** Throws {@link UserError} about an option unless it names a key field. */
  public int indexOfKey(String flag, String name) {
    if (!keyFields.contains(name)) {
      String known =
          keyFields.isEmpty() ? ", which has none" : "; use " + Words.alternatives(keyFields);
      String fix =
          Words.nearest(name, keyFields).map(near -> "; did you mean " + near + "?").orElse(known);
      throw new UserError(
          flag + ": " + Words.quote(name) + " is not a key field of this job" + fix);
    }
    return keyFields.indexOf(name);
  }
}
