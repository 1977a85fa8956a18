package dev.latecomer.config;

import dev.latecomer.plugin.Plugins;
import dev.latecomer.problem.OptionalModule;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the places outside the job's folder that rows are sent on to. */
public final class Destinations {
  private static final List<JobOption> OPTIONS =
      List.of(
          JobOption.RESULTS_TO, JobOption.AUDIT_TO, JobOption.LATE_TO, JobOption.ADJUSTMENTS_TO);

  private Destinations() {}

  /** Whether an option says what is sent to sinks, or where. */
  public static boolean isOption(String name) {
    return name.startsWith(NamedRollUp.PREFIX) || holdsUrls(name);
  }

  static boolean holdsUrls(String name) {
    return name.startsWith(NamedRollUp.PREFIX)
        ? name.endsWith("." + JobOption.RESULTS_TO.key())
        : JobOption.named(name).filter(OPTIONS::contains).isPresent();
  }

  /** The same settings, with no sink. */
  public static Settings removedFrom(Settings settings) {
    return settings.editing(options -> options.keySet().removeIf(Destinations::isOption));
  }

  public static List<Endpoint> read(OptionReader options, JobOption option) {
    return read(options, option, option.flag());
  }

  /** Mistakes are said to be those of this flag. */
  public static List<Endpoint> read(OptionReader options, JobOption option, String flag) {
    List<Endpoint> all = new ArrayList<>();
    for (String url : options.text(option).map(Destinations::split).orElse(List.of())) {
      Optional<SinkScheme> sink = Scheme.find(SinkScheme.class, url);
      for (String mistake : sink.isPresent() ? sink.get().mistakes(url) : List.of(noSink(url))) {
        options.problem(flag + " " + mistake);
      }
      sink.flatMap(found -> options.endpoint(found, url)).ifPresent(all::add);
    }
    return all;
  }

  private static String noSink(String url) {
    return OptionalModule.of(url)
        .filter(module -> !url.matches("(s3|kinesis):.*"))
        .map(OptionalModule::isNeeded)
        .orElseGet(SinkScheme::usage);
  }

  /** The same settings, with destinations that mean the same from any working folder. */
  public static Settings withAbsolutePaths(Settings settings) {
    return settings
        .mapping(JobOption.LINEAGE_TO, LineageUrl::absolute)
        .editing(
            options -> options.replaceAll((name, old) -> holdsUrls(name) ? absolute(old) : old));
  }

  private static String absolute(String urls) {
    return split(urls).stream()
        .map(url -> Scheme.find(SinkScheme.class, url).map(one -> one.absolute(url)).orElse(url))
        .collect(Collectors.joining(","));
  }

  /** A URL may have commas of its own, so only one before a sink's scheme separates two. */
  static List<String> split(String urls) {
    String schemes =
        Stream.concat(
                Plugins.of(SinkScheme.class).stream().map(Scheme::prefix),
                OptionalModule.prefixes())
            .map(prefix -> Pattern.quote(prefix.replaceFirst(":.*", ":")))
            .collect(Collectors.joining("|"));
    return List.of(urls.split(",(?=" + schemes + ")", -1));
  }
}
