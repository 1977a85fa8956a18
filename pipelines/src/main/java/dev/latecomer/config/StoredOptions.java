package dev.latecomer.config;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Compares the options that a command was given with those that a job's folder records. */
public final class StoredOptions {
  /** They decide only which files are taken from here on. */
  public static final List<JobOption> FILE_RULES =
      List.of(JobOption.REPEATED_FILES, JobOption.CHANGED_FILES);

  private StoredOptions() {}

  /** Each option that stored rows depend on and that differs, in words. */
  public static List<String> changes(Settings stored, Settings given) {
    Map<String, String> before = lasting(stored);
    Map<String, String> now = lasting(given);
    return describe(
        Stream.concat(before.keySet().stream(), now.keySet().stream()).distinct(), before, now);
  }

  /**
   * The same among the options that are given, where an input may be a path from another folder.
   */
  public static List<String> contradictions(Settings stored, Settings given) {
    Map<String, String> before = lasting(stored);
    Map<String, String> now = lasting(given);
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

  private static Map<String, String> lasting(Settings settings) {
    Map<String, String> lasting = new TreeMap<>();
    settings
        .forStorage()
        .values()
        .forEach(
            (name, value) -> {
              if (!value.isEmpty() && isLasting(name)) {
                lasting.put("--" + name, value);
              }
            });
    settings
        .sources()
        .forEach(
            (source, own) ->
                own.forEach(
                    (name, value) -> {
                      if (isLasting(name)) {
                        lasting.put(name + " of source " + source, value);
                      }
                    }));
    return lasting;
  }

  private static boolean isLasting(String name) {
    return JobOption.named(name)
        .map(option -> option.scope() != JobOption.Scope.RUN && !FILE_RULES.contains(option))
        .orElse(true);
  }
}
