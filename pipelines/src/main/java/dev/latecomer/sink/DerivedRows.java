package dev.latecomer.sink;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.latecomer.columnar.Keys;
import dev.latecomer.config.Columns;
import dev.latecomer.config.RollUpSpec;
import dev.latecomer.row.Cause;
import dev.latecomer.row.Cell;
import dev.latecomer.row.Json;
import dev.latecomer.row.ResultRow;
import dev.latecomer.row.ResultWriter;
import dev.latecomer.store.Commit;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.result.Results;
import dev.latecomer.store.result.RolledUpdates;
import dev.latecomer.store.result.RowChoice;
import dev.latecomer.store.signed.Close;
import dev.latecomer.store.signed.Signed;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * Prints a roll-up's rows or the adjustments for a sink. They are not stored, so the revision of
 * each is the commit that it is worked out from.
 */
final class DerivedRows {
  private final JobFolder folder;
  private final JobSink.RowVisitor visitor;
  private final Stamper stamper;

  DerivedRows(JobFolder folder, JobSink.RowVisitor visitor) {
    this.folder = folder;
    this.visitor = visitor;
    this.stamper = new Stamper(folder);
  }

  void rollUpSince(int commit, RollUpSpec spec) throws IOException {
    Columns columns = spec.columns(folder.job().columns());
    ResultWriter writer = new ResultWriter(columns);
    new RolledUpdates(folder, spec)
        .since(
            commit,
            new RolledUpdates.UpdateVisitor() {
              @Override
              public void put(ResultRow row, boolean isWhole) throws IOException {
                ObjectNode json =
                    (ObjectNode) Json.MAPPER.readTree(writer.printed(row, OptionalLong.empty()));
                columns.aggregates().stream()
                    .filter(measure -> !isWhole && measure.aggregator().hasState())
                    .forEach(measure -> json.putNull(measure.column()));
                give(json, row.cell());
              }

              @Override
              public void takeBack(Cell row) throws IOException {
                give(jsonOf(row, columns).put("count", 0), row);
              }
            });
  }

  /** False only if the commits after this one have left every adjustment as it was. */
  static boolean mayBeAdjusted(JobFolder folder, int commit) throws IOException {
    Optional<Close> last = new Signed(folder).last();
    if (last.isEmpty()) {
      return false;
    }
    long through = last.get().through().toEpochMilli();
    JobFolder later = folder.since(commit);
    List<Commit.Command> commands = new ArrayList<>();
    later.history(one -> commands.add(one.command()));
    return !Set.of(Commit.Command.RUN, Commit.Command.COMPACT).containsAll(commands)
        || !later.files(FileKind.CLOSES).isEmpty()
        || JobSink.hasAny(
            later.only(RowChoice.ALL.between(RowChoice.ALL.from(), through)::mayBeIn),
            JobSink.RESULT_FILES);
  }

  /**
   * Visits all that were not yet posted at the commit. A sender that was killed may have left any
   * adjustment of a row that has been written since its close, so each that the row no longer has
   * is taken back.
   */
  void adjustmentsSince(int commit) throws IOException {
    Columns columns = folder.job().columns();
    Signed signed = new Signed(folder);
    List<Close> all = signed.closes();
    List<Close> closes =
        all.subList(
            Math.max(0, new Signed(folder.through(commit)).closes().size() - 1), all.size());
    Map<String, Map<Cell, Set<Cause>>> absent = new LinkedHashMap<>();
    for (int i = 0; i < closes.size(); i++) {
      Close close = closes.get(i);
      Map<Cell, Set<Cause>> rows = new LinkedHashMap<>();
      JobFolder period =
          folder
              .since(close.commit())
              .through(i + 1 < closes.size() ? closes.get(i + 1).commit() : folder.version());
      new Results(
              period,
              RowChoice.ALL.between(RowChoice.ALL.from(), close.through().toEpochMilli()),
              close::covers)
          .newestOrWithdrawn(row -> rows.put(row.cell(), EnumSet.allOf(Cause.class)));
      absent.put(close.name(), rows);
    }
    signed.adjustments(
        RowChoice.ALL,
        null,
        one -> {
          Map<Cell, Set<Cause>> rows = absent.get(one.after());
          if (rows != null) {
            rows.getOrDefault(one.cell(), EnumSet.noneOf(Cause.class)).remove(one.cause());
            ObjectNode json =
                jsonOf(one.cell(), one.cause(), one.after()).put("postedIn", one.postedIn());
            ObjectNode difference =
                json.putObject("difference").put("count", one.difference().count());
            for (int i = 0; i < columns.sums().size(); i++) {
              difference.put(columns.sums().get(i).column(), one.difference().sums().get(i));
            }
            give(json.put("count", 1), one.cell());
          }
        });
    for (Map.Entry<String, Map<Cell, Set<Cause>>> period : absent.entrySet()) {
      for (Map.Entry<Cell, Set<Cause>> row : period.getValue().entrySet()) {
        for (Cause cause : row.getValue()) {
          give(jsonOf(row.getKey(), cause, period.getKey()).put("count", 0), row.getKey());
        }
      }
    }
  }

  private void give(ObjectNode json, Cell row) throws IOException {
    visitor.visit(
        stamper.stamp(Json.bytes(json.put("revision", folder.version())), row.start()),
        json.path("count").asLong() == 0 ? JobSink.Standing.WITHDRAWN : JobSink.Standing.CURRENT);
  }

  private ObjectNode jsonOf(Cell row, Cause cause, String after) {
    return jsonOf(row, folder.job().columns()).put("cause", cause.toString()).put("after", after);
  }

  private static ObjectNode jsonOf(Cell row, Columns columns) {
    ObjectNode json = Json.MAPPER.createObjectNode();
    if (!row.source().isEmpty()) {
      json.put("source", row.source());
    }
    ObjectNode key = json.putObject("key");
    List<String> parts = Keys.split(row.key(), columns.keyFields().size());
    for (int i = 0; i < parts.size(); i++) {
      key.put(columns.keyFields().get(i), parts.get(i));
    }
    return json.put("windowStart", Instant.ofEpochMilli(row.start()).toString())
        .put("windowEnd", Instant.ofEpochMilli(row.end()).toString());
  }
}
