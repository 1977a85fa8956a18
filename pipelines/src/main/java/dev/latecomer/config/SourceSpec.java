package dev.latecomer.config;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A named input with its own fields and watermark. */
public record SourceSpec(
    String name,
    String input,
    FormatSpec format,
    FieldSpec fields,
    boolean lanePerFile,
    Duration watermarkDelay,
    Duration maxFutureSkew)
    implements Serializable {

  static SourceSpec read(String name, OptionReader options, List<Aggregate> aggregates) {
    options.require(JobOption.INPUT, "a file, glob or folder");
    options.require(JobOption.TIME_FIELD, "the field that holds each event's time");
    options.require(
        JobOption.WATERMARK_DELAY, "how long to wait for out-of-order events, such as 30s");
    FieldSpec fields =
        new FieldSpec(
            options.text(JobOption.TIME_FIELD).orElse(""),
            options.text(JobOption.ARRIVAL_FIELD).orElse(null),
            options.names(JobOption.KEY_FIELD),
            options.names(JobOption.ID_FIELD),
            Aggregate.fieldsOf(aggregates));
    return new SourceSpec(
        name,
        options.text(JobOption.INPUT).orElse(""),
        FormatSpec.read(options),
        fields,
        options
            .choice(JobOption.FILES_AS, "sequence", "partitions")
            .equals(Optional.of("partitions")),
        options.duration(JobOption.WATERMARK_DELAY).orElse(Duration.ZERO),
        options.duration(JobOption.MAX_FUTURE_SKEW).orElse(Duration.ofMinutes(5)));
  }
}
