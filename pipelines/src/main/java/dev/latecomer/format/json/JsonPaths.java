package dev.latecomer.format.json;

import dev.latecomer.columnar.Dictionary;
import dev.latecomer.format.FieldNames;
import dev.latecomer.format.value.Limits;
import dev.latecomer.format.value.Utf8View;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The wanted fields that are still to be found inside one JSON object or array. */
final class JsonPaths {
  /** Added to the distance of a match in which some name differs in case or outer spaces. */
  static final int INEXACT = Limits.NESTING + 1;

  private static final int REMEMBERED_NAMES = 2000;
  private static final Pattern INDEX = Pattern.compile("(\\d{1,9})(\\..*)?");

  /**
   * What is wanted under one name: some fields' values, or something deeper.
   *
   * @param distances for each field, how poor the match is: by its depth, and far more if inexact
   */
  @SuppressWarnings("ArrayRecordComponent") // Read for every field of every record.
  record Step(int[] fields, int[] distances, @Nullable JsonPaths inside) {}

  /** The rest of a field's path, and whether the names that led here were exact. */
  private record Rest(int field, String path, boolean isExact) {}

  private final List<Rest> rests;
  private final int depth;
  private final int lastIndex;
  private final Dictionary seen = new Dictionary();
  private final List<Step> stepsByCode = new ArrayList<>();
  private final Map<String, Step> steps = new HashMap<>();

  private JsonPaths(List<Rest> rests, int depth) {
    this.rests = rests;
    this.depth = depth;
    this.lastIndex =
        rests.stream()
            .map(rest -> INDEX.matcher(rest.path()))
            .filter(Matcher::matches)
            .mapToInt(index -> Integer.parseInt(index.group(1)))
            .max()
            .orElse(-1);
  }

  static JsonPaths of(List<String> wanted) {
    return new JsonPaths(
        IntStream.range(0, wanted.size()).mapToObj(i -> new Rest(i, wanted.get(i), true)).toList(),
        0);
  }

  /** The last item of an array that anything is wanted from, or -1. */
  int lastIndex() {
    return lastIndex;
  }

  /** The same as for a string, without making one for a name that was seen before. */
  Step step(Utf8View name) {
    int code = seen.find(name.bytes(), name.from(), name.to());
    if (code >= 0) {
      return stepsByCode.get(code);
    }
    Step step = step(name.toString());
    if (seen.size() < REMEMBERED_NAMES) {
      stepsByCode.add(seen.codeOf(name.bytes(), name.from(), name.to()), step);
    }
    return step;
  }

  Step step(String name) {
    Step step = steps.get(name);
    if (step == null) {
      step = match(name);
      if (steps.size() < REMEMBERED_NAMES) {
        steps.put(name, step);
      }
    }
    return step;
  }

  private Step match(String name) {
    String folded = FieldNames.folded(name);
    List<Rest> here = new ArrayList<>();
    List<Rest> deeper = new ArrayList<>();
    for (Rest rest : rests) {
      String path = rest.path();
      if (FieldNames.folded(path).equals(folded)) {
        here.add(rest);
      }
      for (int dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
        String first = path.substring(0, dot);
        if (FieldNames.folded(first).equals(folded)) {
          deeper.add(
              new Rest(
                  rest.field(), path.substring(dot + 1), rest.isExact() && first.equals(name)));
        }
      }
    }
    return new Step(
        here.stream().mapToInt(Rest::field).toArray(),
        here.stream()
            .mapToInt(rest -> depth + (rest.isExact() && rest.path().equals(name) ? 0 : INEXACT))
            .toArray(),
        deeper.isEmpty() ? null : new JsonPaths(deeper, depth + 1));
  }
}
