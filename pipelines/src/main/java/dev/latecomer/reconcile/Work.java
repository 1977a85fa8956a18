package dev.latecomer.reconcile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latecomer.config.JobSpec;
import dev.latecomer.measure.Totals;
import dev.latecomer.row.LaneId;
import dev.latecomer.row.Resolution;
import dev.latecomer.row.ResultJson;
import dev.latecomer.row.ResultRow;
import dev.latecomer.store.Attempt;
import dev.latecomer.store.Audit;
import dev.latecomer.store.Draft;
import dev.latecomer.store.Lines;
import dev.latecomer.store.Storage;
import dev.latecomer.store.Visitor;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Files of the rows and additions that the pipeline is to bring together. A letter says which a
 * line is.
 */
final class Work implements Closeable {
  private static final int LINES_PER_FILE = 50_000;

  private final Attempt attempt;
  private final List<String> names = new ArrayList<>();
  private @Nullable Draft draft;
  private long lines;

  Work(Attempt attempt) {
    this.attempt = attempt;
  }

  void add(Piece.Kind kind, byte[] json) throws IOException {
    if (draft == null) {
      draft = new Draft(attempt.storage());
    }
    draft.json().writeRaw(kind.name().charAt(0));
    draft.addLine(json);
    if (++lines % LINES_PER_FILE == 0) {
      finish();
    }
  }

  /** The names of the files. */
  List<String> finish() throws IOException {
    if (draft != null) {
      names.add(attempt.workName(names.size()));
      draft.commit(names.get(names.size() - 1), false);
      draft = null;
    }
    return names;
  }

  static void read(Storage storage, String name, JobSpec job, Visitor<Piece> visitor)
      throws IOException {
    ResultJson rows = new ResultJson(job.columns());

    Lines.read(
        storage,
        name,
        line -> {
          Piece.Kind kind =
              Stream.of(Piece.Kind.values())
                  .filter(candidate -> candidate.name().charAt(0) == line[0])
                  .findFirst()
                  .orElseThrow();
          String json = new String(line, 1, line.length - 1, UTF_8);
          if (kind == Piece.Kind.PREVIOUS_ROW) {
            ResultRow row = rows.read(json.getBytes(UTF_8));
            visitor.visit(
                new Piece(
                    kind,
                    row.source(),
                    row.key(),
                    row.start(),
                    row.end(),
                    0,
                    0,
                    0,
                    new Totals(job.columns().aggregates()),
                    json));
          } else {
            Resolution resolution = Audit.parseResolution(json.getBytes(UTF_8));
            Resolution.Addition event = requireNonNull(resolution.event());
            visitor.visit(
                new Piece(
                    kind,
                    job.scopeOf(resolution.source()),
                    event.key(),
                    resolution.windowStart(),
                    resolution.windowEnd(),
                    event.watermark(),
                    new LaneId(job.indexOf(resolution.source()), resolution.laneIndex()).rank(),
                    resolution.sequence(),
                    new Totals(job.columns().aggregates()).add(event.id(), event.values()),
                    json));
          }
        });
  }

  @Override
  public void close() throws IOException {
    if (draft != null) {
      draft.close();
    }
  }
}
