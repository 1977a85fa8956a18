package dev.latecomer.problem;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The connectors that are too heavy to load for every job. */
public enum OptionalModule {
  PARQUET(),
  AWS("s3://", "kinesis:", "dynamodb:"),
  REDIS("redis:", "rediss:"),
  LINEAGE(),
  ICEBERG("iceberg:"),
  DELTA("delta:");

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> prefixes;

  OptionalModule(String... prefixes) {
    this.prefixes = List.of(prefixes);
  }

  /** The one that knows a URL. */
  public static Optional<OptionalModule> of(String url) {
    return Stream.of(values())
        .filter(module -> module.prefixes.stream().anyMatch(url::startsWith))
        .findFirst();
  }

  public static Stream<String> prefixes() {
    return Stream.of(values()).flatMap(module -> module.prefixes.stream());
  }

  /** Words to follow the name of what needs it. */
  public String isNeeded() {
    String name = name().toLowerCase(Locale.ROOT);
    return "needs the "
        + name
        + " module, which is not loaded; run the command again with LATECOMER_MODULES="
        + name
        + ", or put dev.latecomer:latecomer-"
        + name
        + " on the class path";
  }
}
