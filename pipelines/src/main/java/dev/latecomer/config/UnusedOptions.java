package dev.latecomer.config;

import dev.latecomer.connector.kafka.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the options that a job was given and that can have no effect on it. */
public final class UnusedOptions {
  private record Rule(JobOption option, Predicate<SourceSpec> isUsedBy, String need) {}

  private static final Predicate<SourceSpec> WATCHED =
      source -> source.stream() != null && source.log().isEmpty();
  private static final List<Rule> SOURCE_RULES =
      List.of(
          new Rule(JobOption.IDLE_TIMEOUT, source -> source.stream() != null, "a topic or --watch"),
          new Rule(JobOption.REPEATED_FILES, WATCHED, "--watch"),
          new Rule(JobOption.CHANGED_FILES, WATCHED, "--watch"),
          new Rule(JobOption.FILES_AS, source -> source.log().isEmpty(), "an input of files"),
          new Rule(
              JobOption.ARRIVAL_FORMAT,
              source -> source.fields().arrival() != null,
              "--arrivalField"),
          new Rule(
              JobOption.DECIMAL_MARK,
              source -> !source.fields().values().isEmpty(),
              "an aggregate of a field"));

  private UnusedOptions() {}

  /** A warning for each. A script that gives one goes on working, so it is not refused. */
  public static List<String> of(Settings settings, JobSpec job) {
    List<String> unused = new ArrayList<>();
    for (Rule rule : SOURCE_RULES) {
      if (settings.get(rule.option()).isPresent()
          && job.sources().stream().noneMatch(rule.isUsedBy())) {
        unused.add(without(rule.option().flag(), rule.need()));
      }
      settings
          .sources()
          .forEach(
              (name, own) -> {
                if (own.containsKey(rule.option().key())
                    && !rule.isUsedBy().test(job.source(name))) {
                  unused.add(without(rule.option().key() + " of source " + name, rule.need()));
                }
              });
    }
    if (job.shards() != null && job.policy().isSessions()) {
      unused.add("--shards has no effect on sessions");
    }
    if (settings.get(JobOption.METRICS_HOST).isPresent()
        && settings.get(JobOption.METRICS_PORT).isEmpty()) {
      unused.add(without("--metricsHost", "--metricsPort"));
    }
    boolean hasTopic =
        job.sources().stream().anyMatch(source -> source.log().isPresent())
            || Stream.concat(job.resultsTo().stream(), job.auditTo().stream())
                .anyMatch(Destination.Kafka.class::isInstance);
    if (!hasTopic) {
      settings
          .under(Topic.PROPERTY_PREFIX)
          .keySet()
          .forEach(name -> unused.add(without("--" + Topic.PROPERTY_PREFIX + name, "a topic")));
    }
    return unused;
  }

  private static String without(String option, String need) {
    return option + " has no effect without " + need;
  }
}
