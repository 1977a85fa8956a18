package dev.latecomer.store;

import static java.util.Objects.requireNonNull;

import dev.latecomer.config.Columns;
import dev.latecomer.event.Keys;
import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Json;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;

/** Reads the audit. */
public final class Audit {
  private Audit() {}

  /** Visits each record once, by source, lane, place in the lane and window. */
  public static void read(JobFolder folder, Visitor<AuditRecord> visitor) throws IOException {
    try (SpillSorter sorter = new SpillSorter()) {
      Lines.read(folder.storage(), Shelf.AUDIT, line -> sorter.add(keyOf(parse(line)), line));
      byte[] last = null;
      for (SpillSorter.Item item = sorter.next(); item != null; item = sorter.next()) {
        if (!Arrays.equals(item.key, last)) {
          visitor.visit(parse(item.value));
        }
        last = item.key;
      }
    }
  }

  /** The record's key in the form that result rows have it. */
  public static String keyIn(Columns columns, AuditRecord record) {
    Map<String, String> key = requireNonNull(record.key());
    return Keys.join(
        columns.keyFields().stream().map(field -> key.getOrDefault(field, "")).toList());
  }

  private static SortKey keyOf(AuditRecord record) {
    return new SortKey()
        .add(record.source())
        .add(record.laneIndex())
        .add(record.sequence())
        .add(record.windowStart() == null ? 0 : record.windowStart().toEpochMilli())
        .add(record.id());
  }

  private static AuditRecord parse(byte[] line) throws IOException {
    return Json.MAPPER.readValue(line, AuditRecord.class);
  }
}
