package dev.latecomer.format;

import dev.latecomer.event.Original;
import java.io.Serializable;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How one file or topic lays out its records.
 *
 * @param dataOffset where the records start in the text as UTF-8, after any title and header
 * @param hasBackslashEscapes whether a backslash in CSV escapes a quote, a delimiter or itself
 * @param wrapper where the records are inside the JSON objects, if they are not those objects
 * @param exactNames for a topic, the wanted names that its sample spells exactly
 */
public record Layout(
    Kind kind,
    String encoding,
    char delimiter,
    List<String> header,
    long dataOffset,
    long dataLine,
    boolean hasBackslashEscapes,
    @Nullable Wrapper wrapper,
    @Nullable List<String> exactNames)
    implements Serializable {
  /** The syntax. */
  public enum Kind {
    CSV,
    JSON_LINES,
    JSON_ARRAY,
    JSON_OBJECTS
  }

  /**
   * The array that holds the records.
   *
   * @param guessedFrom the time field, if the array was chosen for being the only one that has it
   */
  public record Wrapper(String path, @Nullable String guessedFrom) implements Serializable {}

  public static Layout jsonLines(String encoding) {
    return json(Kind.JSON_LINES, encoding, 0, 1);
  }

  static Layout json(Kind kind, String encoding, long dataOffset, long dataLine) {
    return new Layout(kind, encoding, ',', List.of(), dataOffset, dataLine, false, null, null);
  }

  static Layout csv(
      String encoding,
      char delimiter,
      boolean hasBackslashEscapes,
      List<String> header,
      long dataOffset,
      long dataLine) {
    return new Layout(
        Kind.CSV,
        encoding,
        delimiter,
        header,
        dataOffset,
        dataLine,
        hasBackslashEscapes,
        null,
        null);
  }

  Layout wrapped(Wrapper records) {
    return new Layout(Kind.JSON_OBJECTS, encoding, ',', List.of(), 0, 1, false, records, null);
  }

  /** This layout for a topic, whose sample must speak for the records that are still to come. */
  public Layout forTopic(String charset, List<String> wanted, List<Original> sample) {
    if (kind == Kind.CSV) {
      return csv(charset, delimiter, hasBackslashEscapes, header, 0, 1);
    }
    List<String> exact =
        wanted.stream()
            .distinct()
            .filter(name -> sample.stream().anyMatch(new ExactName(name)::isIn))
            .toList();
    return new Layout(Kind.JSON_LINES, charset, ',', List.of(), 0, 1, false, null, exact);
  }

  public boolean hasSemicolons() {
    return kind == Kind.CSV && delimiter == ';';
  }

  /** A reader of fields, for records that come one at a time. */
  public Fields fields(List<String> wanted) {
    return fields(splitter(), wanted, name -> exactNames != null && exactNames.contains(name));
  }

  Fields fields(Splitter splitter, List<String> wanted, Predicate<String> inputHasExactly) {
    TextCheck text = new TextCheck(encoding);
    return splitter instanceof CsvRow row
        ? new CsvFields(row, header, wanted, text)
        : new JsonFields(wanted, inputHasExactly, splitter, text);
  }

  Splitter splitter() {
    if (wrapper != null) {
      return new WrapperSplitter(wrapper.path(), wrapper.guessedFrom());
    }
    return switch (kind) {
      case CSV -> new CsvRow(delimiter, hasBackslashEscapes);
      case JSON_LINES -> new LineSplitter();
      case JSON_ARRAY, JSON_OBJECTS -> new JsonValueSplitter(kind == Kind.JSON_ARRAY);
    };
  }

  public String describe() {
    String syntax =
        switch (kind) {
          case CSV -> delimiter == '\t' ? "TSV" : "CSV with delimiter '" + delimiter + "'";
          case JSON_LINES -> "JSON Lines";
          case JSON_ARRAY -> "a JSON array";
          case JSON_OBJECTS ->
              wrapper == null ? "JSON objects" : "JSON with its records at " + wrapper.path();
        };
    return syntax
        + ", "
        + encoding
        + (kind == Kind.CSV && dataLine > 2 ? ", header ending on line " + (dataLine - 1) : "");
  }
}
