package dev.latecomer.row;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.latecomer.measure.CountedIds;
import dev.latecomer.measure.Measure;
import dev.latecomer.measure.Totals;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gathers the fields of a stored row that make up its totals. */
final class StoredTotals {
  private final List<String> names;
  private final Totals totals;
  private final @Nullable Object[] values;
  private final Map<Integer, List<Object>> states = new HashMap<>();

  /** The names are those of the measures' columns. */
  StoredTotals(List<Measure> measures, List<String> names) {
    this.names = names;
    this.totals = new Totals(measures);
    this.values = new Object[names.size()];
  }

  boolean hasCount() {
    return totals.count() > 0;
  }

  /** Takes the parser's current value, or passes over it if it is none of these. */
  void read(String name, JsonParser json) throws IOException {
    int index = names.indexOf(name);
    if (name.equals("count")) {
      totals.restoreCount(json.getLongValue());
    } else if (name.equals("accumulator")) {
      readStates(json);
    } else if (index >= 0 && json.currentToken() != JsonToken.VALUE_NULL) {
      values[index] = valueAt(json);
    } else {
      json.skipChildren();
    }
  }

  Totals restored() {
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      if (value != null) {
        totals.restore(i, value, states.getOrDefault(i, List.of()));
      }
    }
    return totals;
  }

  private void readStates(JsonParser json) throws IOException {
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      json.nextToken();
      if (name.equals("digests")) {
        totals.ids().restoreDigests(json.getText());
        continue;
      }
      while (json.nextToken() != JsonToken.END_ARRAY) {
        if (name.equals("ids")) {
          totals.ids().add(json.getText(), CountedIds.UNKNOWN);
        } else {
          states
              .computeIfAbsent(names.indexOf(name), first -> new ArrayList<>())
              .add(valueAt(json));
        }
      }
    }
  }

  private static Object valueAt(JsonParser json) throws IOException {
    return json.currentToken() == JsonToken.VALUE_STRING ? json.getText() : json.getDecimalValue();
  }
}
