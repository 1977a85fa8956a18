package dev.latecomer.format;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.latecomer.config.SourceSpec;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one file or log lays out its records. A job's folder keeps that of a log.
 *
 * @param kind its format's name in capitals, with any variant after an underscore
 * @param dataOffset where the records start in the text as UTF-8, after any title and header
 * @param hasBackslashEscapes whether a backslash in CSV escapes a quote, a delimiter or itself
 * @param wrapper where the records are inside the JSON objects, if they are not those objects
 * @param exactNames for a log, the wanted names that its sample spells exactly
 */
public record Layout(
    String kind,
    String encoding,
    char delimiter,
    List<String> header,
    long dataOffset,
    long dataLine,
    boolean hasBackslashEscapes,
    @Nullable Wrapper wrapper,
    @Nullable List<String> exactNames)
    implements Serializable {
  public static final String CSV = "CSV";
  public static final String JSON_LINES = "JSON_LINES";
  public static final String AVRO = "AVRO";
  public static final String PARQUET = "PARQUET";

  /**
   * The array that holds the records.
   *
   * @param guessedFrom the time field, if the array was chosen for being the only one that has it
   */
  public record Wrapper(String path, @Nullable String guessedFrom) implements Serializable {}

  public static Layout jsonLines(String encoding) {
    return of(JSON_LINES, encoding, 0, 1);
  }

  public static Layout of(String kind, String encoding, long dataOffset, long dataLine) {
    return new Layout(kind, encoding, ',', List.of(), dataOffset, dataLine, false, null, null);
  }

  public static Layout csv(
      String encoding,
      char delimiter,
      boolean hasBackslashEscapes,
      List<String> header,
      long dataOffset,
      long dataLine) {
    return new Layout(
        CSV, encoding, delimiter, header, dataOffset, dataLine, hasBackslashEscapes, null, null);
  }

  public boolean hasSemicolons() {
    return kind.equals(CSV) && delimiter == ';';
  }

  /** A reader of fields, for records that come one at a time. */
  public Fields fields(List<String> wanted) {
    return Formats.of(this).fields(this, wanted);
  }

  /** The same for a source's messages, which may need its schema registry. */
  public Fields fields(SourceSpec source) {
    return Formats.of(this).fields(this, source);
  }

  /** Whether it has a schema, and is no text. */
  @JsonIgnore
  public boolean isTyped() {
    return kind.equals(AVRO) || kind.equals(PARQUET);
  }

  public String describe() {
    return Formats.of(this).describe(this)
        + (isTyped() ? "" : ", " + encoding)
        + (kind.equals(CSV) && dataLine > 2 ? ", header ending on line " + (dataLine - 1) : "");
  }
}
