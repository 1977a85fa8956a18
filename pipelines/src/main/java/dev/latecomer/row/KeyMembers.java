package dev.latecomer.row;

import dev.latecomer.columnar.Keys;
import dev.latecomer.config.Columns;
import java.io.IOException;
import java.util.Arrays;

/** Reads the key of a stored line, in the form that result rows have it. Not thread-safe. */
public final class KeyMembers {
  private final JsonMembers members;
  private final String[] parts;

  public KeyMembers(Columns columns) {
    members = new JsonMembers(columns.keyFields());
    parts = new String[columns.keyFields().size()];
  }

  /** Empty if the line has none. */
  public String read(JsonMembers line, int member) throws IOException {
    if (!line.has(member)) {
      return "";
    }
    members.scanInside(line, member);
    for (int i = 0; i < parts.length; i++) {
      parts[i] = members.has(i) ? members.text(i) : "";
    }
    return Keys.join(Arrays.asList(parts));
  }
}
