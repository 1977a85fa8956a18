package dev.latecomer.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.Join;
import dev.latecomer.columnar.Keys;
import dev.latecomer.columnar.TextColumn;
import dev.latecomer.config.JobSpec;
import dev.latecomer.table.Column;
import dev.latecomer.table.Row;
import dev.latecomer.table.RowOut;
import dev.latecomer.table.Schema;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Join} in a table, with a column for each part of its fields. A job with no lookups has
 * none.
 */
final class JoinColumns {

  private final List<Column> parts;
  private final List<Column> outcome;

  JoinColumns(Schema schema, List<String> groups, JobSpec job) {
    int most =
        job.sources().stream()
            .mapToInt(source -> source.fields().joins().kept().size())
            .max()
            .orElse(0);
    List<String> names =
        IntStream.rangeClosed(1, Math.max(1, most) + 1).mapToObj(i -> "field" + i).toList();
    parts =
        schema.addGroup(Column.Type.TEXT, groups, "lookup", job.hasLookups() ? names : List.of());
    outcome =
        schema.addGroup(
            Column.Type.TEXT,
            groups,
            "lookup",
            job.hasLookups() ? List.of("missing", "row") : List.of());
  }

  void write(EventBlock events, int row, RowOut out) {
    Join whole = events.joinOutcome(row);
    if (whole != null) {
      write(whole, out);
    } else if (events.isJoined(row)) {
      TextColumn kept = events.keptFields();
      writeParts(kept.bytes(), kept.start(row), kept.end(row), out);
    }
  }

  void write(@Nullable Join join, RowOut out) {
    if (join != null) {
      byte[] fields = join.fields().getBytes(UTF_8);
      writeParts(fields, 0, fields.length, out);
      out.text(outcome.get(0), join.missing());
      out.text(outcome.get(1), join.row());
    }
  }

  private void writeParts(byte[] fields, int from, int to, RowOut out) {
    for (int part = 0, at = from; at <= to; part++) {
      int end = Keys.partEnd(fields, at, to);
      out.text(parts.get(part), fields, at, end);
      at = end + 1;
    }
  }

  @Nullable Join read(Row row) throws IOException {
    if (parts.isEmpty() || !row.has(parts.get(0))) {
      return null;
    }
    ByteWriter fields = new ByteWriter();
    for (int part = 0; part < parts.size() && row.has(parts.get(part)); part++) {
      if (part > 0) {
        Keys.separate(fields);
      }
      fields.put(row.bytes(parts.get(part)));
    }
    return new Join(
        new String(fields.array(), 0, fields.size(), UTF_8),
        row.textOrNull(outcome.get(0)),
        row.textOrNull(outcome.get(1)));
  }
}
