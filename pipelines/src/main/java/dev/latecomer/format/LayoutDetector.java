package dev.latecomer.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.latecomer.config.FieldSpec;
import dev.latecomer.config.FormatSpec;
import dev.latecomer.event.Original;
import dev.latecomer.problem.Problems;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out a layout from the start of a text. */
public final class LayoutDetector {
  static final int HEAD_BYTES = 1 << 20;

  private static final int TITLE_ROWS = 100;
  private static final List<Character> DELIMITERS = List.of(',', ';', '\t', '|');
  private static final Pattern SEP_LINE =
      Pattern.compile("\"?sep=([\\t -~])\"?[\\r\\n]", Pattern.CASE_INSENSITIVE);
  private static final Pattern ARRAY_START = Pattern.compile("\\s*+\\[(?=\\s*+([{\\]]|$))");
  private static final Pattern INDENTED_OBJECT =
      Pattern.compile("\\s*+\\{[ \\t]*+[\\r\\n]++[ \\t]*+\"");
  private static final Pattern OBJECT_LINE =
      Pattern.compile("^[ \\t]*+\\{[ \\t]*+[\"}]", Pattern.MULTILINE);

  private record Candidate(Layout layout, long matched) {}

  private LayoutDetector() {}

  /**
   * Throws {@link UserError} if the text is not a table or JSON, or a table lacks a wanted field.
   */
  public static Layout detect(String name, byte[] rawHead, FormatSpec format, FieldSpec fields)
      throws IOException {
    Charset charset =
        format.encoding() == null ? Encodings.detect(rawHead) : Charset.forName(format.encoding());
    byte[] head = Encodings.asUtf8(new ByteArrayInputStream(rawHead), charset).readAllBytes();
    String start = new String(head, 0, Math.min(head.length, 8192), ISO_8859_1);
    refuseBinary(name, start);
    if (rawHead.length < HEAD_BYTES && new String(head, ISO_8859_1).isBlank()) {
      return Layout.jsonLines(charset.name());
    }
    Layout layout = syntax(name, head, start, charset.name(), format, fields);
    if (layout.kind() == Layout.Kind.CSV) {
      return layout;
    }
    WrapperDetector wrappers = new WrapperDetector(name, head, fields);
    return format.recordsAt() == null
        ? wrappers.detect(layout)
        : wrappers.given(layout, format.recordsAt());
  }

  private static Layout syntax(
      String name, byte[] head, String start, String encoding, FormatSpec format, FieldSpec fields)
      throws IOException {
    if (!Boolean.FALSE.equals(format.isJson())) {
      Matcher array = ARRAY_START.matcher(start);
      if (array.lookingAt()) {
        return Layout.json(
            Layout.Kind.JSON_ARRAY, encoding, array.end(), array.group().lines().count());
      } else if (INDENTED_OBJECT.matcher(start).lookingAt()) {
        return Layout.json(Layout.Kind.JSON_OBJECTS, encoding, 0, 1);
      } else if (format.isJson() != null || start.stripLeading().startsWith("{")) {
        return Layout.jsonLines(encoding);
      }
    }
    if (format.recordsAt() != null) {
      throw new UserError(
          name
              + " does not start as JSON does, and --recordsAt names an array in JSON; leave it out"
              + " for CSV");
    }
    try {
      return table(name, head, start, encoding, format, fields);
    } catch (UserError e) {
      // A JSON Lines file whose first line is damaged has no header to find.
      if (format.isJson() == null && OBJECT_LINE.matcher(start).find()) {
        return Layout.jsonLines(encoding);
      }
      boolean hasEscapedHeader =
          !format.hasBackslashEscapes()
              && !start.stripLeading().startsWith("{")
              && start.lines().limit(1).anyMatch(line -> line.contains("\\\""));
      throw hasEscapedHeader ? new UserError(e.getMessage() + CsvRow.USE_BACKSLASH, e) : e;
    }
  }

  private static void refuseBinary(String name, String start) {
    boolean isKnown =
        Stream.of("PK\3\4", "PAR1", "Obj\1", "%PDF", "BZh9").anyMatch(start::startsWith);
    if (isKnown || start.chars().filter(c -> c < '\t').count() * 50 > start.length()) {
      throw new UserError(name + " is not text; export it as CSV or JSON Lines, plain or gzipped");
    }
  }

  private static Layout table(
      String name, byte[] head, String start, String encoding, FormatSpec format, FieldSpec fields)
      throws IOException {
    Matcher sep = SEP_LINE.matcher(start);
    List<Character> delimiters =
        format.delimiter() != null
            ? List.of(format.delimiter())
            : sep.lookingAt() ? List.of(sep.group(1).charAt(0)) : DELIMITERS;
    List<Candidate> candidates = new ArrayList<>();
    for (char delimiter : delimiters) {
      addCandidates(name, head, encoding, delimiter, format, fields, candidates);
    }
    // The first row with the most wanted names is the header. Among equals, the widest is.
    Comparator<Candidate> better =
        Comparator.comparingLong(Candidate::matched)
            .thenComparingInt(candidate -> candidate.layout().header().size());
    Layout layout =
        candidates.stream()
            .reduce((first, second) -> better.compare(second, first) > 0 ? second : first)
            .orElseThrow(
                () ->
                    new UserError(
                        name
                            + " has no header row that can be read in its first megabyte; check"
                            + " --delimiter, or name the fields with --columns"))
            .layout();
    if (!format.columns().isEmpty()) {
      layout =
          Layout.csv(
              encoding, layout.delimiter(), format.hasBackslashEscapes(), format.columns(), 0, 1);
    }
    checkHeader(name, layout.header(), fields);
    return layout;
  }

  private static void addCandidates(
      String name,
      byte[] head,
      String encoding,
      char delimiter,
      FormatSpec format,
      FieldSpec fields,
      List<Candidate> candidates)
      throws IOException {
    CsvRow row = new CsvRow(delimiter, format.hasBackslashEscapes());
    RecordScanner scanner = new RecordScanner(name, new ByteArrayInputStream(head), row, 0, 1);
    Set<String> wanted = fields.all().stream().map(FieldNames::folded).collect(Collectors.toSet());
    for (int i = 0; i < TITLE_ROWS; i++) {
      try {
        Original record = scanner.next();
        if (record == null) {
          return;
        }
        row.load(record);
      } catch (BadValue strayQuote) {
        continue;
      }
      if (row.filledSize() > Limits.COLUMNS) {
        throw new UserError(
            name
                + " has over "
                + Words.number(Limits.COLUMNS)
                + " columns, which is the limit; check that its lines have ends");
      }
      List<String> cells = List.copyOf(row.cells().subList(0, row.filledSize()));
      long matched =
          format.columns().isEmpty()
              ? cells.stream().map(FieldNames::folded).distinct().filter(wanted::contains).count()
              : row.size() == format.columns().size() ? 1 : 0;
      candidates.add(
          new Candidate(
              Layout.csv(
                  encoding,
                  delimiter,
                  format.hasBackslashEscapes(),
                  cells,
                  scanner.offset(),
                  scanner.line()),
              matched));
      if (matched == wanted.size() && cells.size() > 1) {
        return;
      }
    }
  }

  private static void checkHeader(String name, List<String> header, FieldSpec fields) {
    Problems problems = new Problems();
    for (int i = 0; i < fields.all().size(); i++) {
      int found = FieldNames.matches(header, fields.all().get(i)).size();
      if (found == 0) {
        problems.add(FieldNames.missing(name, fields, i, header));
      } else if (found > 1) {
        problems.add(
            name
                + " has "
                + found
                + " columns named "
                + Words.quote(fields.all().get(i))
                + (header.contains(fields.all().get(i))
                    ? "; rename all but the one to use"
                    : " in other letter cases; give the exact name"));
      }
    }
    problems.throwIfAny();
  }
}
