package dev.latecomer.cli;

import com.fasterxml.jackson.core.JsonPointer;
import dev.latecomer.config.Columns;
import dev.latecomer.config.JobSpec;
import dev.latecomer.measure.Measure;
import java.util.List;
import java.util.stream.Stream;

/** The columns that rows of JSON are printed in. */
record Layout(List<Column> columns) {
  /** A heading, and where in a row its value is. */
  record Column(String heading, JsonPointer place) {}

  static Layout of(String... names) {
    return new Layout(List.of()).with(names);
  }

  /** The columns that say which row of the results it is. */
  static Layout ofCell(JobSpec job, Columns columns) {
    return of().withIf(job.perSource(), "source")
        .withKeys(columns)
        .with("windowStart", "windowEnd");
  }

  static Layout briefResults(JobSpec job, Columns columns) {
    List<String> values = valueNames(columns);
    // The count comes before the late count, and the other values after it.
    return ofCell(job, columns).with("count", "lateCount").with(values).with("timing", "final");
  }

  static Layout fullResults(JobSpec job, Columns columns) {
    return briefResults(job, columns)
        .with("finalAt", "revision", "pendingCount")
        .under("onTime", valueNames(columns))
        .under("previous", valueNames(columns))
        .with("reconciledAt");
  }

  /** Of audit records and of late ones. */
  static Layout briefRecords(Columns columns) {
    return of("reason", "lane", "position")
        .withKeys(columns)
        .with("eventTime", "windowStart")
        .inside("resolution", List.of("outcome"))
        .with("detail");
  }

  static Layout fullRecords(Columns columns) {
    return of("id", "reason", "source", "lane", "position")
        .withKeys(columns)
        .with("eventTime", "windowStart", "windowEnd", "watermark", "missedByMs")
        .with("detail", "record", "recordBase64", "recordCut")
        .under("resolution", List.of("outcome", "at", "note"))
        .withIf(columns.keepsIds(), "conflict");
  }

  /** The names of a row's values. */
  static List<String> valueNames(Columns columns) {
    return Stream.concat(Stream.of("count"), columns.aggregates().stream().map(Measure::column))
        .toList();
  }

  /** Those of them that add up. */
  static List<String> addedNames(Columns columns) {
    return Stream.concat(Stream.of("count"), columns.sums().stream().map(Measure::column)).toList();
  }

  Layout with(String... names) {
    return with(List.of(names));
  }

  Layout with(List<String> names) {
    return with(JsonPointer.empty(), "", names);
  }

  /** A column that it has already stays where it is. */
  Layout with(Layout more) {
    return new Layout(Stream.concat(columns.stream(), more.columns.stream()).distinct().toList());
  }

  private Layout with(JsonPointer object, String prefix, List<String> names) {
    Stream<Column> more =
        names.stream().map(name -> new Column(prefix + name, object.appendProperty(name)));
    return with(new Layout(more.toList()));
  }

  Layout withIf(boolean isWanted, String... names) {
    return isWanted ? with(names) : this;
  }

  /** Members of an object, under their own names. */
  Layout inside(String object, List<String> names) {
    return with(JsonPointer.compile("/" + object), "", names);
  }

  /** The same, with the object's name before each. */
  Layout under(String object, List<String> names) {
    return with(JsonPointer.compile("/" + object), object + ".", names);
  }

  private Layout withKeys(Columns columns) {
    return inside("key", columns.keyFields());
  }
}
