package dev.latecomer.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.latecomer.event.Original;
import dev.latecomer.problem.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The wanted values of JSON records. A field's exact name wins; otherwise dots step into objects.
 */
final class JsonFields implements Fields {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder().maxNestingDepth(Limits.NESTING).build())
          // Otherwise a record that starts with a zero byte is taken for UTF-16.
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .build();
  private static final int REMEMBERED_NAMES = 2000;

  /** What is wanted under one name: some fields' values, or something deeper. */
  @SuppressWarnings("ArrayRecordComponent") // Read for every field of every record.
  private record Step(int[] fields, @Nullable Level inside, int distance) {}

  /** The paths still to be matched inside one object. */
  private static final class Level {
    private final Map<Integer, String> paths = new HashMap<>();
    private final Map<String, Step> steps = new HashMap<>();

    Step step(String name) {
      Step step = steps.get(name);
      if (step == null) {
        String folded = FieldNames.folded(name);
        Level inside = new Level();
        paths.forEach(
            (field, path) -> {
              for (int dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
                if (FieldNames.folded(path.substring(0, dot)).equals(folded)) {
                  inside.paths.put(field, path.substring(dot + 1));
                }
              }
            });
        int[] fields =
            paths.entrySet().stream()
                .filter(path -> FieldNames.folded(path.getValue()).equals(folded))
                .mapToInt(Map.Entry::getKey)
                .toArray();
        boolean isExact =
            paths.values().stream()
                .anyMatch(path -> path.equals(name) || path.startsWith(name + "."));
        step =
            new Step(fields, inside.paths.isEmpty() ? null : inside, isExact ? 1 : Limits.NESTING);
        if (steps.size() < REMEMBERED_NAMES) {
          steps.put(name, step);
        }
      }
      return step;
    }
  }

  private final List<String> wanted;
  private final Level top = new Level();
  private final String[] texts;
  private final JsonToken[] tokens;

  /** How poor each match is: by its depth, and far more by a name that differs in case. */
  private final int[] distances;

  private final FlatJson flat = new FlatJson();
  private final Utf8View view = new Utf8View();

  /** In a flat record, the member that holds each field; otherwise -1. */
  private final int[] members;

  private Original current = Original.whole("", 0, new byte[0]);

  JsonFields(List<String> wanted) {
    this.wanted = wanted;
    texts = new String[wanted.size()];
    tokens = new JsonToken[wanted.size()];
    distances = new int[wanted.size()];
    members = new int[wanted.size()];
    for (int i = 0; i < wanted.size(); i++) {
      top.paths.put(i, wanted.get(i));
    }
  }

  @Override
  public void load(Original record) throws BadValue {
    current = record;
    Arrays.fill(texts, "");
    Arrays.fill(tokens, JsonToken.NOT_AVAILABLE);
    Arrays.fill(distances, Integer.MAX_VALUE);
    Arrays.fill(members, -1);
    int count = flat.scan(record);
    if (count > 0) {
      readFlat(count);
    } else {
      parse(record);
    }
  }

  private void readFlat(int count) {
    for (int member = 0; member < count; member++) {
      flat.name(member, view);
      Step step = top.step(view.shared());
      for (int field : step.fields()) {
        if (claim(field, step.distance(), flat.token(member))) {
          members[field] = member;
        }
      }
    }
  }

  private void parse(Original record) throws BadValue {
    try (JsonParser json = open(record)) {
      if (json.nextToken() != JsonToken.START_OBJECT) {
        throw new BadValue("it is not a JSON object");
      }
      readObject(json, top, 0);
      if (json.nextToken() != null) {
        throw new BadValue("more follows the JSON object; put each object on its own line");
      }
    } catch (StreamConstraintsException e) {
      throw new BadValue(
          "it is over a limit: " + e.getOriginalMessage().replaceFirst(", from `.*`", ""));
    } catch (JsonProcessingException e) {
      throw new BadValue(
          "it is not valid JSON: "
              + Words.harmless(
                  e.getOriginalMessage()
                      .replaceFirst("(?s)( \\((start marker|for ).*|: enable .*|\n.*)", "")));
    } catch (IOException e) {
      throw new BadValue("it is not valid JSON: " + e.getMessage());
    }
  }

  private static JsonParser open(Original record) throws IOException {
    return JSON.createParser(record.buffer(), record.from(), record.length());
  }

  private void readObject(JsonParser json, Level level, int distanceSoFar) throws IOException {
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      Step step = level.step(name);
      int distance = distanceSoFar + step.distance();
      JsonToken token = json.nextToken();
      for (int field : step.fields()) {
        if (claim(field, distance, token)) {
          texts[field] = token == JsonToken.VALUE_NULL ? "" : json.getText();
        }
      }
      if (token == JsonToken.START_OBJECT && step.inside() != null) {
        readObject(json, step.inside(), distance);
      } else {
        json.skipChildren();
      }
    }
  }

  /** Gives the field to this member, unless an earlier one matches it better. */
  private boolean claim(int field, int distance, JsonToken token) {
    if (distance > distances[field]) {
      return false;
    }
    distances[field] = distance;
    tokens[field] = token;
    return true;
  }

  @Override
  public CharSequence text(int field) throws BadValue {
    if (members[field] >= 0) {
      flat.value(members[field], view);
      return view;
    }
    if (tokens[field].isStructStart()) {
      throw new BadValue(
          wanted.get(field)
              + " holds an object or a list, not a value; name a field inside it with a dot");
    }
    return texts[field];
  }

  @Override
  public boolean isTypedNumber(int field) {
    return tokens[field].isNumeric();
  }

  @Override
  public boolean has(int field) {
    return tokens[field] != JsonToken.NOT_AVAILABLE;
  }

  @Override
  public List<String> names() {
    List<String> names = new ArrayList<>();
    try (JsonParser json = open(current)) {
      for (JsonToken token = json.nextToken();
          token != null && names.size() < REMEMBERED_NAMES;
          token = json.nextToken()) {
        if (token.isScalarValue() || token == JsonToken.START_ARRAY) {
          json.skipChildren();
          names.add(
              json.getParsingContext()
                  .pathAsPointer()
                  .toString()
                  .replaceFirst("^/", "")
                  .replace('/', '.')
                  .replace("~1", "/")
                  .replace("~0", "~"));
        }
      }
    } catch (IOException e) {
      return names; // Those before the fault are still worth suggesting.
    }
    return names;
  }
}
