package dev.latecomer.config;

import dev.latecomer.problem.Problems;
import dev.latecomer.problem.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds what may be a secret in an option that goes to a client, and is not written as a reference.
 * Every part of such an option is taken for one unless it is known not to be.
 */
public final class LiteralSecrets {
  private static final String REFERENCE = "\\$\\{[^}]*}";
  private static final Pattern JAAS_OPTION =
      Pattern.compile(
          "([\\w.-]+)\\s*=\\s*(\"(?:\\\\.|[^\"\\\\])*+\"|'[^']*'|"
              + REFERENCE
              + "(?![^\\s;])|[^\\s;]+)");
  private static final Pattern JAAS_MODULES =
      Pattern.compile("(?i)(\\s*[\\w.$]+\\s+(required|requisite|sufficient|optional)\\s*;?)+\\s*");
  private static final Pattern PLAIN_JAAS_OPTION =
      Pattern.compile(
          "(?i)username|principal|keyTab|ticketCache|serviceName|clientId|scope"
              + "|extension_(logicalCluster|identityPoolId)"
              + "|aws(ProfileName|RoleArn|RoleSessionName|StsRegion|MaxRetries|MaxBackOffTimeMs)");
  private static final Pattern USER_INFO =
      Pattern.compile(
          "(?<=://)(?:[^/@:?${]*:|" + REFERENCE + ":)?((?:" + REFERENCE + "|[^/@])*+)(?=@)");
  private static final Pattern PARAMETER =
      Pattern.compile("(?<=[?&;])([^=&;?]*)=((?:" + REFERENCE + "|[^&;])*+)");
  private static final Pattern PATH_WITH_PASSWORD =
      Pattern.compile("(?s)(s3|gs|https?)://[^/@:]*:(?!\\d+/).*@.*");

  private final String option;

  /** The parts that were hidden, in words. */
  private final List<String> found = new ArrayList<>();

  private LiteralSecrets(String option) {
    this.option = option;
  }

  /** Notes a mistake for each option that has one. No message quotes a value. */
  public static void refuse(Settings settings, Problems problems) {
    Stream.concat(Stream.of(settings.values()), settings.sources().values().stream())
        .flatMap(options -> options.entrySet().stream())
        .forEach(given -> new LiteralSecrets(given.getKey()).refuse(given.getValue(), problems));
  }

  private void refuse(String value, Problems problems) {
    if (!hideIn(value).equals(value)) {
      problems.add(
          ("--%s would store what may be a secret with the job's options; write"
                  + " ${env:NAME} or ${file:PATH} in place of its %s")
              .formatted(Words.harmless(option), Words.harmless(String.join(" and ", found))));
    } else if (LookupSpec.ownName(option).matches("input|output")
        && PATH_WITH_PASSWORD.matcher(value).matches()) {
      problems.add(
          ("--%s takes no user or password in its URL; a store is reached with its usual"
                  + " credentials")
              .formatted(option));
    }
  }

  /**
   * The settings with a reference in the place of each, to an environment variable that is named
   * for the option and the part, such as {@code KAFKA_SASL_JAAS_CONFIG_TOKEN}.
   */
  public static Settings hidden(Settings settings) {
    return settings.editing(
        options -> options.replaceAll((name, value) -> new LiteralSecrets(name).hideIn(value)));
  }

  /** Whether an option goes to a client, and is not known to be free of secrets. */
  public static boolean isCredential(String option) {
    return Scheme.readersOf(option).stream()
        .anyMatch(
            scheme ->
                !scheme.isPlain(option.substring(scheme.propertyPrefix().orElseThrow().length())));
  }

  private String hideIn(String value) {
    if (isCredential(option)) {
      boolean isJaas =
          option.endsWith("jaas.config")
              && JAAS_MODULES.matcher(JAAS_OPTION.matcher(value).replaceAll("")).matches();
      return isJaas
          ? hideParts(value, JAAS_OPTION, PLAIN_JAAS_OPTION.asMatchPredicate())
          : hide("value", value);
    } else if (Scheme.isProperty(option)) {
      return value.matches("(?s)jdbc:.*|\\w+://.*") ? hideInUrl(value) : value;
    }
    return Destinations.holdsUrls(option)
        ? Destinations.split(value).stream()
            .map(this::hideInDestination)
            .collect(Collectors.joining(","))
        : value;
  }

  /** One that its sink refuses is never stored, and that refusal says more. */
  private String hideInDestination(String url) {
    return Scheme.find(SinkScheme.class, url)
            .filter(sink -> sink.mistakes(url).isEmpty())
            .isPresent()
        ? hideInUrl(url)
        : url;
  }

  private String hideInUrl(String url) {
    Optional<SinkScheme> scheme = Scheme.find(SinkScheme.class, url);
    return hideParts(
        USER_INFO.matcher(url).replaceAll(user -> replaced(user, 1, "password")),
        PARAMETER,
        name -> scheme.map(known -> known.isPlain(name)).orElse(name.matches("(?i)user(name)?")));
  }

  private String hideParts(String text, Pattern part, Predicate<String> isPlain) {
    return part.matcher(text)
        .replaceAll(
            one ->
                isPlain.test(one.group(1))
                    ? Matcher.quoteReplacement(one.group())
                    : replaced(one, 2, one.group(1)));
  }

  /** The match, whose last group is a value, as a replacement with that value hidden. */
  private String replaced(MatchResult match, int value, String part) {
    return Matcher.quoteReplacement(
        match.group().substring(0, match.start(value) - match.start())
            + hide(part, match.group(value)));
  }

  private String hide(String part, String value) {
    String quote = value.matches("(?s)([\"']).*\\1") ? value.substring(0, 1) : "";
    String bare = value.substring(quote.length(), value.length() - quote.length());
    if (bare.matches("(?i)|true|false") || Secrets.isOnlyReferenced(bare)) {
      return value;
    }
    found.add(part);
    String variable = (option + (part.equals("value") ? "" : "_" + part)).replaceAll("\\W", "_");
    return quote + "${env:" + variable.toUpperCase(Locale.ROOT) + "}" + quote;
  }
}
