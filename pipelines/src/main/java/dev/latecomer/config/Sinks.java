package dev.latecomer.config;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where a job sends its results, its audit records, the records that it counts late, its
 * adjustments and its roll-ups.
 */
public record Sinks(
    List<Endpoint> results,
    List<Endpoint> audit,
    List<Endpoint> late,
    List<Endpoint> adjustments,
    List<NamedRollUp> rollUps)
    implements Serializable {
  static Sinks read(OptionReader options, List<NamedRollUp> rollUps) {
    return new Sinks(
        Destinations.read(options, JobOption.RESULTS_TO),
        Destinations.read(options, JobOption.AUDIT_TO),
        Destinations.read(options, JobOption.LATE_TO),
        Destinations.read(options, JobOption.ADJUSTMENTS_TO),
        rollUps);
  }

  public List<Endpoint> all() {
    return Stream.concat(
            Stream.of(results, audit, late, adjustments), rollUps.stream().map(NamedRollUp::sinks))
        .flatMap(List::stream)
        .toList();
  }
}
