package dev.latecomer.config;

import dev.latecomer.problem.Problems;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.window.WindowPolicy;
import java.io.Serializable;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A roll-up that a job keeps current in sinks of its own. */
public record NamedRollUp(String name, RollUpSpec spec, List<Endpoint> sinks)
    implements Serializable {
  public static final String PREFIX = "rollUps.";

  private static final Pattern OPTION = Pattern.compile("([\\w-]+)\\.(window|by|resultsTo)");

  /** It is fixed, so that options which were once taken always are. */
  private static final Instant TRIED_FROM = Instant.parse("2024-01-01T00:00:00Z");

  /** In order of name. The policy is empty if the job's own windows are a mistake. */
  static List<NamedRollUp> readAll(
      Settings settings,
      Columns columns,
      Optional<WindowPolicy> policy,
      ZoneId zone,
      Problems problems) {
    Map<String, Map<String, String>> given = new TreeMap<>();
    for (Map.Entry<String, String> option : settings.under(PREFIX).entrySet()) {
      Matcher name = OPTION.matcher(option.getKey());
      if (!name.matches()) {
        problems.add(
            Words.harmless("--" + PREFIX + option.getKey())
                + " is not an option; write rollUps.NAME.window, .by or .resultsTo, with a name of"
                + " letters, digits, - and _");
      } else if (!option.getValue().isEmpty() || name.group(2).equals("by")) {
        given
            .computeIfAbsent(name.group(1), first -> new HashMap<>())
            .put(name.group(2), option.getValue());
      }
    }
    List<NamedRollUp> all = new ArrayList<>();
    given.forEach(
        (name, own) -> {
          String flag = "--" + PREFIX + name;
          String urls = own.getOrDefault(JobOption.RESULTS_TO.key(), "");
          if (urls.isEmpty()) {
            problems.add(flag + ".resultsTo is required: the sink that the roll-up is kept in");
          } else if (own.size() == 1) {
            problems.add(
                flag
                    + " would merge no rows; give it a window, such as 1d, or the key fields to"
                    + " keep as by");
          }
          OptionReader options =
              new OptionReader(settings.with(JobOption.RESULTS_TO, urls), problems, "");
          List<Endpoint> sinks =
              Destinations.read(options, JobOption.RESULTS_TO, flag + ".resultsTo");
          try {
            RollUpSpec spec = RollUpSpec.of(columns, own.get("window"), own.get("by"));
            policy.ifPresent(job -> spec.windows(job, settings, zone, TRIED_FROM));
            all.add(new NamedRollUp(name, spec, sinks));
          } catch (UserError e) {
            problems.add(PREFIX + name + ": " + e.getMessage());
          }
        });
    return List.copyOf(all);
  }
}
