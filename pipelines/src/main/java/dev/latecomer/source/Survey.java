package dev.latecomer.source;

import dev.latecomer.config.SourceSpec;
import dev.latecomer.config.StreamSpec;
import dev.latecomer.event.Event;
import dev.latecomer.event.Original;
import dev.latecomer.event.Reading;
import dev.latecomer.event.Unreadable;
import dev.latecomer.format.Fingerprint;
import dev.latecomer.format.FormatDetector;
import dev.latecomer.format.InputFile;
import dev.latecomer.format.Layout;
import dev.latecomer.format.NumberStyle;
import dev.latecomer.format.RecordFile;
import dev.latecomer.format.ValueFormats;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Cursor;
import dev.latecomer.store.SourcePlan;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * What a first look at a source found. Whatever makes it unusable is a {@link UserError} here,
 * before a job's folder is touched.
 *
 * @param detected how it is written, in words
 * @param distinctKeys a rough estimate
 */
public record Survey(SourcePlan plan, String detected, long distinctKeys) {
  private static final double HOPELESS_SHARE = 0.95;

  /** Waits, if the source is a stream with no record yet to detect its formats from. */
  public static Survey of(SourceSpec source, Consumer<String> say) {
    try {
      Optional<Survey> survey = look(source, say);
      if (survey.isEmpty()) {
        say.accept(
            "Waiting for a first record in "
                + source.input()
                + ", to see how it is written. Give --timeFormat to start without one.");
      }
      while (survey.isEmpty()) {
        Thread.sleep(1000);
        survey = look(source, say);
      }
      return survey.get();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new UncheckedIOException(new InterruptedIOException("stopped before the first record"));
    }
  }

  /** A stand-in that opens no connection, good only for building a pipeline that will not run. */
  public static Survey offline(SourceSpec source) {
    SourcePlan.TopicPlan topic =
        source
            .topic()
            .map(
                any ->
                    new SourcePlan.TopicPlan(
                        Layout.jsonLines("UTF-8"),
                        List.of(new SourcePlan.Offsets(0, null)),
                        null,
                        0))
            .orElse(null);
    return new Survey(
        new SourcePlan(
            source.name(), new FormatDetector(source).result(source.input()), List.of(), topic),
        source.input() + " is left to the run",
        0);
  }

  private static Optional<Survey> look(SourceSpec source, Consumer<String> say) throws IOException {
    StreamSpec stream = source.stream();
    if (stream != null && stream.topic() != null) {
      Optional<Survey> survey = TopicSurvey.of(source, stream, stream.topic(), say);
      survey
          .flatMap(found -> UnreadInput.behindTheStop(source, found.plan()))
          .ifPresent(left -> warn(left, say));
      return survey;
    }
    InputFiles.Listing listing = InputFiles.list(source.input());
    List<InputFile> files = listing.files();
    Optional<String> skipped = InputFiles.describeSkipped(source.input(), listing);
    if (files.isEmpty() && (stream == null || !InputFiles.canMatchLater(source.input()))) {
      throw new UserError(
          "--input="
              + source.input()
              + " matches no file; "
              + skipped.orElse(
                  "check the path, and quote a glob so that the shell leaves it alone"));
    }
    if (stream == null) {
      skipped.ifPresent(warning -> warn(warning, say));
      return Optional.of(
          ofFiles(
              source,
              files.stream().map(file -> file.fingerprinted(Fingerprint.HEAD_BYTES)).toList(),
              say));
    }
    List<InputFile> usable = files.stream().filter(WatchedFolder::looksFinished).toList();

    return usable.isEmpty() && !source.format().needsNoSample()
        ? Optional.empty()
        : Optional.of(ofFiles(source, usable, say));
  }

  private static void warn(String warning, Consumer<String> say) {
    say.accept("Warning: " + Words.harmless(warning) + ".");
  }

  /** The warning for files that were read as Windows-1252 without being asked to be. */
  static String guessedEncoding(Collection<String> names) {
    return "Windows-1252 was assumed for "
        + Words.some(names)
        + ", where the text is not UTF-8; if names look wrong, set --encoding";
  }

  static boolean isEncodingGuessed(SourceSpec source, Layout layout) {
    return source.format().encoding() == null && layout.encoding().equals("windows-1252");
  }

  private static Survey ofFiles(SourceSpec source, List<InputFile> files, Consumer<String> say) {
    List<String> guessed = new ArrayList<>();
    List<InputFile> withRecords = new ArrayList<>();
    FormatDetector detector = new FormatDetector(source);
    Set<String> layouts = new LinkedHashSet<>();
    for (InputFile file : files) {
      try (RecordFile records = RecordFile.open(file, source)) {
        layouts.add(records.layout().describe());
        if (isEncodingGuessed(source, records.layout())) {
          guessed.add(file.name());
        }
        Original record = records.next();
        if (record != null && file.fingerprint() != null) {
          withRecords.add(file);
        }
        // Each file's first record is looked at, as a later file may name its fields otherwise.
        for (; record != null; record = detector.wantsMore() ? records.next() : null) {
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
    warn(detector, say); // A watched folder's reader gives this warning itself, file by file.
    if (!guessed.isEmpty() && source.stream() == null) {
      warn(guessedEncoding(guessed), say);
    }
    KnownFiles.identical(withRecords)
        .forEach(
            names ->
                warn(
                    "these files are identical, and each is counted: "
                        + Words.some(names)
                        + "; remove the copies if they were sent twice",
                    say));
    String what =
        (files.size() == 1 ? files.get(0).name() : Words.count(files.size(), "file"))
            + (layouts.isEmpty() ? " so far" : ": " + String.join(" and ", layouts));
    return new Survey(
        new SourcePlan(source.name(), formats, source.stream() == null ? files : List.of(), null),
        what + describe(source, formats),
        estimateKeys(sample));
  }

  static void warn(FormatDetector detector, Consumer<String> say) {
    detector.warnings().forEach(warning -> say.accept("Warning: " + warning + "."));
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
