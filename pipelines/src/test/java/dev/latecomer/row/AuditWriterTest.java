package dev.latecomer.row;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AuditWriterTest {
  @Test
  void writesWhatJacksonWould() {
    Map<String, Object> values = new LinkedHashMap<>();
    values.put("none", null);
    values.put("\"text", "\u00e5\n");
    values.put("large", new BigDecimal("1e30"));
    AuditRecord full =
        new AuditRecord(
            "id",
            Reason.TOO_LATE,
            "main",
            "a\\b.csv",
            7,
            Map.of("shop", ""),
            Instant.ofEpochMilli(-1),
            Instant.EPOCH,
            Instant.parse("+10000-01-01T00:00:00Z"),
            Instant.ofEpochMilli(1_704_067_200_120L),
            0L,
            "why",
            "\t",
            "AA==",
            true,
            "e",
            values,
            1,
            2,
            Instant.EPOCH,
            new BigDecimal("1.50"),
            true,
            true,
            true);
    for (AuditRecord record : List.of(full, full.removed())) {
      assertThat(
          new String(new AuditWriter().stored(record), UTF_8),
          is(new String(Json.bytes(record), UTF_8)));
    }
  }
}
