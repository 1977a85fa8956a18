package dev.latecomer.connector.file;

import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.Original;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.connector.Records;
import dev.latecomer.connector.Survey;
import dev.latecomer.format.FormatDetector;
import dev.latecomer.format.Layout;
import dev.latecomer.format.RecordFile;
import dev.latecomer.format.file.Fingerprint;
import dev.latecomer.format.file.InputFile;
import dev.latecomer.format.value.ValueFormats;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Cursor;
import dev.latecomer.store.SourcePlan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** A first look at a source of files. */
final class FileSurvey {
  private FileSurvey() {}

  static Optional<Survey> of(SourceSpec source, Consumer<String> say) throws IOException {
    InputFiles.Listing listing = InputFiles.list(source.input());
    List<InputFile> files = listing.files();
    Optional<String> skipped = InputFiles.describeSkipped(source.input(), listing);
    if (files.isEmpty() && (source.stream() == null || !InputFiles.canMatchLater(source.input()))) {
      throw new UserError(
          "--input="
              + source.input()
              + " matches no file; "
              + skipped.orElse(
                  "check the path, and quote a glob so that the shell leaves it alone"));
    }
    if (source.stream() == null) {
      skipped.ifPresent(warning -> Survey.warn(warning, say));
      return Optional.of(
          of(
              source,
              files.stream().map(file -> file.fingerprinted(Fingerprint.HEAD_BYTES)).toList(),
              say));
    }
    if (source.isIncremental()) {
      return Optional.of(of(source, files.stream().filter(file -> file.size() > 0).toList(), say));
    }
    List<InputFile> usable = files.stream().filter(WatchedFolder::looksFinished).toList();
    return usable.isEmpty() && !source.format().needsNoSample()
        ? Optional.empty()
        : Optional.of(of(source, usable, say));
  }

  private static Survey of(SourceSpec source, List<InputFile> files, Consumer<String> say)
      throws IOException {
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
    Survey survey =
        Survey.ofSample(
            source,
            new SourcePlan(
                source.name(), formats, source.stream() == null ? files : List.of(), null),
            (files.size() == 1 ? files.get(0).name() : Words.count(files.size(), "file"))
                + (layouts.isEmpty() ? " so far" : ": " + String.join(" and ", layouts)),
            sample(source, files, formats));
    detector.warnings().forEach(warning -> Survey.warn(warning, say));
    // A watched folder's reader gives this warning itself, file by file.
    if (!guessed.isEmpty() && source.stream() == null) {
      Survey.warn(guessedEncoding(guessed), say);
    }
    KnownFiles.identical(withRecords, source)
        .forEach(
            names ->
                Survey.warn(
                    "these files are identical, and each is counted: "
                        + Words.some(names)
                        + "; remove the copies if they were sent twice",
                    say));
    return survey;
  }

  private static List<EventBlock> sample(
      SourceSpec source, List<InputFile> files, ValueFormats formats) {
    List<EventBlock> sample = new ArrayList<>();
    try (FileLaneReader reader = new FileLaneReader(files, source, formats, Cursor.START)) {
      long bytes = 0;
      for (int left = FormatDetector.SAMPLE; left > 0 && bytes < Survey.SAMPLE_BYTES; ) {
        Records records = reader.read(left);
        if (records == null) {
          break;
        }
        sample.add(records.events());
        left -= records.events().size();
        bytes += records.events().originals().byteCount();
      }
    }
    return sample;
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
}
