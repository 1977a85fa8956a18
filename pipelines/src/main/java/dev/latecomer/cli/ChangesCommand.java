package dev.latecomer.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.latecomer.measure.Measure;
import dev.latecomer.measure.Totals;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Json;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.result.RollUp;
import dev.latecomer.story.Hindsight;
import dev.latecomer.story.RowMoves;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "changes",
    description =
        "Print each row that has moved since some time, or that a reconcile will move: before, now,"
            + " the difference, and what is pending. Or print each row that has changed since a"
            + " commit.")
final class ChangesCommand extends PrintingCommand {
  private static final Map<String, String> PARTITIONS =
      Map.of("1h", "uuuu-MM-dd'T'HH", "1d", "uuuu-MM-dd", "1mo", "uuuu-MM");

  @Mixin private ChoiceOptions choiceOptions;
  @Mixin private RollUpOptions rollUpOptions;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description =
          "A time or local date. A window that closed later is compared with its value at the"
              + " close.")
  private @Nullable String since;

  @Option(
      names = "--sinceCommit",
      paramLabel = "N",
      description =
          "A commit of latecomer log, or 0. Rows that are new or taken back since are printed too.")
  private @Nullable Long sinceCommit;

  @Option(
      names = "--partitions",
      paramLabel = "SIZE",
      description =
          "With --sinceCommit, print only the local hours, dates or months to rebuild: 1h, 1d or"
              + " 1mo.")
  private @Nullable String partitions;

  @Option(names = "--localTime", description = LOCAL_TIME)
  private boolean localTime;

  @Override
  public Integer call() throws IOException {
    if ((since == null) == (sinceCommit == null)) {
      throw new UserError("give either --since=TIME or --sinceCommit=N");
    } else if (partitions != null && since != null) {
      throw new UserError(
          "--partitions needs --sinceCommit in the place of --since, which leaves out new rows;"
              + " start with --sinceCommit=0");
    }
    JobFolder folder = toRead(open());
    RollUp rollUp = rollUpOptions.of(folder);
    RowMoves moves = new RowMoves(folder, choiceOptions.choice(folder), rollUp);
    StoryJson json = new StoryJson(folder, localTime).of(RollUp.columnsOf(rollUp, folder));
    if (sinceCommit != null) {
      int commit = sinceCommit == 0 ? 0 : commit("--sinceCommit", sinceCommit, folder);
      if (partitions != null) {
        printPartitions(partitions, moves, commit);
        return 0;
      }
      try (Printer printer = printer(json, List.of())) {
        moves.sinceCommit(
            commit,
            move -> printer.print(Json.bytes(rowOf(move, json).put("commit", folder.version()))));
      }
      return 0;
    }
    Hindsight hindsight =
        new Hindsight(folder, ChoiceOptions.time("--since", requireNonNull(since), folder));
    try (Printer printer = printer(json, Layout.addedNames(json.columns()))) {
      moves.since(
          hindsight,
          move -> {
            ObjectNode row = rowOf(move, json);
            ObjectNode waiting = row.putObject("pending");
            json.putDifference(move.pending(), waiting);
            StoryJson.putLookup(move.pendingCauses().lookups(), waiting);
            printer.print(Json.bytes(row));
          });
    }
    hindsight.notes().forEach(this::say);
    return 0;
  }

  /** A row is in the partition in which its window starts. */
  private void printPartitions(String size, RowMoves moves, int commit) throws IOException {
    String pattern = PARTITIONS.get(size);
    if (pattern == null) {
      throw new UserError(
          "--partitions="
              + Words.harmless(size)
              + " is not a partition's size; give 1h, 1d or 1mo");
    }
    DateTimeFormatter names =
        DateTimeFormatter.ofPattern(pattern, Locale.ROOT).withZone(moves.folder().zone());
    Set<Long> starts = new TreeSet<>();
    moves.sinceCommit(commit, move -> starts.add(move.cell().start()));
    List<String> all =
        starts.stream().map(Instant::ofEpochMilli).map(names::format).distinct().toList();
    int version = moves.folder().version();
    if (format.isTable()) {
      all.forEach(this::print);
      say("Next time, give --sinceCommit=" + version + ".");
      return;
    }
    Layout layout = Layout.of("partition", "commit");
    try (Printer printer = printer(layout, layout)) {
      for (String name : all) {
        printer.print(
            Json.bytes(
                Json.MAPPER.createObjectNode().put("partition", name).put("commit", version)));
      }
    }
  }

  private static ObjectNode rowOf(RowMoves.Move move, StoryJson json) {
    ObjectNode row = json.row(move.cell());
    putChange(move.before(), move.now(), json, row);
    StoryJson.putLookup(move.causes().lookups(), row);
    return row;
  }

  /** A table shows only the sums, if there are any. */
  private Printer printer(StoryJson json, List<String> pending) {
    List<String> values = Layout.valueNames(json.columns());
    List<String> sums = json.columns().sums().stream().map(Measure::column).toList();
    return printer(
        layoutOf(json, sums.isEmpty() ? values : sums, pending),
        layoutOf(json, values, pending).withIf(sinceCommit != null, "commit"));
  }

  /** Only counts and sums can be said to be pending. */
  private static Layout layoutOf(StoryJson json, List<String> values, List<String> pending) {
    Layout layout = Layout.ofCell(json.job(), json.columns());
    for (String value : values) {
      List<String> one = List.of(value);
      layout = layout.under("before", one).under("now", one).under("difference", one);
      layout = pending.contains(value) ? layout.under("pending", one) : layout;
    }
    List<String> lookup = json.job().hasLookups() ? List.of("lookup") : List.of();
    return layout.with(lookup).under("pending", pending.isEmpty() ? List.of() : lookup);
  }

  /**
   * A sum of nothing counts as 0. Any other aggregate has a difference only between two numbers.
   */
  private static void putChange(Totals was, Totals is, StoryJson json, ObjectNode row) {
    json.putValues(was, row.putObject("before"));
    json.putValues(is, row.putObject("now"));
    ObjectNode difference = row.putObject("difference").put("count", is.count() - was.count());
    List<Measure> measures = json.job().columns().aggregates();
    for (int i = 0; i < measures.size(); i++) {
      Object none = measures.get(i).isSum() ? BigDecimal.ZERO : "";
      difference.put(
          measures.get(i).column(),
          Objects.requireNonNullElse(was.printed(i), none) instanceof BigDecimal before
                  && Objects.requireNonNullElse(is.printed(i), none) instanceof BigDecimal now
              ? now.subtract(before)
              : null);
    }
  }
}
