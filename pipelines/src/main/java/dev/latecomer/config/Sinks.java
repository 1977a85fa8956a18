package dev.latecomer.config;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/** Where a job sends its results, its audit records and the records that it counts late. */
public record Sinks(List<Endpoint> results, List<Endpoint> audit, List<Endpoint> late)
    implements Serializable {
  static Sinks read(OptionReader options) {
    return new Sinks(
        Destinations.read(options, JobOption.RESULTS_TO),
        Destinations.read(options, JobOption.AUDIT_TO),
        Destinations.read(options, JobOption.LATE_TO));
  }

  public List<Endpoint> all() {
    return Stream.of(results, audit, late).flatMap(List::stream).toList();
  }
}
