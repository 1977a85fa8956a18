package dev.latecomer.store.lookup;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import dev.latecomer.columnar.EventBlock;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.LookupSpec;
import dev.latecomer.lookup.LookupRow;
import dev.latecomer.table.Column;
import dev.latecomer.table.Row;
import dev.latecomer.table.RowOut;
import dev.latecomer.table.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The table in which a folder keeps the rows of all its lookups. */
final class LookupColumns {

  final Schema schema = new Schema();
  final Column lookup = schema.add(Column.Type.TEXT, "lookup");
  final Column file = schema.add(Column.Type.TEXT, "file");
  final Column rank = schema.add(Column.Type.WHOLE, "rank");
  final Column time = schema.add(Column.Type.TIME, "time");
  final Column gone = schema.add(Column.Type.FLAG, "gone");
  private final Column key = schema.add(Column.Type.TEXT, "key");
  private final Column id = schema.add(Column.Type.TEXT, "id");
  private final Column lane = schema.add(Column.Type.TEXT, "lane");
  private final Column position = schema.add(Column.Type.WHOLE, "position");
  private final Column arrival = schema.add(Column.Type.TIME, "arrivedAt");
  private final Column delivery = schema.add(Column.Type.WHOLE, "delivery");
  private final Map<String, List<Column>> values = new HashMap<>();

  LookupColumns(JobSpec job) {
    for (LookupSpec table : job.lookups()) {
      values.put(
          table.name(),
          schema.addGroup(Column.Type.TEXT, List.of("values"), table.name(), table.fields()));
    }
  }

  void write(LookupRow row, RowOut out) {
    out.text(lookup, row.part().lookup());
    out.text(file, row.part().file());
    out.whole(rank, row.part().rank());
    out.whole(time, row.time());
    out.text(key, row.key());
    out.text(id, Strings.emptyToNull(row.id()));
    out.text(lane, row.part().lane());
    out.whole(position, row.position());
    if (row.arrival() != EventBlock.NO_ARRIVAL) {
      out.whole(arrival, row.arrival());
    }
    out.whole(delivery, row.delivery());
    List<String> own = row.values();
    out.flag(gone, own == null);
    for (int i = 0; own != null && i < own.size(); i++) {
      out.text(
          requireNonNull(values.get(row.part().lookup())).get(i), Strings.emptyToNull(own.get(i)));
    }
  }

  LookupRow read(Row row) throws IOException {
    LookupRow.Part part =
        new LookupRow.Part(row.text(lookup), row.text(file), (int) row.whole(rank), row.text(lane));
    List<String> own = new ArrayList<>();
    for (Column value : requireNonNull(values.get(part.lookup()))) {
      own.add(row.textOrEmpty(value));
    }
    return new LookupRow(
        part,
        row.textOrEmpty(id),
        row.text(key),
        row.whole(time),
        row.flag(gone) ? null : own,
        row.whole(position),
        row.whole(arrival, EventBlock.NO_ARRIVAL),
        (int) row.whole(delivery));
  }
}
