package dev.latecomer.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.latecomer.config.Columns;
import dev.latecomer.config.JobSpec;
import dev.latecomer.measure.Measure;
import dev.latecomer.measure.Totals;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.Json;
import dev.latecomer.row.Span;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.result.ChangedRows;
import dev.latecomer.store.result.RowChoice;
import dev.latecomer.story.Difference;
import dev.latecomer.story.Hindsight;
import dev.latecomer.story.Moves;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
  @Mixin private ChoiceOptions choiceOptions;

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

  @Option(names = "--localTime", description = LOCAL_TIME)
  private boolean localTime;

  @Override
  public Integer call() throws IOException {
    if ((since == null) == (sinceCommit == null)) {
      throw new UserError("give either --since=TIME or --sinceCommit=N");
    }
    JobFolder folder = toRead(open());
    Columns columns = folder.job().columns();
    RowChoice choice = choiceOptions.choice(folder);
    StoryJson json = new StoryJson(folder, localTime);
    if (sinceCommit != null) {
      int commit = sinceCommit == 0 ? 0 : commit("--sinceCommit", sinceCommit, folder);
      Moves moves = Moves.since(commit, folder, choice);
      try (Printer printer = printer(folder.job(), List.of())) {
        ChangedRows.since(
            commit,
            folder,
            choice,
            (before, now) -> {
              ObjectNode row = json.row(now.source(), now.key(), new Span(now.start(), now.end()));
              putChange(before, now.totals(), json, row);
              StoryJson.putLookup(moves.of(now.cell()).lookups(), row);
              printer.print(Json.bytes(row.put("commit", folder.version())));
            });
      }
      return 0;
    }
    Hindsight hindsight =
        new Hindsight(folder, ChoiceOptions.time("--since", requireNonNull(since), folder));
    List<String> added =
        Stream.concat(Stream.of("count"), columns.sums().stream().map(Measure::column)).toList();
    try (Printer printer = printer(folder.job(), added)) {
      hindsight.changes(
          choice,
          (story, change) -> {
            ObjectNode row = json.row(story.scope(), story.key(), change.window());
            putChange(change.before(), change.now(), json, row);
            StoryJson.putLookup(change.causes().lookups(), row);
            Difference pending = change.pending();
            ObjectNode waiting = row.putObject("pending").put("count", pending.count());
            IntStream.range(0, pending.sums().size())
                .forEach(i -> waiting.put(added.get(i + 1), pending.sums().get(i)));
            StoryJson.putLookup(change.pendingCauses().lookups(), waiting);
            printer.print(Json.bytes(row));
          });
    }
    hindsight.notes().forEach(this::say);
    return 0;
  }

  /** A table shows only the sums, if there are any. */
  private Printer printer(JobSpec job, List<String> pending) {
    List<String> values = Layout.valueNames(job.columns());
    List<String> sums = job.columns().sums().stream().map(Measure::column).toList();
    return printer(
        layoutOf(job, sums.isEmpty() ? values : sums, pending),
        layoutOf(job, values, pending).withIf(sinceCommit != null, "commit"));
  }

  /** Only counts and sums can be said to be pending. */
  private static Layout layoutOf(JobSpec job, List<String> values, List<String> pending) {
    Layout layout = Layout.ofCell(job, job.columns());
    for (String value : values) {
      List<String> one = List.of(value);
      layout = layout.under("before", one).under("now", one).under("difference", one);
      layout = pending.contains(value) ? layout.under("pending", one) : layout;
    }
    List<String> lookup = job.hasLookups() ? List.of("lookup") : List.of();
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
