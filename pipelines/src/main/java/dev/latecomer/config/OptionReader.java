package dev.latecomer.config;

import dev.latecomer.expression.ComputedFields;
import dev.latecomer.problem.Problems;
import dev.latecomer.problem.Words;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Turns options into typed values, and notes every mistake instead of stopping at the first. */
public final class OptionReader {
  private final Settings settings;
  private final Problems problems;
  private final String place;

  public OptionReader(Settings settings, Problems problems, String place) {
    this.settings = settings;
    this.problems = problems;
    this.place = place;
  }

  public boolean has(JobOption option) {
    return settings.get(option).isPresent();
  }

  public Optional<String> text(JobOption option) {
    return settings.get(option);
  }

  /** The parser refuses a value by throwing {@link IllegalArgumentException} with the cause. */
  public <T> Optional<T> parsed(JobOption option, Function<String, T> parser) {
    Optional<String> text = settings.get(option);
    try {
      return text.map(parser);
    } catch (IllegalArgumentException e) {
      problem(option.flag() + "=" + Words.harmless(text.orElseThrow()) + ": " + e.getMessage());
      return Optional.empty();
    }
  }

  public Optional<Duration> duration(JobOption option) {
    return parsed(option, Durations::parse);
  }

  public Optional<Duration> positiveDuration(JobOption option) {
    return parsed(option, OptionReader::positive);
  }

  public Optional<String> choice(JobOption option, String... choices) {
    return parsed(
        option,
        text ->
            Stream.of(choices)
                .filter(text::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(
                    () ->
                        new IllegalArgumentException("use one of " + String.join(", ", choices))));
  }

  public boolean isOn(JobOption option) {
    return choice(option, "true", "false").map(Boolean::parseBoolean).orElse(false);
  }

  public List<String> names(JobOption option) {
    return parsed(
            option,
            text -> {
              List<String> names = Stream.of(text.split(",", -1)).map(String::strip).toList();
              if (names.contains("") || Set.copyOf(names).size() < names.size()) {
                throw new IllegalArgumentException("list each name once, with commas between");
              }
              return names;
            })
        .orElse(List.of());
  }

  public Optional<Integer> integer(JobOption option, int least, int most) {
    return parsed(
        option,
        text -> {
          if (!text.matches("\\d{1,9}")
              || Integer.parseInt(text) < least
              || Integer.parseInt(text) > most) {
            throw new IllegalArgumentException("use a whole number from " + least + " to " + most);
          }
          return Integer.parseInt(text);
        });
  }

  /** The URL with its scheme's properties, unless the scheme finds a mistake in them. */
  public Optional<Endpoint> endpoint(Scheme scheme, String url) {
    Endpoint endpoint =
        new Endpoint(url, scheme.propertyPrefix().map(settings::under).orElse(Map.of()));
    return problems.attempt(
        () -> {
          scheme.checkSyntax(endpoint);
          return endpoint;
        });
  }

  /** The SQL of each computed field, by its name. */
  Map<String, String> computedFields() {
    Map<String, String> fields = settings.under(ComputedFields.PREFIX);
    fields.values().removeIf(String::isEmpty);
    return fields;
  }

  public void require(JobOption option, String hint) {
    if (!has(option)) {
      problem(option.flag() + " is required: " + hint);
    }
  }

  public void problem(String message) {
    problems.add(place + message);
  }

  static Duration positive(String text) {
    Duration duration = Durations.parse(text);
    if (duration.isZero()) {
      throw new IllegalArgumentException("it must be longer than 0");
    }
    return duration;
  }

  /** A share written as 1% or 0.01. */
  public static double share(String text) {
    if (text.matches("\\d{1,3}(\\.\\d{1,12})?%|0(\\.\\d{1,12})?")) {
      double share =
          text.endsWith("%")
              ? new BigDecimal(text.replace("%", "")).movePointLeft(2).doubleValue()
              : Double.parseDouble(text);
      if (share <= 1) {
        return share;
      }
    }
    throw new IllegalArgumentException("write a share from 0% to 100%, such as 0.5%");
  }
}
