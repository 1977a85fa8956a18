package dev.latecomer.source;

import dev.latecomer.config.SourceSpec;
import dev.latecomer.event.Event;
import dev.latecomer.event.Original;
import dev.latecomer.event.Reading;
import dev.latecomer.event.Unreadable;
import dev.latecomer.format.FormatDetector;
import dev.latecomer.format.InputFile;
import dev.latecomer.format.NumberStyle;
import dev.latecomer.format.RecordFile;
import dev.latecomer.format.ValueFormats;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Cursor;
import dev.latecomer.store.SourcePlan;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * What a first look at a source found. Whatever makes it unusable is a {@link UserError} here,
 * before a job's folder is touched.
 *
 * @param detected how it is written, in words
 * @param distinctKeys a rough estimate
 */
public record Survey(SourcePlan plan, String detected, long distinctKeys) {
  private static final double HOPELESS_SHARE = 0.95;

  public static Survey of(SourceSpec source) {
    List<InputFile> files = InputFiles.match(source.input());
    if (files.isEmpty()) {
      throw new UserError(
          "--input="
              + source.input()
              + " matches no file; check the path, and quote a glob so that the shell leaves it"
              + " alone");
    }
    FormatDetector detector = new FormatDetector(source);
    Set<String> layouts = new LinkedHashSet<>();
    for (InputFile file : files) {
      try (RecordFile records = RecordFile.open(file, source)) {
        layouts.add(records.layout().describe());
        for (Original record = records.next();
            record != null && detector.wantsMore();
            record = records.next()) {
          detector.observe(records.layout(), records.fields(), record);
        }
      }
    }
    ValueFormats formats =
        detector.result(files.size() == 1 ? files.get(0).name() : source.input());
    List<Reading> sample = new ArrayList<>();
    try (FileReadings readings = new FileReadings(files, source, formats, Cursor.START)) {
      long bytes = 0;
      for (Reading reading = readings.next();
          reading != null && sample.size() < FormatDetector.SAMPLE && bytes < 4 * Feed.MOST_BYTES;
          reading = readings.next()) {
        sample.add(reading);
        bytes += reading.original().length();
      }
    }
    refuseIfHopeless(sample);
    String what =
        (files.size() == 1 ? files.get(0).name() : Words.count(files.size(), "file"))
            + ": "
            + String.join(" and ", layouts);
    return new Survey(
        new SourcePlan(source.name(), formats, files),
        what + describe(source, formats),
        estimateKeys(sample));
  }

  static String describe(SourceSpec source, ValueFormats formats) {
    StringBuilder text =
        new StringBuilder("; " + source.fields().time() + " is " + formats.time().name());
    if (formats.arrival() != null) {
      text.append("; ")
          .append(source.fields().arrival())
          .append(" is ")
          .append(formats.arrival().name());
    }
    for (int i = 0; i < formats.numbers().size(); i++) {
      if (formats.numbers().get(i) == NumberStyle.COMMA) {
        text.append("; ").append(source.fields().values().get(i)).append(" has decimal commas");
      }
    }
    return text.toString();
  }

  static void refuseIfHopeless(List<Reading> sample) {
    List<Unreadable> bad =
        sample.stream().filter(Unreadable.class::isInstance).map(Unreadable.class::cast).toList();
    if (bad.size() > sample.size() * HOPELESS_SHARE) {
      Unreadable typical = bad.get(bad.size() / 2);
      throw new UserError(
          Words.number(bad.size())
              + " of the first "
              + Words.count(sample.size(), "record")
              + " cannot be read. For one, "
              + typical.original().place()
              + ": "
              + typical.cause());
    }
  }

  /** Among n draws from k equally likely keys, about n * n / 2k are repeats. */
  static long estimateKeys(List<Reading> sample) {
    List<String> keys =
        sample.stream()
            .filter(Event.class::isInstance)
            .map(reading -> ((Event) reading).key())
            .toList();
    long distinct = Set.copyOf(keys).size();
    return keys.size() < FormatDetector.SAMPLE / 2
        ? distinct
        : Math.max(distinct, (long) keys.size() * keys.size() / (2 * (keys.size() - distinct + 1)));
  }
}
