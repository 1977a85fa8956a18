package dev.latecomer.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Splitter;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.config.Columns;
import dev.latecomer.expected.Expectations;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Cell;
import dev.latecomer.row.Difference;
import dev.latecomer.row.Json;
import dev.latecomer.row.ResultRow;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.result.MissingRows;
import dev.latecomer.store.result.RollUp;
import dev.latecomer.store.result.RowChoice;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Adds expected values to printed rows, under a name of their own. */
final class ExpectedJson {

  static final String USUAL = "p2.5,p50,p97.5";

  private static final Pattern QUANTILE = Pattern.compile("p\\d{1,2}(\\.\\d{1,3})?");
  private static final byte[] FIELD = ",\"expected\":".getBytes(UTF_8);
  private static final byte[] NO_VALUES = "null}".getBytes(UTF_8);
  private static final byte[] END = "}}}".getBytes(UTF_8);

  private final List<String> names;
  private final double[] levels;
  private final Columns columns;
  private final List<String> figures;
  private final Expectations expectations;

  /** For each figure and quantile, the JSON that stands before its value. */
  private final List<byte[]> labels = new ArrayList<>();

  /** The rows are the job's own, as of the time. */
  ExpectedJson(
      String quantiles,
      JobFolder folder,
      @Nullable Instant asOf,
      RollUp.RowSource rows,
      @Nullable RollUp rollUp,
      RowChoice choice)
      throws IOException {
    names =
        Splitter.on(',')
            .trimResults()
            .splitToStream(quantiles.isEmpty() ? USUAL : quantiles)
            .distinct()
            .toList();
    levels = names.stream().mapToDouble(ExpectedJson::levelOf).toArray();
    columns = folder.job().columns();
    figures = Layout.addedNames(columns);
    for (String figure : figures) {
      String before = (labels.isEmpty() ? "{" : "},") + new TextNode(figure) + ":{";
      for (String name : names) {
        labels.add((before + new TextNode(name) + ":").getBytes(UTF_8));
        before = ",";
      }
    }
    expectations = new Expectations(folder, asOf, rows, rollUp, choice);
  }

  private static double levelOf(String name) {
    double level =
        QUANTILE.matcher(name).matches() ? Double.parseDouble(name.substring(1)) / 100 : 0;
    if (level == 0) {
      throw new UserError(
          "--expected: "
              + Words.quote(name)
              + " is no quantile; write some between p0 and p100, such as p10,p50,p90");
    }
    return level;
  }

  Layout layout() {
    List<Layout.Column> all = new ArrayList<>();
    for (String figure : figures) {
      JsonPointer place = JsonPointer.compile("/expected").appendProperty(figure);
      names.forEach(
          name ->
              all.add(
                  new Layout.Column(
                      "expected." + figure + "." + name, place.appendProperty(name))));
    }
    return new Layout(all);
  }

  /** {@link Expectations#openRows}, in order. */
  Iterator<Cell> openRows() {
    return expectations.openRows().stream().sorted(MissingRows.IN_ORDER).iterator();
  }

  /** A row whose counted figures are not known gets nulls for them. */
  @SuppressWarnings("BigDecimalEquals") // The scale is printed too.
  byte[] addTo(byte[] printed, ResultRow row, boolean isKnown) throws IOException {
    byte[] counted = printed;
    if (!isKnown) {
      ObjectNode json = Json.MAPPER.readValue(printed, ObjectNode.class);
      Layout.valueNames(columns).forEach(json::putNull);
      counted = Json.bytes(json);
    }
    ByteWriter out = new ByteWriter(2 * counted.length);
    out.put(counted, 0, counted.length - 1);
    out.put(FIELD);
    List<List<BigDecimal>> values =
        expectations.of(row.cell(), Difference.of(row.totals(), columns), levels);
    BigDecimal last = null;
    byte[] text = {};
    for (int i = 0; values != null && i < labels.size(); i++) {
      BigDecimal value = values.get(i / levels.length).get(i % levels.length);
      // Most rows are complete, so their quantiles are all the same.
      if (!value.equals(last)) {
        text = value.toPlainString().getBytes(UTF_8);
        last = value;
      }
      out.put(labels.get(i));
      out.put(text);
    }
    out.put(values == null ? NO_VALUES : END);
    return out.toByteArray();
  }

  List<String> notes() {
    return expectations.notes();
  }
}
