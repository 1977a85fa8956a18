package dev.latecomer.report;

import dev.latecomer.columnar.Keys;
import dev.latecomer.config.Columns;
import dev.latecomer.config.WindowOptions;
import dev.latecomer.measure.Totals;
import dev.latecomer.row.Cause;
import dev.latecomer.row.Cell;
import dev.latecomer.row.Difference;
import dev.latecomer.store.JobFolder;
import dev.latecomer.story.Story;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Adds up a report's rows: in all, by period, by key, and their moves by cause. */
final class Accounts {
  static final int MOST_KEYS = 60;

  final Periods periods;
  final Map<Cause, Difference> causes = new EnumMap<>(Cause.class);
  final LargestMoves moves;
  final PendingRecords pending;

  /** Windows that overlap cannot be added up. */
  final boolean overlap;

  /** It stops at one more than the most that are shown. */
  final Map<String, Figures> byKey = new TreeMap<>();

  private final Request request;
  private final Columns columns;
  private final Difference none;
  private @Nullable Figures all;

  Accounts(JobFolder folder, Request request) {
    this.request = request;
    columns = folder.job().columns();
    none = Difference.none(columns);
    overlap = WindowOptions.overlap(folder.job().policy());
    periods = new Periods(folder.zone(), overlap);
    moves = new LargestMoves(folder, request);
    pending = new PendingRecords(columns);
  }

  void addBefore(Cell row, Totals totals) {
    add(row, new Figures(row.window(), Difference.of(totals, columns), none, none, true));
  }

  void addNow(Cell row, Totals totals) {
    add(row, new Figures(row.window(), none, Difference.of(totals, columns), none, true));
  }

  void addPending(Cell row, Story.Change change) {
    add(row, new Figures(row.window(), none, none, change.pending(), change.hasExpired()));
    pending.add(request.shown(row), row.key(), change);
  }

  /** They must come in the order of their rows. */
  void addMove(Cell row, Cause cause, Difference part) {
    causes.merge(cause, part, Difference::plus);
    moves.add(request.shown(row), part);
  }

  private void add(Cell row, Figures figures) {
    Cell shown = request.shown(row);
    all = all == null ? figures : all.plus(figures);
    periods.add(figures.in(shown.window()));
    if (byKey.size() <= MOST_KEYS) {
      byKey.merge(sourceOf(shown) + keyOf(shown), figures, Figures::plus);
    }
  }

  /** Every row added up, which is a total only if the windows do not overlap. */
  Optional<Figures> all() {
    return Optional.ofNullable(all);
  }

  List<String> keyFields() {
    return shownColumns().keyFields();
  }

  /** Such as shop=oslo. */
  String nameOf(Cell shown) {
    return sourceOf(shown) + shownColumns().nameOf(shown.key());
  }

  /** Each value is quoted if that keeps two keys from looking alike. */
  private String keyOf(Cell shown) {
    return Keys.split(shown.key(), keyFields().size()).stream()
        .map(
            value ->
                value.isEmpty() || value.contains(",") || value.contains("\"")
                    ? '"' + value.replace("\"", "\"\"") + '"'
                    : value)
        .collect(Collectors.joining(", "));
  }

  private static String sourceOf(Cell shown) {
    return shown.source().isEmpty() ? "" : shown.source() + ": ";
  }

  private Columns shownColumns() {
    return request.rollUp() == null ? columns : request.rollUp().columns();
  }
}
