package dev.latecomer.sink.postgres;

import dev.latecomer.config.Secrets;
import dev.latecomer.config.SinkScheme;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * A PostgreSQL table.
 *
 * @param url for the driver to parse, with every parameter but the table and the references
 * @param references the parameters that refer to secrets, as they were written
 */
record PostgresUrl(String url, Map<String, String> references, String table)
    implements Serializable {
  private static final Pattern FORM = Pattern.compile("jdbc:postgresql:[^?@]+(\\?.*)?");
  private static final Pattern PASSWORD = Pattern.compile("(?i)password[^&=?]*=([^&]*)");

  static List<String> mistakes(String url) {
    if (!FORM.matcher(url).matches()) {
      return List.of(SinkScheme.usage());
    }
    List<String> mistakes = new ArrayList<>();
    if (PASSWORD
        .matcher(url)
        .results()
        .anyMatch(password -> !Secrets.isOnlyReferenced(password.group(1)))) {
      mistakes.add(
          "would store a password with the job's options; write password=${env:NAME} or"
              + " password=${file:PATH}");
    }
    if (!parse(url, "any").table().matches("\\w{1,63}(\\.\\w{1,63})?")) {
      mistakes.add("needs a table written name or schema.name, in letters, digits and _");
    }
    return mistakes;
  }

  /** Takes out only what the driver must not see in a URL, and leaves the rest to it. */
  static PostgresUrl parse(String url, String defaultTable) {
    String[] halves = url.split("\\?", 2);
    String table = defaultTable;
    Map<String, String> references = new TreeMap<>();
    StringJoiner forDriver = new StringJoiner("&", halves[0] + "?", "").setEmptyValue(halves[0]);
    for (String parameter : (halves.length == 2 ? halves[1] : "").split("&", -1)) {
      String[] parts = parameter.split("=", 2);
      String value = parts.length == 2 ? parts[1] : "";
      if (parts[0].equals("table")) {
        table = value;
      } else if (value.contains("${")) {
        references.put(parts[0], value);
      } else if (!parameter.isEmpty()) {
        forDriver.add(parameter);
      }
    }
    return new PostgresUrl(forDriver.toString(), references, table);
  }

  @Override
  public String toString() {
    return "table " + table + " of " + url.replaceFirst("(?s)\\?.*", "");
  }
}
