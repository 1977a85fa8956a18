package dev.latecomer.columnar;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What an event keeps so that it can be joined again when a lookup table changes.
 *
 * @param fields those of the input that its key, values and filter are made from, in order of name
 *     and joined by {@link Keys}. If its format gave any a type, a last part has a letter for each
 * @param missing why it is unmatched, if it is
 * @param row for an amendment, the table's row that brought it about
 */
public record Join(String fields, @Nullable String missing, @Nullable String row) {
  private static final Pattern LAST_ZEROS =
      Pattern.compile("(?:(\\.\\d*?[1-9])0+|\\.0+)(?=\\x1F|\\z)");

  /** The same for two copies of a record, whatever the tables held when each was read. */
  public long fingerprint() {
    byte[] utf8 = LAST_ZEROS.matcher(fields).replaceAll("$1").getBytes(UTF_8);
    return Bytes.fingerprint(utf8, 0, utf8.length);
  }

  void write(ByteWriter out) {
    out.writeText(fields);
    out.writeText(requireNonNullElse(missing, ""));
    out.writeText(requireNonNullElse(row, ""));
  }

  static Join read(ByteReader in) {
    return new Join(in.readText(), textOrNull(in), textOrNull(in));
  }

  private static @Nullable String textOrNull(ByteReader in) {
    String text = in.readText();
    return text.isEmpty() ? null : text;
  }
}
