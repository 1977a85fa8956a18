package dev.latecomer.config;

import dev.latecomer.expression.ComputedFields;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Options by name, as text, after config files and flags have been merged.
 *
 * @param values the job's options and the runner's
 * @param sources the options that each named source sets for itself
 */
public record Settings(Map<String, String> values, Map<String, Map<String, String>> sources) {
  /** The name of the source of a job that lists none. */
  public static final String MAIN_SOURCE = "main";

  /** Later files win over earlier ones, and flags over all. */
  public static Settings merge(List<Path> configFiles, Map<String, String> flags) {
    Map<String, String> values = new LinkedHashMap<>();
    Map<String, Map<String, String>> sources = Map.of();
    for (Path path : configFiles) {
      Settings file = ConfigFile.read(path);
      values.putAll(file.values);
      sources = file.sources.isEmpty() ? sources : file.sources;
    }
    values.putAll(flags);
    Settings unshadowed =
        new Settings(values, sources).editing(any -> any.keySet().removeAll(flags.keySet()));
    return new Settings(values, unshadowed.sources);
  }

  public Optional<String> get(JobOption option) {
    return Optional.ofNullable(values.get(option.key())).filter(value -> !value.isEmpty());
  }

  public Settings with(JobOption option, String value) {
    Map<String, String> changed = new LinkedHashMap<>(values);
    changed.put(option.key(), value);
    return new Settings(changed, sources);
  }

  /** The same, with the option set nowhere. */
  public Settings without(JobOption option) {
    return editing(options -> options.remove(option.key()));
  }

  /** The same, with the option changed wherever it is set, a lookup's own too. */
  public Settings mapping(JobOption option, UnaryOperator<String> change) {
    return editing(
        options ->
            options.replaceAll(
                (name, old) ->
                    LookupSpec.ownName(name).equals(option.key()) ? change.apply(old) : old));
  }

  /** A copy, in which the job's options and each source's own have been edited alike. */
  Settings editing(Consumer<Map<String, String>> edit) {
    Settings copy = new Settings(new LinkedHashMap<>(values), new LinkedHashMap<>(sources));
    copy.sources.replaceAll((name, own) -> new LinkedHashMap<>(own));
    edit.accept(copy.values);
    copy.sources.values().forEach(edit);
    return copy;
  }

  /** The same, with more options of each source's own, worked out from those that it has. */
  public Settings mappingSources(Function<Settings, Map<String, String>> more) {
    Settings copy = editing(options -> {});
    bySource()
        .forEach(
            (name, all) -> copy.sources.getOrDefault(name, copy.values).putAll(more.apply(all)));
    return copy;
  }

  /** Each source's settings: its own over the job's. */
  public Map<String, Settings> bySource() {
    Map<String, Settings> all = new LinkedHashMap<>();
    for (String name : sources.isEmpty() ? Set.of(MAIN_SOURCE) : sources.keySet()) {
      Map<String, String> merged = new LinkedHashMap<>(values);
      merged.putAll(sources.getOrDefault(name, Map.of()));
      all.put(name, new Settings(merged, Map.of()));
    }
    return all;
  }

  /** The options that are not the job's own, and so must be the runner's. */
  public Map<String, String> forRunner() {
    return select(name -> !isJobOption(name));
  }

  /** What the job's folder records. A runner's options may hold secrets, and are left out. */
  public Settings forStorage() {
    return new Settings(select(Settings::isJobOption), sources);
  }

  /** The options that start with the prefix, without it. */
  public Map<String, String> under(String prefix) {
    Map<String, String> found = new TreeMap<>();
    select(name -> name.startsWith(prefix))
        .forEach((name, value) -> found.put(name.substring(prefix.length()), value));
    return found;
  }

  private static boolean isJobOption(String name) {
    return JobOption.named(name).isPresent()
        || Scheme.isProperty(name)
        || name.startsWith(ComputedFields.PREFIX)
        || name.startsWith(LookupSpec.PREFIX)
        || name.startsWith(NamedRollUp.PREFIX);
  }

  private Map<String, String> select(Predicate<String> byName) {
    Map<String, String> selected = new LinkedHashMap<>(values);
    selected.keySet().removeIf(byName.negate());
    return selected;
  }
}
