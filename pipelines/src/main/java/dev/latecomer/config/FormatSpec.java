package dev.latecomer.config;

import dev.latecomer.problem.Words;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the user said about how a source is written. Whatever is null is to be detected. */
public record FormatSpec(
    @Nullable Boolean isJson,
    @Nullable Character delimiter,
    @Nullable String encoding,
    List<String> columns,
    @Nullable String timeFormat,
    @Nullable String arrivalFormat,
    @Nullable String decimalMark,
    ZoneId zone)
    implements Serializable {

  static FormatSpec read(OptionReader options) {
    Optional<String> format =
        options.choice(JobOption.INPUT_FORMAT, "csv", "tsv", "json", "jsonl", "ndjson");
    Optional<Character> delimiter =
        options
            .parsed(JobOption.DELIMITER, FormatSpec::delimiter)
            .or(() -> format.filter("tsv"::equals).map(tsv -> '\t'));
    List<String> columns = options.names(JobOption.COLUMNS);
    Optional<Boolean> isJson =
        format
            .map(name -> name.contains("json"))
            .or(
                () ->
                    delimiter.isPresent() || !columns.isEmpty()
                        ? Optional.of(false)
                        : Optional.empty());
    return new FormatSpec(
        isJson.orElse(null),
        delimiter.orElse(null),
        options.parsed(JobOption.ENCODING, FormatSpec::encoding).orElse(null),
        columns,
        options.text(JobOption.TIME_FORMAT).orElse(null),
        options.text(JobOption.ARRIVAL_FORMAT).orElse(null),
        options.choice(JobOption.DECIMAL_MARK, "point", "comma").orElse(null),
        zone(options));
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
