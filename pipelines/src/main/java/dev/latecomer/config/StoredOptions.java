package dev.latecomer.config;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.latecomer.expression.ComputedFields;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Compares the options that a command was given with those that a job's folder records. */
public final class StoredOptions {
  /** They decide only which files are taken from here on. */
  public static final List<JobOption> FILE_RULES =
      List.of(JobOption.REPEATED_FILES, JobOption.CHANGED_FILES);

  /** They apply from a snapshot on, and leave what was stored before it true. */
  public static final List<JobOption> ADJUSTABLE =
      List.of(
          JobOption.WATERMARK_DELAY,
          JobOption.MIN_WATERMARK_DELAY,
          JobOption.MAX_WATERMARK_DELAY,
          JobOption.ALLOWED_LATENESS,
          JobOption.IDLE_TIMEOUT,
          JobOption.EMIT,
          JobOption.EARLY_EVERY,
          JobOption.LATE_EVERY,
          JobOption.RESULTS_TO,
          JobOption.AUDIT_TO,
          JobOption.LATE_TO,
          JobOption.ADJUSTMENTS_TO);

  /** They say how a new file is read. One that was taken keeps its own reading; a log cannot. */
  private static final List<JobOption> FOR_NEW_FILES =
      List.of(
          JobOption.ENCODING,
          JobOption.DECIMAL_MARK,
          JobOption.CURRENCY,
          JobOption.TIME_FORMAT,
          JobOption.ARRIVAL_FORMAT,
          JobOption.OPTIONAL_FIELDS);

  /** They say only whether a growing input is followed or read in runs. */
  private static final List<JobOption> MODES = List.of(JobOption.WATCH, JobOption.INCREMENTAL);

  private StoredOptions() {}

  /**
   * What a job's folder records of a run's options. Where an incremental run stops is its own
   * affair.
   */
  public static Settings toStore(Settings given, JobSpec job) {
    Settings stored = given.forStorage().without(JobOption.FINISH);
    return job.mode() == Mode.INCREMENTAL ? stored.without(JobOption.STOP_AT) : stored;
  }

  /** Each option that differs and that a job cannot change, in words. */
  public static List<String> changes(Settings stored, Settings given) {
    return differences(
        stored,
        given,
        name ->
            isLasting(name) && !isAdjustable(name, stored) && !name.equals(JobOption.SHARDS.key()));
  }

  /** Each option that differs and that may change between runs, in words. */
  public static List<String> adjustments(Settings stored, Settings given) {
    return differences(stored, given, name -> isAdjustable(name, stored));
  }

  /** The stored options, with the given ones' credentials in the place of their own. */
  public static Settings withCredentials(Settings stored, Settings given) {
    Map<String, Map<String, String>> sources = new LinkedHashMap<>(stored.sources());
    sources.replaceAll(
        (name, own) -> withCredentials(own, given.sources().getOrDefault(name, Map.of())));
    return new Settings(withCredentials(stored.values(), given.values()), sources);
  }

  private static Map<String, String> withCredentials(
      Map<String, String> stored, Map<String, String> given) {
    Map<String, String> options = new LinkedHashMap<>(stored);
    options.keySet().removeIf(LiteralSecrets::isCredential);
    options.putAll(Maps.filterKeys(given, LiteralSecrets::isCredential));
    return options;
  }

  private static List<String> differences(
      Settings stored, Settings given, Predicate<String> byName) {
    return compare(stored, given, byName)
        .filter(difference -> !LiteralSecrets.isCredential(difference.name()))
        .map(Difference::describe)
        .toList();
  }

  /** A client's properties go with its sink, unless an input is read with them too. */
  private static boolean isAdjustable(String name, Settings stored) {
    Collection<Settings> sources = stored.bySource().values();
    if (Scheme.isProperty(name)) {
      return sources.stream()
          .flatMap(source -> source.get(JobOption.INPUT).stream())
          .filter(url -> InputScheme.folderOfTable(url).isEmpty())
          .flatMap(url -> Scheme.find(InputScheme.class, url).stream())
          .filter(scheme -> scheme.propertyPrefix().filter(name::startsWith).isPresent())
          .allMatch(scheme -> scheme.adjustableProperties().contains(name));
    }
    if (name.startsWith(LookupSpec.PREFIX)) {
      // A table is read anew each time, and whatever then differs is a correction.
      String own = LookupSpec.ownName(name);
      return own.startsWith(ComputedFields.PREFIX)
          || own.equals(JobOption.WHERE.key())
          || JobOption.named(own).filter(FOR_NEW_FILES::contains).isPresent();
    }
    Optional<JobOption> option = JobOption.named(name);
    return option.filter(ADJUSTABLE::contains).isPresent()
        || name.startsWith(NamedRollUp.PREFIX)
        || (option.filter(FOR_NEW_FILES::contains).isPresent()
            && sources.stream().allMatch(StoredOptions::isGrowingFolder));
  }

  private static boolean isGrowingFolder(Settings source) {
    return source.get(JobOption.INPUT).flatMap(url -> Scheme.find(InputScheme.class, url)).isEmpty()
        && MODES.stream()
            .anyMatch(mode -> source.get(mode).map(Boolean::parseBoolean).orElse(false));
  }

  /**
   * Each lasting option that is given and differs, where an input may be a path from another
   * folder.
   */
  public static List<String> contradictions(Settings stored, Settings given) {
    return compare(stored, given, StoredOptions::isLasting)
        .filter(difference -> !difference.now().isEmpty() && !difference.isSameInput())
        .map(Difference::describe)
        .toList();
  }

  /** An option's texts, which are empty where it is not set. */
  private record Difference(String place, String name, String before, String now) {
    boolean isReal() {
      OptionType<?> type =
          LookupSpec.ownName(name).startsWith(ComputedFields.PREFIX)
              ? OptionType.SQL
              : JobOption.named(LookupSpec.ownName(name))
                  .<OptionType<?>>map(JobOption::type)
                  .orElse(OptionType.text(""));
      return !before.equals(now) && !type.meaningOf(before).equals(type.meaningOf(now));
    }

    boolean isSameInput() {
      return LookupSpec.ownName(name).equals(JobOption.INPUT.key())
          && (before.endsWith("/" + now.replaceAll("^(\\.*/)+|/$", ""))
              || InputScheme.folderOfTable(before)
                  .equals(Optional.of(now.replaceFirst("/+$", ""))));
    }

    String describe() {
      return place + " was " + shown(before) + " and is now " + shown(now);
    }

    private static String shown(String text) {
      return text.isEmpty() ? "not set" : text;
    }
  }

  /** The options whose values differ, however they are written. */
  private static Stream<Difference> compare(
      Settings stored, Settings given, Predicate<String> byName) {
    Settings before = LiteralSecrets.hidden(stored.forStorage());
    Settings now = LiteralSecrets.hidden(given.forStorage());
    List<Difference> all = new ArrayList<>();
    for (String name : union(before.values(), now.values())) {
      all.add(new Difference("--" + name, name, textIn(before, name), textIn(now, name)));
    }
    for (String source : union(before.sources(), now.sources())) {
      Map<String, String> own = before.sources().getOrDefault(source, Map.of());
      for (String name : union(own, now.sources().getOrDefault(source, Map.of()))) {
        String old = textIn(before, source, name);
        all.add(
            new Difference(name + " of source " + source, name, old, textIn(now, source, name)));
      }
    }
    return all.stream().filter(texts -> byName.test(texts.name()) && texts.isReal());
  }

  /** A roll-up by no field is not one whose fields are left out. */
  private static String textIn(Settings settings, String name) {
    String text = settings.values().get(name);
    boolean isBy = name.startsWith(NamedRollUp.PREFIX) && name.endsWith(".by");
    return text == null ? "" : isBy && text.isEmpty() ? "no field" : text;
  }

  /** A source has the job's value of an option that it does not set. */
  private static String textIn(Settings settings, String source, String name) {
    Map<String, String> own = settings.sources().get(source);
    return own == null ? "" : own.getOrDefault(name, settings.values().getOrDefault(name, ""));
  }

  private static Set<String> union(Map<String, ?> one, Map<String, ?> other) {
    return new TreeSet<>(Sets.union(one.keySet(), other.keySet()));
  }

  private static boolean isLasting(String name) {
    return JobOption.named(name)
        .map(
            option ->
                option.scope() != JobOption.Scope.RUN
                    && !FILE_RULES.contains(option)
                    && !MODES.contains(option))
        .orElse(true);
  }
}
