package dev.latecomer.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.latecomer.config.Columns;
import dev.latecomer.format.file.Fingerprint;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A hash that a restated row is stored with. No receipt tells what its sums should be, so this
 * shows whether they were edited.
 */
public final class RowSeal {
  private static final String NAME = "seal";

  private RowSeal() {}

  /** The stored line, with the row's seal as its last member. */
  public static byte[] add(byte[] line, ResultRow row, Columns columns) {
    return (new String(line, 0, line.length - 1, UTF_8)
            + ",\""
            + NAME
            + "\":\""
            + of(row, columns)
            + "\"}")
        .getBytes(UTF_8);
  }

  /** A row that was stored without one is taken as it is. */
  public static boolean isBroken(byte[] line, ResultRow row, Columns columns) throws IOException {
    JsonNode seal = Json.MAPPER.readTree(line).get(NAME);
    return seal != null && !seal.asText().equals(of(row, columns));
  }

  private static String of(ResultRow row, Columns columns) {
    List<@Nullable Object> parts =
        new ArrayList<>(
            List.of(row.source(), row.key(), row.start(), row.end(), row.totals().count()));
    for (int i = 0; i < columns.aggregates().size(); i++) {
      Object value = row.totals().printed(i);
      parts.add(value instanceof BigDecimal number ? number.stripTrailingZeros() : value);
    }
    return HexFormat.of()
        .formatHex(Fingerprint.sha256Digest().digest(Json.bytes(parts)), 0, Long.BYTES);
  }
}
