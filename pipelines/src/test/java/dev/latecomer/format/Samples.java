package dev.latecomer.format;

import dev.latecomer.config.JobSpec;
import dev.latecomer.config.Settings;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.event.Event;
import dev.latecomer.event.Unreadable;
import dev.latecomer.row.Cursor;
import dev.latecomer.source.FileReadings;
import dev.latecomer.source.Survey;
import dev.latecomer.store.SourcePlan;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Reads a file as a job would. */
final class Samples {
  private Samples() {}

  static SourceSpec source(Path input, String... options) {
    Map<String, String> values =
        new HashMap<>(
            Map.of(
                "input",
                input.toString(),
                "timeField",
                "time",
                "keyField",
                "shop",
                "aggregate",
                "sum:amount",
                "window",
                "1m",
                "watermarkDelay",
                "0",
                "allowedLateness",
                "0"));
    Stream.of(options).forEach(option -> values.put(option.split("=")[0], option.split("=", 2)[1]));
    return JobSpec.parse(new Settings(values, Map.of())).sources().get(0);
  }

  /** What the first look at the input warns of. */
  static List<String> warnings(Path input, String... options) {
    List<String> said = new ArrayList<>();
    Survey.of(source(input, options), said::add);
    return said;
  }

  /** Each record as "time key amount", or as "!line cause". */
  static List<String> read(Path input, String... options) {
    SourceSpec source = source(input, options);
    SourcePlan plan = Survey.of(source, said -> {}).plan();
    try (FileReadings readings =
        new FileReadings(plan.files(), source, plan.formats(), Cursor.START)) {
      return Stream.generate(readings::next)
          .takeWhile(Objects::nonNull)
          .map(
              reading ->
                  reading instanceof Event event
                      ? Instant.ofEpochMilli(event.timeMillis())
                          + " "
                          + event.key()
                          + " "
                          + (event.values()[0] == null ? "-" : event.values()[0].toPlainString())
                      : "!" + reading.original().position() + " " + ((Unreadable) reading).cause())
          .toList();
    }
  }
}
