package dev.latecomer.config;

import dev.latecomer.plugin.Plugins;
import dev.latecomer.problem.Words;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the user said about how a source is written. Whatever is null is to be detected. */
public record FormatSpec(
    @Nullable String name,
    @Nullable Character delimiter,
    @Nullable String encoding,
    List<String> columns,
    @Nullable String escape,
    @Nullable String recordsAt,
    @Nullable String timeFormat,
    @Nullable String arrivalFormat,
    @Nullable String decimalMark,
    ZoneId zone)
    implements Serializable {

  public static final String CSV = "csv";
  public static final String JSON = "json";

  static FormatSpec read(OptionReader options) {
    Optional<String> format =
        options.choice(
            JobOption.INPUT_FORMAT,
            Plugins.of(FormatName.class).stream()
                .flatMap(known -> known.names().stream())
                .toArray(String[]::new));
    Optional<Character> delimiter =
        options
            .parsed(JobOption.DELIMITER, FormatSpec::delimiter)
            .or(() -> format.filter("tsv"::equals).map(tsv -> '\t'));
    List<String> columns = options.names(JobOption.COLUMNS);
    Optional<String> name =
        Plugins.of(FormatName.class).stream()
            .filter(known -> format.filter(known.names()::contains).isPresent())
            .map(known -> known.names().get(0))
            .findFirst()
            .or(
                () ->
                    delimiter.isPresent() || !columns.isEmpty()
                        ? Optional.of(CSV)
                        : Optional.empty());
    Optional<String> escape = options.choice(JobOption.ESCAPE, "quote", "backslash");
    Optional<String> recordsAt = options.text(JobOption.RECORDS_AT);
    if (escape.isPresent() && (name.equals(Optional.of(JSON)) || recordsAt.isPresent())) {
      options.problem("--escape is for CSV, and JSON has its own escapes; leave it out");
    }
    if (recordsAt.isPresent() && name.equals(Optional.of(CSV))) {
      options.problem(
          "--recordsAt names an array in JSON, but --inputFormat, --delimiter or --columns says"
              + " that the input is CSV; leave out one or the other");
    }
    if (recordsAt.isPresent()
        && options.text(JobOption.INPUT).filter(InputScheme::isLog).isPresent()) {
      options.problem(
          "--recordsAt is for files: a topic's value is one record, known by its offset. Send each"
              + " record as a value of its own, or name a field of one item, such as items.0.time");
    }
    return new FormatSpec(
        name.orElse(null),
        delimiter.orElse(null),
        options.parsed(JobOption.ENCODING, FormatSpec::encoding).orElse(null),
        columns,
        escape.orElse(null),
        recordsAt.orElse(null),
        options.text(JobOption.TIME_FORMAT).orElse(null),
        options.text(JobOption.ARRIVAL_FORMAT).orElse(null),
        options.choice(JobOption.DECIMAL_MARK, "point", "comma").orElse(null),
        zone(options));
  }

  public boolean hasBackslashEscapes() {
    return "backslash".equals(escape);
  }

  /** Those of the given options that mean something only for CSV. */
  public List<JobOption> csvOptions() {
    return Stream.of(
            delimiter == null ? null : JobOption.DELIMITER,
            columns.isEmpty() ? null : JobOption.COLUMNS,
            escape == null ? null : JobOption.ESCAPE)
        .filter(Objects::nonNull)
        .toList();
  }

  /** Whether enough was said to start on a stream that is still empty. */
  public boolean needsNoSample() {
    return timeFormat != null;
  }

  static ZoneId zone(OptionReader options) {
    return options
        .parsed(
            JobOption.TIME_ZONE,
            text -> {
              try {
                return ZoneId.of(text);
              } catch (DateTimeException e) {
                throw new IllegalArgumentException(
                    "no such time zone; use a name such as "
                        + Words.nearest(text, ZoneId.getAvailableZoneIds()).orElse("Europe/Oslo")
                        + ", or an offset such as +02:00",
                    e);
              }
            })
        .orElse(ZoneOffset.UTC);
  }

  private static char delimiter(String text) {
    if (text.equals("tab") || text.equals("\\t")) {
      return '\t';
    }
    if (text.length() != 1 || text.charAt(0) > 126 || "\"\r\n".contains(text)) {
      throw new IllegalArgumentException(
          "use one ASCII character other than a quote, or the word tab");
    }
    return text.charAt(0);
  }

  private static String encoding(String text) {
    try {
      return Charset.forName(text).name();
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "no such encoding; use one such as UTF-8, UTF-16 or windows-1252", e);
    }
  }
}
