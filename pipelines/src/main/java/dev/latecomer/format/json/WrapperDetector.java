package dev.latecomer.format.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.latecomer.columnar.Original;
import dev.latecomer.config.FieldSpec;
import dev.latecomer.format.FieldNames;
import dev.latecomer.format.Head;
import dev.latecomer.format.Layout;
import dev.latecomer.format.text.RecordScanner;
import dev.latecomer.format.text.Splitter;
import dev.latecomer.format.value.BadValue;
import dev.latecomer.problem.UserError;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Finds out, from the start of a JSON file, whether its records are in an array inside objects.
 *
 * <p>Outer objects that have the time field are the records, but a lone one gives way to its array
 * if only the items have a wanted field. An array that starts after the first megabyte is not
 * found.
 */
final class WrapperDetector {
  private static final Pattern LINE_AFTER_LINE = Pattern.compile("}[ \\t]*+[\\r\\n]++[ \\t]*+\\{");

  private final Head head;
  private final FieldSpec wanted;

  WrapperDetector(Head head, FieldSpec wanted) {

    this.head = head;
    this.wanted = wanted;
  }

  /** The layout with the records where the user said. */
  Layout given(Layout plain, String path) throws IOException {
    WrapperSplitter survey = new WrapperSplitter(null, null);
    visit(survey, 0, record -> true);
    List<Integer> matches = FieldNames.matches(survey.arrays(), path);
    return JsonFormat.wrapped(
        plain,
        new Layout.Wrapper(matches.size() == 1 ? survey.arrays().get(matches.get(0)) : path, null));
  }

  /**
   * The outer objects are the records if they have the time field. A lone one is a wrapper all the
   * same, if it lacks a wanted field that the items of its array have.
   */
  Layout detect(Layout plain) throws IOException {
    Sighting outer = new Sighting();
    // Line by line, a wrapper's items would look like the outer objects.
    visit(
        new JsonValueSplitter(plain.kind().equals(JsonFormat.ARRAY)),
        plain.dataOffset(),
        outer::wantsMoreAfter);
    if (outer.hasDamagedLine || (outer.fields.get(0) && (outer.records > 1 || outer.hasAll()))) {
      return plain;
    }
    WrapperSplitter survey = new WrapperSplitter(null, wanted.all().get(0));
    visit(survey, 0, record -> true);
    List<String> paths = new ArrayList<>();
    for (String path : survey.timedArrays()) {
      if (!outer.fields.get(0) || hasMoreFields(path, outer)) {
        paths.add(path);
      }
    }
    if (paths.size() > 1) {
      throw new UserError(head.name() + ": " + WrapperSplitter.ambiguity(paths));
    }
    return paths.isEmpty()
        ? plain
        : JsonFormat.wrapped(plain, new Layout.Wrapper(paths.get(0), wanted.all().get(0)));
  }

  private boolean hasMoreFields(String path, Sighting outer) throws IOException {
    Sighting items = new Sighting();
    visit(new WrapperSplitter(path, null), 0, items::wantsMoreAfter);
    items.fields.andNot(outer.fields);
    return !items.fields.isEmpty();
  }

  private void visit(Splitter splitter, long offset, Predicate<Original> wantsMore)
      throws IOException {
    InputStream in = new ByteArrayInputStream(head.text());
    in.skipNBytes(offset);
    RecordScanner scanner =
        new RecordScanner(head.name(), in, splitter, head.skipsMarks(), offset, 1);
    try {
      Original record = scanner.next();
      while (record != null && wantsMore.test(record)) {
        record = scanner.next();
      }
    } catch (BadValue e) {
      // The head ends anywhere. If the fault is the file's own, reading it says so.
    }
  }

  /** Which of the wanted fields some records have. */
  private final class Sighting {
    private final JsonFields reader = JsonFields.forLooking(wanted.all());
    final BitSet fields = new BitSet();
    int records;

    /** Objects on lines of their own with no comma between are JSON Lines after an unclosed one. */
    boolean hasDamagedLine;

    boolean wantsMoreAfter(Original record) {
      records++;
      hasDamagedLine |= LINE_AFTER_LINE.matcher(new String(record.bytes(), ISO_8859_1)).find();
      reader.look(record);
      IntStream.range(0, wanted.all().size()).filter(reader::has).forEach(fields::set);
      return !fields.get(0) || records == 1;
    }

    boolean hasAll() {
      return fields.cardinality() == wanted.all().size();
    }
  }
}
