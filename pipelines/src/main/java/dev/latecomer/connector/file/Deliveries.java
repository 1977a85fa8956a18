package dev.latecomer.connector.file;

import dev.latecomer.columnar.EventBlock;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.connector.Survey;
import dev.latecomer.format.FormatDetector;
import dev.latecomer.format.Reading;
import dev.latecomer.format.RecordFile;
import dev.latecomer.format.file.InputFile;
import dev.latecomer.format.value.ValueFormats;
import dev.latecomer.problem.Problems;
import dev.latecomer.problem.UserError;
import dev.latecomer.store.Commit;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.SourcePlan;
import dev.latecomer.store.progress.SourceFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Gives each of a source's files the same look, whenever it comes. A file's {@link Reading} follows
 * from its own records and from the files before it, and so not from how files are cut into runs.
 *
 * <p>A file of under 20 records that cannot be read is audited and not refused, unless the job
 * starts with nothing better. A decimal mark that a file leaves open is that of the earlier files
 * with its format and delimiter, or else of the next that settles it.
 */
public final class Deliveries {
  /** A file with fewer records is audited, however many of them cannot be read. */
  private static final int FEW_RECORDS = 20;

  private final SourceSpec source;
  private final boolean isFirstLook;
  private final boolean labelsByValue;
  private final FormatDetector all;
  private final Set<String> layouts = new LinkedHashSet<>();

  /** Each is its own key, so that files which are read alike share one. */
  private final Map<Reading, Reading> earlier = new LinkedHashMap<>();

  private Deliveries(SourceSpec source, boolean isFirstLook, boolean labelsByValue) {
    this.source = source;
    this.isFirstLook = isFirstLook;
    this.labelsByValue = labelsByValue;
    this.all = new FormatDetector(source);
  }

  /** For a job that has yet to start. */
  public static Deliveries first(SourceSpec source) {
    return new Deliveries(source, true, true);
  }

  /** For a source that goes on from the files in its job's folder, to which these are coming. */
  public static Deliveries after(JobFolder folder, SourceSpec source, List<Commit.AddedFile> coming)
      throws IOException {
    SourcePlan plan = folder.manifest().sources().get(folder.job().indexOf(source.name()));
    SourceFiles files = SourceFiles.of(folder, source.name());
    Set<String> replaced = new HashSet<>(files.corrections().keySet());
    coming.stream()
        .flatMap(one -> Stream.ofNullable(one.replaces()))
        .forEach(old -> replaced.add(old.name()));
    Deliveries deliveries = new Deliveries(source, false, plan.formats().labelsByValue());
    for (InputFile file : files.all()) {
      Reading reading = file.reading();
      if (reading == null) {
        continue;
      }
      // A corrected file still shows how its sender writes, but its amounts are no longer counted.
      deliveries.note(
          replaced.contains(file.name())
              ? reading.with(reading.values().inAnyCurrency())
              : reading);
    }
    return deliveries;
  }

  /** Each of these files with its reading. See {@link #admit}. */
  public List<InputFile> admitAll(List<InputFile> files) {
    return IntStream.range(0, files.size())
        .mapToObj(i -> admit(files.get(i), files.subList(i + 1, files.size()).stream()))
        .toList();
  }

  /**
   * The file with its reading, or a {@link UserError} that says why it cannot be taken.
   *
   * @param later the files that are waiting behind it. They are asked only about what would
   *     otherwise get it refused
   */
  public InputFile admit(InputFile file, Stream<InputFile> later) {
    FormatDetector detector = all.another();
    String layout = look(file, detector);
    List<Reading> guides = new ArrayList<>(earlier.keySet());
    for (Iterator<InputFile> next = later.iterator();
        detector.isAmbiguous(guides) && next.hasNext(); ) {
      new Problems().attempt(() -> readingAlone(next.next())).ifPresent(guides::add);
    }
    Reading found =
        detector.reading(file.name(), List.copyOf(earlier.keySet()), guides, isFirstLook);
    Reading reading = found.with(found.values().withLabelsByValue(labelsByValue));
    // A record in another currency is set aside, even if its whole file is.
    requireReadable(file.with(reading.with(reading.values().inAnyCurrency())), reading.values());
    layouts.add(layout);
    return file.with(note(reading));
  }

  private Reading readingAlone(InputFile file) {
    FormatDetector detector = new FormatDetector(source);
    look(file, detector);
    List<Reading> before = List.copyOf(earlier.keySet());
    return detector.reading(file.name(), before, before, false);
  }

  /** Returns the file's layout in words. */
  private String look(InputFile file, FormatDetector detector) {
    try (RecordFile records = RecordFile.openNew(file, source)) {
      detector.observe(records);
      return records.layout().describe();
    }
  }

  private void requireReadable(InputFile file, ValueFormats formats) {
    List<EventBlock> sample =
        FileLaneReader.sample(List.of(file), source, formats, Deliveries::isPastHopeless);
    if (sample.stream().mapToInt(EventBlock::size).sum() >= FEW_RECORDS) {
      Survey.requireReadable(sample);
    }
  }

  /** Whether so many can be read that the rest of a sample cannot get it refused. */
  private static boolean isPastHopeless(List<EventBlock> sample) {
    long readable =
        sample.stream()
            .flatMapToInt(
                events ->
                    IntStream.range(0, events.size()).filter(row -> events.fault(row) == null))
            .count();
    return readable > FormatDetector.SAMPLE * (1 - Survey.HOPELESS_SHARE);
  }

  private Reading note(Reading reading) {
    return earlier.computeIfAbsent(reading, same -> same);
  }

  /** The layouts of the files that were admitted, in words. */
  Set<String> layouts() {
    return layouts;
  }

  /** What is doubtful about those files, taken together. */
  List<String> warnings() {
    return all.warnings();
  }
}
