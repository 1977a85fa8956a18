package dev.latecomer.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.latecomer.columnar.Keys;
import dev.latecomer.config.Columns;
import dev.latecomer.config.JobSpec;
import dev.latecomer.measure.Measure;
import dev.latecomer.measure.Totals;
import dev.latecomer.row.Cell;
import dev.latecomer.row.Difference;
import dev.latecomer.row.Json;
import dev.latecomer.row.Span;
import dev.latecomer.store.JobFolder;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes the parts of a row's story that the commands share. */
record StoryJson(JobSpec job, Columns columns, @Nullable ZoneId zone) {
  StoryJson(JobFolder folder, boolean isLocalTime) {
    this(folder.job(), folder.job().columns(), isLocalTime ? folder.zone() : null);
  }

  /** For the rows of a roll-up. */
  StoryJson of(Columns other) {
    return new StoryJson(job, other, zone);
  }

  ObjectNode row(Cell cell) {
    return row(cell.source(), cell.key(), cell.window());
  }

  ObjectNode row(String scope, String rowKey, Span window) {
    ObjectNode json = Json.MAPPER.createObjectNode();
    if (job.perSource()) {
      json.put("source", scope);
    }
    List<String> fields = columns.keyFields();
    List<String> parts = Keys.split(rowKey, fields.size());
    ObjectNode key = json.putObject("key");
    IntStream.range(0, fields.size()).forEach(i -> key.put(fields.get(i), parts.get(i)));
    return json.put("windowStart", time(window.start())).put("windowEnd", time(window.end()));
  }

  void putValues(Totals totals, ObjectNode into) {
    into.put("count", totals.count());
    List<Measure> measures = job.columns().aggregates();
    IntStream.range(0, measures.size())
        .forEach(i -> into.putPOJO(measures.get(i).column(), totals.printed(i)));
  }

  void putDifference(Difference difference, ObjectNode into) {
    into.put("count", difference.count());
    List<Measure> sums = columns.sums();
    IntStream.range(0, sums.size())
        .forEach(i -> into.put(sums.get(i).column(), difference.sums().get(i)));
  }

  static void putLookup(@Nullable String tableRows, ObjectNode into) {
    if (tableRows != null) {
      into.put("lookup", tableRows);
    }
  }

  String time(long millis) {
    Instant time = Instant.ofEpochMilli(millis);
    return zone == null
        ? time.toString()
        : DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time.atZone(zone));
  }
}
