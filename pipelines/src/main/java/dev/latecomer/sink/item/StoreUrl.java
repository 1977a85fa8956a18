package dev.latecomer.sink.item;

import dev.latecomer.config.Durations;
import dev.latecomer.problem.Words;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A store's URL.
 *
 * @param place the part before any ?
 * @param parameters as they were written, with secrets still as references
 */
public record StoreUrl(String place, Map<String, String> parameters) implements Serializable {
  private static final String EXPIRY = "expireAfter";

  public static StoreUrl parse(String url) {
    String[] halves = url.split("\\?", 2);
    Map<String, String> parameters = new TreeMap<>();
    for (String parameter : halves.length == 2 ? halves[1].split("&", -1) : new String[0]) {
      String[] parts = parameter.split("=", 2);
      parameters.put(parts[0], parts.length == 2 ? parts[1] : "");
    }
    return new StoreUrl(halves[0], parameters);
  }

  /** What is wrong with its parameters, of which it may have these and an expiry. */
  public List<String> mistakes(String... others) {
    List<String> known = Stream.concat(Stream.of(others), Stream.of(EXPIRY)).toList();
    if (!known.containsAll(parameters.keySet())) {
      return List.of(
          "takes no other parameter than " + Words.alternatives(known) + " for this store");
    }
    try {
      Duration expiry = expiry();
      if (expiry == null || (expiry.toMillis() > 0 && expiry.toDays() < 1_000_000)) {
        return List.of();
      }
    } catch (IllegalArgumentException e) {
      // The message is the same as for one that is out of range.
    }
    return List.of("takes an expiry such as ?expireAfter=30d");
  }

  public @Nullable Duration expiry() {
    return parameters.containsKey(EXPIRY) ? Durations.parse(parameters.get(EXPIRY)) : null;
  }

  @Override
  public String toString() {
    return place;
  }
}
