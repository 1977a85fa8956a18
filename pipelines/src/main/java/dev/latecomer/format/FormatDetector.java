package dev.latecomer.format;

import static java.util.Objects.requireNonNull;

import dev.latecomer.columnar.Original;
import dev.latecomer.columnar.TextSlices;
import dev.latecomer.config.FieldSpec;
import dev.latecomer.config.FormatSpec;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.expression.Evaluator;
import dev.latecomer.expression.Node;
import dev.latecomer.expression.Truth;
import dev.latecomer.format.value.BadValue;
import dev.latecomer.format.value.NumberDetector;
import dev.latecomer.format.value.NumberStyle;
import dev.latecomer.format.value.TimeDetector;
import dev.latecomer.format.value.TimeFormat;
import dev.latecomer.format.value.ValueFormats;
import dev.latecomer.problem.Problems;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks at a source's first records to find how its values are written, and that its fields exist.
 */
public final class FormatDetector {
  /** How many records settle a format, unless they leave it ambiguous. */
  public static final int SAMPLE = 2000;

  private static final int NAMED_RECORDS = 50;
  private static final int[] ONLY_ROW = {0};

  private final FieldSpec spec;
  private final TimeDetector times;
  private final @Nullable TimeDetector arrivals;
  private final List<NumberDetector> numbers;
  private final BitSet present = new BitSet();
  private final Set<String> names = new LinkedHashSet<>();
  private final Doubts doubts;

  // A time may be computed, and a record that the filter leaves out need not have one.
  private final Cells cells;
  private final @Nullable Node<byte[]> where;
  private final Node<TextSlices> timeText;
  private final @Nullable Node<TextSlices> arrivalText;

  private long records;
  private long loaded;

  public FormatDetector(SourceSpec source) {
    FormatSpec format = source.format();
    spec = source.fields();
    doubts = new Doubts(source);
    times =
        new TimeDetector(
            spec.time().name(), JobOption.TIME_FORMAT, format.timeFormat(), true, format.zone());
    arrivals =
        spec.arrival() == null
            ? null
            : new TimeDetector(
                spec.arrival().name(),
                JobOption.ARRIVAL_FORMAT,
                format.arrivalFormat() != null ? format.arrivalFormat() : format.timeFormat(),
                format.arrivalFormat() != null,
                format.zone());
    numbers =
        spec.numeric().stream()
            .map(field -> new NumberDetector(field, format.decimalMark()))
            .toList();
    cells =
        new Cells(
            spec,
            Collections.nCopies(
                numbers.size(),
                format.decimalMark() == null
                    ? NumberStyle.LIKELY_POINT
                    : numbers.isEmpty() ? NumberStyle.POINT : numbers.get(0).result()));
    Evaluator evaluator = new Evaluator(cells);
    where = spec.where() == null ? null : evaluator.condition(spec.where());
    timeText = evaluator.text(spec.time().term());
    arrivalText = spec.arrival() == null ? null : evaluator.text(spec.arrival().term());
  }

  public boolean wantsMore() {
    return records < SAMPLE
        || (loaded > 0
            && (present.nextClearBit(0) < spec.all().size()
                || times.isUndecided()
                || (arrivals != null && arrivals.isUndecided())
                || numbers.stream().anyMatch(NumberDetector::isUndecided)));
  }

  public void observe(Layout layout, Fields fields, Original record) {
    records++;
    doubts.observe(layout);
    try {
      fields.load(record);
      doubts.observe(fields, record);
      if (loaded++ < NAMED_RECORDS) {
        names.addAll(fields.names());
        for (String absent : fields.namesOfNulls()) {
          IntStream.range(0, spec.all().size())
              .filter(i -> FieldNames.wouldBeIn(absent, spec.all().get(i), names))
              .forEach(present::set);
        }
      }
      IntStream.range(0, spec.all().size()).filter(fields::has).forEach(present::set);
      cells.clear();
      cells.add(fields, record);
      boolean isKept =
          where == null
              || Truth.passing(ONLY_ROW, where.evaluate(ONLY_ROW)).length > 0
              || cells.fault(0) != null;
      observe(times, spec.time(), timeText, record, isKept);
      if (arrivals != null) {
        observe(
            arrivals, requireNonNull(spec.arrival()), requireNonNull(arrivalText), record, isKept);
      }
      for (int i = 0; i < numbers.size(); i++) {
        int field = spec.all().indexOf(spec.numeric().get(i));
        if (!fields.isTypedNumber(field)) {
          numbers.get(i).observe(fields.text(field), record, layout.hasSemicolons());
        }
      }
    } catch (BadValue e) {
      // It says nothing about formats, and is audited when the job reads it.
    }
  }

  private void observe(
      TimeDetector detector,
      FieldSpec.Named field,
      Node<TextSlices> text,
      Original record,
      boolean isKept) {
    if (field
        .term()
        .asField()
        .filter(name -> cells.isTypedTime(0, cells.indexOf(name)))
        .isPresent()) {
      detector.observeTyped();
    } else {
      detector.observe(TimeColumn.stripped(text.evaluate(ONLY_ROW).get(0)), record, isKept);
    }
  }

  /** Whether arrivals are bare dates or hours, which say little about the order of records. */
  public boolean hasCoarseArrivals() {
    return arrivals != null && arrivals.isCoarse();
  }

  /** Options that do nothing for this input, and readings that the user may not have meant. */
  public List<String> warnings() {
    List<String> warnings = new ArrayList<>(doubts.warnings(names));
    Stream.of(times, arrivals)
        .filter(Objects::nonNull)
        .forEach(detector -> detector.unusedFormat().ifPresent(warnings::add));
    return warnings;
  }

  /** Throws {@link UserError} for a field that no record has, or a format that is ambiguous. */
  public ValueFormats result(String where) {
    Problems problems = new Problems();
    for (int i = present.nextClearBit(0);
        loaded > 0 && i < spec.all().size();
        i = present.nextClearBit(i + 1)) {
      problems.add(FieldNames.missing(where, spec, i, names));
    }
    Optional<TimeFormat> time = problems.attempt(times::result);
    Optional<TimeFormat> arrival =
        Optional.ofNullable(arrivals).flatMap(detector -> problems.attempt(detector::result));
    List<NumberStyle> styles =
        numbers.stream().flatMap(detector -> problems.attempt(detector::result).stream()).toList();
    problems.throwIfAny();
    return new ValueFormats(time.orElseThrow(), arrival.orElse(null), styles);
  }
}
