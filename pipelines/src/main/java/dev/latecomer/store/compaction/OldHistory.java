package dev.latecomer.store.compaction;

import dev.latecomer.row.Json;
import dev.latecomer.store.Commit;
import dev.latecomer.store.Status;
import dev.latecomer.store.files.DataFile;
import dev.latecomer.store.files.FileKind;
import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sums up each hour of a stream's old commits in one line, since a stream may commit several times
 * a second. Any commit that was not a run's or a merger's keeps its own.
 *
 * <p>Rows can still be had as of any commit, but a roll-up at a summed commit is final only if it
 * was before that hour.
 */
final class OldHistory {
  private final DataFile.Visitor out;
  private @Nullable Commit hour;
  private int storedBy;

  OldHistory(DataFile.Visitor out) {
    this.out = out;
  }

  /** The files before those that hold so many commits, unless that is only the last summary. */
  static List<DataFile> due(List<DataFile> history, long kept) {
    int old = history.size();
    for (long newer = 0; old > 0 && newer < kept; ) {
      newer += history.get(--old).count();
    }
    return history.subList(0, old > 1 ? old : 0);
  }

  void add(byte[] line, int commit) throws IOException {
    Commit next = Json.MAPPER.readValue(line, Commit.class);
    if (hour != null && !areOneLine(hour, next)) {
      finish();
    }
    hour = hour == null ? next : sum(hour, next);
    storedBy = commit;
  }

  void finish() throws IOException {
    if (hour != null) {
      out.visit(Json.bytes(hour), storedBy);
      hour = null;
    }
  }

  private static boolean areOneLine(Commit first, Commit next) {
    return List.of(Commit.Command.RUN, Commit.Command.COMPACT)
            .containsAll(List.of(first.command(), next.command()))
        && first.at().truncatedTo(ChronoUnit.HOURS).equals(next.at().truncatedTo(ChronoUnit.HOURS));
  }

  private static Commit sum(Commit first, Commit next) {
    Map<FileKind, Long> counts = new HashMap<>(first.counts());
    next.counts().forEach((kind, count) -> counts.merge(kind, count, Long::sum));
    Map<String, Status> markers = new HashMap<>(first.statuses());
    markers.putAll(next.statuses());
    return new Commit(
        next.number(),
        next.at(),
        Commit.Command.RUN,
        first.read() + next.read(),
        counts,
        List.of(),
        List.of(),
        markers,
        null,
        List.of(),
        Map.of());
  }
}
