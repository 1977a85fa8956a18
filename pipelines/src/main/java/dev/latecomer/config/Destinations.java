package dev.latecomer.config;

import dev.latecomer.plugin.Plugins;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads the places outside the job's folder that rows are sent on to. */
public final class Destinations {
  private Destinations() {}

  public static List<Endpoint> read(OptionReader options, JobOption option) {
    List<Endpoint> all = new ArrayList<>();
    for (String url : options.text(option).map(Destinations::split).orElse(List.of())) {
      Optional<SinkScheme> sink = Scheme.find(SinkScheme.class, url);
      sink.map(found -> found.mistakes(url))
          .orElseGet(() -> List.of(SinkScheme.usage()))
          .forEach(mistake -> options.problem(option.flag() + " " + mistake));
      sink.flatMap(found -> options.endpoint(found, url)).ifPresent(all::add);
    }
    return all;
  }

  /** A URL may have commas of its own, so only one before a sink's scheme separates two. */
  private static List<String> split(String urls) {
    String schemes =
        Plugins.of(SinkScheme.class).stream()
            .map(sink -> Pattern.quote(sink.prefix().replaceFirst(":.*", ":")))
            .collect(Collectors.joining("|"));
    return List.of(urls.split(",(?=" + schemes + ")", -1));
  }
}
