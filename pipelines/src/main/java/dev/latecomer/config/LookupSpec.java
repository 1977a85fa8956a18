package dev.latecomer.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import dev.latecomer.aggregator.Aggregators;
import dev.latecomer.expression.ComputedFields;
import dev.latecomer.expression.Term;
import dev.latecomer.expression.Type;
import dev.latecomer.lookup.Validity;
import dev.latecomer.measure.Measure;
import dev.latecomer.problem.Problems;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import java.io.Serializable;
import java.time.Period;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table that events take fields from.
 *
 * @param table how it is read. Its values are the fields that the job uses, in order of name
 * @param digest changes with the options for reading it
 */
public record LookupSpec(
    String name,
    SourceSpec table,
    boolean hasTimes,
    Validity validFor,
    boolean mayBeMissing,
    String digest)
    implements Serializable {
  /** How their options start. */
  public static final String PREFIX = "lookups.";

  static final String MATCH = "match";
  private static final String VALID_FOR = "validFor";
  private static final String IF_MISSING = "ifMissing";

  /** The computed time of a table that has none. */
  static final String ALWAYS = "_always";

  /** The options of a source that a table takes too. */
  private static final List<String> READING =
      Stream.of(
              JobOption.INPUT,
              JobOption.KEY_FIELD,
              JobOption.TIME_FIELD,
              JobOption.INPUT_FORMAT,
              JobOption.SCHEMA_REGISTRY,
              JobOption.CHANGE_EVENTS,
              JobOption.ID_FIELD,
              JobOption.DELIMITER,
              JobOption.ENCODING,
              JobOption.COLUMNS,
              JobOption.ESCAPE,
              JobOption.RECORDS_AT,
              JobOption.DECIMAL_MARK,
              JobOption.CURRENCY,
              JobOption.OPTIONAL_FIELDS,
              JobOption.TIME_FORMAT,
              JobOption.TIME_ZONE,
              JobOption.WHERE)
          .map(JobOption::key)
          .toList();

  private static final Pattern FLAG =
      Pattern.compile("--(?=(" + String.join("|", READING) + "|fields)\\b)");

  /** Each lookup's options, without their prefix, by its name. */
  static Map<String, Map<String, String>> optionsIn(Settings settings) {
    Map<String, Map<String, String>> all = new TreeMap<>();
    Maps.filterValues(settings.under(PREFIX), value -> !value.isEmpty())
        .forEach(
            (option, value) -> {
              String[] parts = option.split("\\.", 2);
              all.computeIfAbsent(parts[0], first -> new TreeMap<>())
                  .put(parts.length > 1 ? parts[1] : "", value);
            });
    return all;
  }

  /** The name of a table's own option, such as input for lookups.rate.input, or else the name. */
  static String ownName(String option) {
    return option.startsWith(PREFIX)
        ? option.substring(option.indexOf('.', PREFIX.length()) + 1)
        : option;
  }

  /** Whether a lookup counts the events that it has no row for. */
  static boolean mayBeMissing(Map<String, String> options) {
    return "empty".equalsIgnoreCase(options.get(IF_MISSING));
  }

  /** A message about a source, as one about the table of this name. */
  public static String about(String name, String message) {
    return FLAG.matcher(message.replace(" for --aggregate", ", which the job uses"))
        .replaceAll(Matcher.quoteReplacement("--" + PREFIX + name + "."))
        .replaceFirst(
            "^(Warning: |Note: )?", "$1" + Matcher.quoteReplacement("lookup " + name + ": "));
  }

  /** Notes each mistake. */
  static List<LookupSpec> readAll(
      Settings settings, List<SourceSpec> sources, ZoneId zone, Problems problems) {
    List<LookupSpec> all = new ArrayList<>();
    optionsIn(settings)
        .forEach(
            (name, options) -> {
              List<Term> uses =
                  sources.stream().flatMap(source -> source.fields().joins().usesOf(name)).toList();
              Problems own = new Problems();
              check(name, options, uses, own);
              if (own.all().isEmpty()) {
                own.attempt(() -> read(name, options, uses, settings, zone, own))
                    .ifPresent(all::add);
              }
              own.all().forEach(mistake -> problems.add(about(Words.harmless(name), mistake)));
            });
    return List.copyOf(all);
  }

  private static void check(
      String name, Map<String, String> options, List<Term> uses, Problems problems) {
    String flag = "--" + PREFIX + Words.harmless(name) + ".";
    List<String> known =
        Stream.concat(READING.stream(), Stream.of(MATCH, VALID_FOR, IF_MISSING)).toList();
    for (String option : options.keySet()) {
      if (!known.contains(option) && !option.startsWith(ComputedFields.PREFIX)) {
        problems.add(
            Words.quote(option)
                + " is not an option of a lookup; "
                + Words.nearest(option, known)
                    .map(near -> "did you mean " + near + "?")
                    .orElse("give " + flag + "input and " + flag + "keyField"));
      }
    }
    if (!options.containsKey(JobOption.KEY_FIELD.key())) {
      problems.add("--keyField is required: the table's fields that an event is matched on");
    }
    if (options.containsKey(VALID_FOR) && !options.containsKey(JobOption.TIME_FIELD.key())) {
      problems.add(flag + VALID_FOR + " needs --timeField, the time from which a row holds");
    }
    if (!options.getOrDefault(IF_MISSING, "audit").matches("(?i)audit|empty")) {
      problems.add(flag + IF_MISSING + " takes audit or empty");
    }
    if (options.containsKey(JobOption.ID_FIELD.key())
        && !options.containsKey(JobOption.CHANGE_EVENTS.key())) {
      problems.add(
          "--idField is only for --changeEvents, as any other row is known by its key and time;"
              + " remove it");
    }
    if (uses.isEmpty()) {
      problems.add(
          "no option or expression uses a field of it; write "
              + Words.harmless(name)
              + ".FIELD where it is needed, or remove the lookup");
    }
  }

  private static LookupSpec read(
      String name,
      Map<String, String> given,
      List<Term> uses,
      Settings job,
      ZoneId zone,
      Problems problems) {
    Map<String, String> options = new HashMap<>(Maps.filterKeys(job.values(), Scheme::isProperty));
    options.put(JobOption.TIME_ZONE.key(), zone.getId());
    options.put(JobOption.WATERMARK_DELAY.key(), "0");
    options.put(JobOption.REPEATED_FILES.key(), "count");
    options.putAll(given);
    boolean hasTimes = options.putIfAbsent(JobOption.TIME_FIELD.key(), ALWAYS) != null;
    if (!hasTimes) {
      options.put(ComputedFields.PREFIX + ALWAYS, "TIMESTAMP '1970-01-01 00:00:00'");
    }
    if (InputScheme.isLog(options.getOrDefault(JobOption.INPUT.key(), ""))) {
      options.put(JobOption.STOP_AT.key(), "latest");
      if (!options.containsKey(JobOption.CHANGE_EVENTS.key())) {
        options.put(JobOption.ARRIVAL_FIELD.key(), "_recordTime");
      }
    }
    if (options.containsKey(JobOption.CHANGE_EVENTS.key())) {
      options.putIfAbsent(
          JobOption.ID_FIELD.key(),
          options.get(JobOption.KEY_FIELD.key())
              + (hasTimes ? "," + options.get(JobOption.TIME_FIELD.key()) : ""));
    }
    Map<String, Boolean> isNumber = new TreeMap<>();
    uses.forEach(
        use -> isNumber.merge(Joins.fieldOf(use), use.type() == Type.NUMBER, Boolean::logicalOr));
    List<Measure> values = new ArrayList<>();
    isNumber.forEach(
        (field, numeric) ->
            values.add(
                new Measure(
                    Aggregators.named(numeric ? "sum" : "distinct").orElseThrow(),
                    field,
                    values.size(),
                    !numeric)));
    SourceSpec table =
        SourceSpec.read(
            name, new OptionReader(new Settings(options, Map.of()), problems, ""), values, zone);
    String reading =
        Maps.filterKeys(given, option -> !option.equals(JobOption.INPUT.key())).toString();
    return new LookupSpec(
        name,
        table,
        hasTimes,
        validFor(name, given.get(VALID_FOR), table.format().zone()),
        mayBeMissing(given),
        Hashing.sha256().hashString(reading, UTF_8).toString());
  }

  private static Validity validFor(String name, @Nullable String text, ZoneId zone) {
    if (text == null) {
      return Validity.FOR_EVER;
    } else if (WindowOptions.isCalendar(text)) {
      return Validity.of(Period.parse("P" + text.replace("mo", "m")), zone);
    }
    try {
      return Validity.of(OptionType.POSITIVE_DURATION.parser().apply(text).toMillis());
    } catch (IllegalArgumentException e) {
      throw new UserError(
          "--"
              + PREFIX
              + name
              + "."
              + VALID_FOR
              + "="
              + Words.harmless(text + ": " + e.getMessage()),
          e);
    }
  }

  /** Those that the job uses, in order of name. */
  public List<String> fields() {
    return table.fields().values().stream().map(FieldSpec.Named::name).toList();
  }
}
