package dev.latecomer.config;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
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
          JobOption.LATE_TO);

  /** They say only whether a growing input is followed or read in runs. */
  private static final List<JobOption> MODES = List.of(JobOption.WATCH, JobOption.INCREMENTAL);

  private StoredOptions() {}

  /**
   * What a job's folder records of a run's options. Where an incremental run stops is its own
   * affair.
   */
  public static Settings toStore(Settings given, JobSpec job) {
    Settings stored = given.forStorage().without(JobOption.FINISH);
    return job.isIncremental() ? stored.without(JobOption.STOP_AT) : stored;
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

  private static List<String> differences(
      Settings stored, Settings given, Predicate<String> byName) {
    Map<String, String> before = select(stored, byName);
    Map<String, String> now = select(given, byName);
    return describe(
        Stream.concat(before.keySet().stream(), now.keySet().stream()).distinct(), before, now);
  }

  /** A client's properties go with its sink, unless an input is read with them too. */
  private static boolean isAdjustable(String name, Settings stored) {
    return JobOption.named(name).filter(ADJUSTABLE::contains).isPresent()
        || (Scheme.isProperty(name)
            && stored.bySource().values().stream()
                .flatMap(
                    source ->
                        source
                            .get(JobOption.INPUT)
                            .flatMap(url -> Scheme.find(InputScheme.class, url))
                            .filter(scheme -> !scheme.adjustableProperties().contains(name))
                            .flatMap(Scheme::propertyPrefix)
                            .stream())
                .noneMatch(name::startsWith));
  }

  /**
   * Each lasting option that is given and differs, where an input may be a path from another
   * folder.
   */
  public static List<String> contradictions(Settings stored, Settings given) {
    Map<String, String> before = select(stored, StoredOptions::isLasting);
    Map<String, String> now = select(given, StoredOptions::isLasting);
    return describe(
        now.keySet().stream()
            .filter(
                name ->
                    !(name.matches("--input|input of .*")
                        && before
                            .getOrDefault(name, "")
                            .endsWith(
                                "/" + now.getOrDefault(name, "").replaceAll("^(\\.*/)+|/$", "")))),
        before,
        now);
  }

  private static List<String> describe(
      Stream<String> names, Map<String, String> before, Map<String, String> now) {
    return names
        .filter(name -> !Objects.equals(before.get(name), now.get(name)))
        .map(
            name ->
                name
                    + " was "
                    + before.getOrDefault(name, "not set")
                    + " and is now "
                    + now.getOrDefault(name, "not set"))
        .toList();
  }

  private static Map<String, String> select(Settings settings, Predicate<String> byName) {
    Map<String, String> selected = new TreeMap<>();
    settings
        .forStorage()
        .values()
        .forEach(
            (name, value) -> {
              if (!value.isEmpty() && byName.test(name)) {
                selected.put("--" + name, value);
              }
            });
    settings
        .sources()
        .forEach(
            (source, own) ->
                own.forEach(
                    (name, value) -> {
                      if (byName.test(name)) {
                        selected.put(name + " of source " + source, value);
                      }
                    }));
    return selected;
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
