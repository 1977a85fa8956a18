package dev.latecomer.row;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.latecomer.columnar.Keys;
import dev.latecomer.config.JobSpec;
import dev.latecomer.format.Samples;
import dev.latecomer.storage.Storage;
import dev.latecomer.table.Column;
import dev.latecomer.table.Mapping;
import dev.latecomer.table.PackedRow;
import dev.latecomer.table.Row;
import dev.latecomer.table.TableReader;
import dev.latecomer.table.TableWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordMappingsTest {
  private static final JobSpec JOB =
      Samples.job("in.csv", "keyField=shop,till", "aggregate=sum:large,last:text,min:none");
  private static final Resolution.Addition EVENT =
      new Resolution.Addition(
          Keys.join(List.of("\u001f", "")),
          "e",
          Arrays.asList(new BigDecimal("1.50"), "\u00e5\n", null),
          Long.MIN_VALUE,
          -1,
          "a\\b.csv",
          7,
          new BigDecimal("1704067200000000000000.5"),
          true,
          null);

  @Test
  void auditRecordPrintsAsItDidWholeAndOnceItsOriginalIsRemoved() throws IOException {
    Map<String, String> key = new LinkedHashMap<>();
    key.put("shop", "");
    key.put("till", "\"" + Character.toString(0x1F600));
    Map<String, Object> values = new LinkedHashMap<>();
    values.put("large", new BigDecimal("1e30"));
    values.put("text", "\u00e5\n");
    values.put("none", null);
    for (AuditRecord record : List.of(audited(key, values), audited(key, null))) {
      assertPrintsTheSame(new AuditMapping(JOB), record);
      assertPrintsTheSame(new AuditMapping(JOB), record.removed());
    }
  }

  @Test
  void eventOfAJobWithoutKeysHasAnEmptyKey() throws IOException {
    AuditMapping mapping = new AuditMapping(Samples.job("in.csv", "keyField=", "aggregate=sum:x"));
    for (Map<String, Object> values : Arrays.asList(null, Map.<String, Object>of("x", 1))) {
      assertPrintsTheSame(mapping, audited(Map.of(), values));
      assertPrintsTheSame(mapping, audited(Map.of(), values).removed());
    }
  }

  @Test
  void resolutionComesBackWithOrWithoutItsEvent() throws IOException {
    Resolution dismissed =
        Resolution.of(
            audited(null, null), Resolution.Outcome.DISMISSED, Instant.EPOCH, new Span(0, 0), null);
    Resolution accepted =
        Resolution.of(
                audited(null, null),
                Resolution.Outcome.COUNTED,
                Instant.EPOCH,
                new Span(1, 2),
                EVENT)
            .withNote("why", "digest")
            .acceptedOn(Instant.ofEpochMilli(-5));
    Mapping<Resolution> mapping = Resolution.mapping(JOB);
    assertThat(mapping.unpack(mapping.pack(dismissed)), is(dismissed));
    assertThat(mapping.unpack(mapping.pack(accepted)), is(accepted));
  }

  @Test
  void supersededVersionComesBackWithOrWithoutItsRival() throws IOException {
    Mapping<Superseded> mapping = Superseded.mapping(JOB);
    for (Superseded note :
        List.of(
            new Superseded(kept(null), new Span(1, 2), null, null),
            new Superseded(kept(null), new Span(1, 2), kept("AA=="), Instant.EPOCH))) {
      assertThat(mapping.unpack(mapping.pack(note)), is(note));
    }
  }

  @Test
  void eventWrittenFromItsBlockComesBackWhateverBytesItsOriginalHas(@TempDir Path dir)
      throws IOException {
    RecordColumns columns = new RecordColumns(JOB);
    for (byte[] original : List.of(new byte[0], "a\u00e5".getBytes(UTF_8), new byte[] {-1, 0})) {
      KeptEvent kept = kept(Base64.getEncoder().encodeToString(original));
      try (OutputStream file = Files.newOutputStream(dir.resolve("t"))) {
        TableWriter table = new TableWriter(columns.schema, file);
        columns.add(
            RecordColumns.Fate.LATE, kept.toBlock(), new int[] {0}, table, (out, row) -> {});
        table.finish();
      }
      try (TableReader rows = TableReader.open(Storage.at(dir.toString()), "t", columns.schema)) {
        rows.next();
        assertThat(columns.event.read(rows), is(kept));
      }
    }
  }

  @Test
  void emptyColumnIsDamageUnlessItsComponentMayBeNull() {
    Mapping<Resolution> mapping = Resolution.mapping(JOB);
    Resolution whole =
        new Resolution(
            "id",
            Reason.TOO_LATE,
            "input",
            1,
            2,
            Resolution.Outcome.DISMISSED,
            Instant.EPOCH,
            "why",
            3,
            4,
            null,
            false,
            null,
            "digest");
    Row row = new PackedRow(mapping.schema(), mapping.pack(whole));
    List<String> needed = new ArrayList<>();
    for (Column lost : mapping.schema().columns()) {
      try {
        mapping.unpack(
            PackedRow.pack(
                row,
                mapping.schema().columns().stream()
                    .filter(column -> !column.equals(lost))
                    .toList()));
      } catch (IOException e) {
        assertThat(e.getMessage(), containsString("its column " + lost.name() + " cannot be read"));
        needed.add(lost.name());
      }
    }
    assertThat(
        String.join(" ", needed),
        is("id reason source laneIndex sequence windowStart windowEnd outcome reconciledAt"));
  }

  private static KeptEvent kept(String recordBase64) {
    return new KeptEvent(3, 4, 5, 6, EVENT, recordBase64);
  }

  private static void assertPrintsTheSame(AuditMapping mapping, AuditRecord record)
      throws IOException {
    assertThat(
        new String(Json.bytes(mapping.unpack(mapping.pack(record))), UTF_8),
        is(new String(Json.bytes(record), UTF_8)));
    AuditWriter writer = new AuditWriter(mapping);
    Row row = new PackedRow(mapping.schema(), mapping.pack(record));
    for (int repeat = 0; repeat < 2; repeat++) {
      assertThat(new String(writer.printed(row), UTF_8), is(new String(Json.bytes(record), UTF_8)));
    }
  }

  private static AuditRecord audited(Map<String, String> key, Map<String, Object> values) {
    return new AuditRecord(
        "id",
        Reason.TOO_LATE,
        "main",
        "a\\b.csv",
        7,
        key,
        Instant.ofEpochMilli(-1),
        Instant.EPOCH,
        Instant.parse("+10000-01-01T00:00:00Z"),
        Instant.ofEpochMilli(1_704_067_200_120L),
        0L,
        "a reason with a \"quote\" in it",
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
        true,
        null);
  }
}
