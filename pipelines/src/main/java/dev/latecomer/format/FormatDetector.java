package dev.latecomer.format;

import dev.latecomer.columnar.Original;
import dev.latecomer.config.FieldSpec;
import dev.latecomer.config.FormatSpec;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.format.value.BadValue;
import dev.latecomer.format.value.NumberDetector;
import dev.latecomer.format.value.NumberStyle;
import dev.latecomer.format.value.TimeDetector;
import dev.latecomer.format.value.TimeFormat;
import dev.latecomer.format.value.ValueFormats;
import dev.latecomer.problem.Problems;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Looks at a source's first records to find how its values are written, and that its fields exist.
 */
public final class FormatDetector {
  /** How many records settle a format, unless they leave it ambiguous. */
  public static final int SAMPLE = 2000;

  private static final int NAMED_RECORDS = 50;

  private final FieldSpec spec;
  private final TimeDetector times;
  private final @Nullable TimeDetector arrivals;
  private final List<NumberDetector> numbers;
  private final BitSet present = new BitSet();
  private final Set<String> names = new LinkedHashSet<>();
  private final Doubts doubts;
  private long records;
  private long loaded;

  public FormatDetector(SourceSpec source) {
    FormatSpec format = source.format();
    spec = source.fields();
    doubts = new Doubts(source);
    times =
        new TimeDetector(
            spec.time(), JobOption.TIME_FORMAT, format.timeFormat(), true, format.zone());
    arrivals =
        spec.arrival() == null
            ? null
            : new TimeDetector(
                spec.arrival(),
                JobOption.ARRIVAL_FORMAT,
                format.arrivalFormat() != null ? format.arrivalFormat() : format.timeFormat(),
                format.arrivalFormat() != null,
                format.zone());
    numbers =
        spec.values().stream()
            .map(field -> new NumberDetector(field, format.decimalMark()))
            .toList();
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
      }
      IntStream.range(0, spec.firstValue() + numbers.size())
          .filter(fields::has)
          .forEach(present::set);
      times.observe(TimeColumn.stripped(fields.text(0)), record);
      if (arrivals != null) {
        arrivals.observe(TimeColumn.stripped(fields.text(1)), record);
      }
      for (int i = 0; i < numbers.size(); i++) {
        if (!fields.isTypedNumber(spec.firstValue() + i)) {
          numbers
              .get(i)
              .observe(fields.text(spec.firstValue() + i), record, layout.hasSemicolons());
        }
      }
    } catch (BadValue e) {
      // It says nothing about formats, and is audited when the job reads it.
    }
  }

  /** Whether arrivals are bare dates or hours, which say little about the order of records. */
  public boolean hasCoarseArrivals() {
    return arrivals != null && arrivals.isCoarse();
  }

  /** Options that do nothing for this input, and readings that the user may not have meant. */
  public List<String> warnings() {
    return doubts.warnings(names);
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
