package dev.latecomer.format.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.latecomer.columnar.Original;
import dev.latecomer.format.Fields;
import java.util.List;
import java.util.stream.Stream;

/** Looks through JSON records for a field of exactly this name. Not thread-safe. */
final class ExactName {
  private final JsonFields fields;
  private final List<String> asciiParts;

  ExactName(String name) {
    this.fields = JsonFields.forLooking(List.of(name));
    this.asciiParts =
        Stream.of(name.split("\\.", -1)).filter(part -> part.matches("[A-Za-z_]\\w*")).toList();
  }

  boolean isIn(Original record) {
    // A whole file may be searched, so a record that cannot have the name is not parsed.
    String text = new String(record.buffer(), record.from(), record.length(), ISO_8859_1);
    for (String part : asciiParts) {
      if (!text.contains(part) && !text.contains("\\u00")) {
        return false;
      }
    }
    fields.look(record);
    return fields.match(0) == Fields.Match.EXACT;
  }
}
