package dev.latecomer.format;

import java.io.Serializable;
import java.util.List;

/**
 * How one file or topic lays out its records.
 *
 * @param dataOffset where the records start in the text as UTF-8, after any title and header
 */
public record Layout(
    Kind kind, String encoding, char delimiter, List<String> header, long dataOffset, long dataLine)
    implements Serializable {
  /** The syntax. */
  public enum Kind {
    CSV,
    JSON_LINES,
    JSON_ARRAY,
    JSON_OBJECTS
  }

  public static Layout jsonLines(String encoding) {
    return new Layout(Kind.JSON_LINES, encoding, ',', List.of(), 0, 1);
  }

  public boolean hasSemicolons() {
    return kind == Kind.CSV && delimiter == ';';
  }

  /** A reader of fields, for records that come one at a time. */
  public Fields fields(List<String> wanted) {
    return fields(splitter(), wanted);
  }

  Fields fields(Splitter splitter, List<String> wanted) {
    return splitter instanceof CsvRow row
        ? new CsvFields(row, header, wanted)
        : new JsonFields(wanted);
  }

  Splitter splitter() {
    return switch (kind) {
      case CSV -> new CsvRow(delimiter);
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
          case JSON_OBJECTS -> "JSON objects";
        };
    return syntax
        + ", "
        + encoding
        + (kind == Kind.CSV && dataLine > 2 ? ", header ending on line " + (dataLine - 1) : "");
  }
}
