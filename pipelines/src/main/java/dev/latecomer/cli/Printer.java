package dev.latecomer.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Json;
import java.io.BufferedOutputStream;
import java.io.BufferedWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Prints rows as they come, so that users' text stays text in a terminal and in a spreadsheet. */
final class Printer implements Closeable {
  /** A table's columns are sized by this many rows at a time. */
  private static final int PAGE = 1000;

  private static final int WIDEST = 100;
  private static final Pattern FORMULA =
      Pattern.compile("^(?!-\\d+(\\.\\d+)?$)(\\s*[=+\\-@]|[\\t\\r])");

  /** A heading, and the path to its value in a row. */
  record Column(String heading, List<String> path) {
    static List<Column> named(String... names) {
      return Stream.of(names).map(name -> new Column(name, List.of(name))).toList();
    }

    static List<Column> inside(String object, String headingPrefix, List<String> names) {
      return names.stream()
          .map(name -> new Column(headingPrefix + name, List.of(object, name)))
          .toList();
    }

    JsonNode in(JsonNode row) {
      JsonNode value = row;
      for (String step : path) {
        value = value.path(step);
      }
      return value;
    }
  }

  /** The reader has gone, as when the output is piped to head. */
  static final class OutputClosed extends IOException {
    private static final long serialVersionUID = 1;
  }

  private final PrintStream target;
  private final OutputStream bytes;
  private final Writer out;
  private final FormatOption.Format format;
  private final List<Column> columns;
  private final CsvWriter csv;
  private final List<List<JsonNode>> page = new ArrayList<>();
  private final int[] widths;
  private long rows;

  Printer(PrintStream target, FormatOption.Format format, List<Column> columns) {
    this.target = target;
    this.bytes = new BufferedOutputStream(target, 1 << 16);
    this.out = new BufferedWriter(new OutputStreamWriter(bytes, UTF_8));
    this.format = format;
    this.columns = columns;
    this.csv = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).bufferSize(0).build(out);
    this.widths = new int[columns.size()];
    if (format == FormatOption.Format.CSV) {
      csv.writeRecord(columns.stream().map(column -> inert(column.heading())).toList());
    }
    page.add(columns.stream().<JsonNode>map(column -> TextNode.valueOf(column.heading())).toList());
  }

  /** Prints one JSON object. */
  void print(byte[] json) throws IOException {
    if (format == FormatOption.Format.JSON) {
      bytes.write(json);
      bytes.write('\n');
    } else {
      JsonNode row = Json.MAPPER.readTree(json);
      List<JsonNode> cells = columns.stream().map(column -> column.in(row)).toList();
      if (format == FormatOption.Format.CSV) {
        csv.writeRecord(
            cells.stream()
                .map(cell -> cell.isTextual() ? inert(cell.textValue()) : text(cell))
                .toList());
      } else {
        page.add(cells);
      }
    }
    if (++rows % PAGE == 0) {
      flush();
    }
  }

  @Override
  public void close() throws IOException {
    flush();
  }

  private void flush() throws IOException {
    if (format == FormatOption.Format.TABLE) {
      printPage();
    }
    out.flush();
    if (target.checkError()) {
      throw new OutputClosed();
    }
  }

  private void printPage() throws IOException {
    boolean[] isNumeric = new boolean[widths.length];
    for (List<JsonNode> row : page) {
      for (int i = 0; i < widths.length; i++) {
        widths[i] = Math.max(widths[i], shown(row.get(i)).length());
        isNumeric[i] |= row.get(i).isNumber();
      }
    }
    for (List<JsonNode> row : page) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        String cell = shown(row.get(i));
        String padding = " ".repeat(widths[i] - cell.length());
        line.append(isNumeric[i] ? padding + cell : cell + padding).append("  ");
      }
      out.write(line.toString().stripTrailing() + "\n");
    }
    page.clear();
  }

  private static String shown(JsonNode cell) {
    String text = text(cell);
    return Words.harmless(
        cell.isTextual() && text.length() > 2 * WIDEST
            ? text.substring(0, 2 * WIDEST) + "..."
            : text);
  }

  private static String text(JsonNode cell) {
    return cell.isNull() || cell.isMissingNode()
        ? ""
        : cell.isNumber()
            ? cell.decimalValue().toPlainString()
            : cell.isValueNode() ? cell.asText() : cell.toString();
  }

  /** A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
  private static String inert(String text) {
    return FORMULA.matcher(text).find() ? "'" + text : text;
  }
}
