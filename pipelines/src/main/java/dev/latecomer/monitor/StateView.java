package dev.latecomer.monitor;

import dev.latecomer.config.Durations;
import dev.latecomer.config.Settings;
import dev.latecomer.html.HtmlPage;
import dev.latecomer.html.Table;
import dev.latecomer.problem.Words;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job's state in words, for the terminal and the live page alike. */
public record StateView(JobState state) {
  private static final int MOST_LANES = 12;
  private static final int REFRESH_SECONDS = 5;

  public String headline() {
    String verdict =
        switch (state.state()) {
          case RUNNING -> "Running.";
          case HELD -> "Running, but held: a silent lane keeps windows from becoming final.";
          case STALLED ->
              "Stalled: a reader has not moved for a minute. A sink may be away, or the job may"
                  + " keep restarting.";
          case STOPPED -> "Not running.";
          case FINISHED -> "Finished: every window is final.";
        };
    if (state.state() == Liveness.FINISHED) {
      return verdict;
    }
    return verdict
        + (state.completeThrough() == null
            ? " No window is complete yet."
            : " Complete through " + when(state.completeThrough()) + ".")
        + (state.backlog() == null
            ? ""
            : " " + Words.count(state.backlog(), "record") + " still to read.");
  }

  /** The slowest first. */
  public Table lanes() {
    int all = state.lanes().size();
    return new Table(
        all > MOST_LANES
            ? "The slowest " + MOST_LANES + " of " + Words.count(all, "lane")
            : "Lanes",
        List.of("Lane", "Watermark", "Read", "Backlog", "Last record"),
        state.lanes().stream().limit(MOST_LANES).map(StateView::cellsOf).toList());
  }

  private static List<String> cellsOf(JobState.Lane lane) {
    String watermark = Objects.toString(lane.watermark(), "none yet");
    return List.of(
        (lane.source().equals(Settings.MAIN_SOURCE) ? "" : lane.source() + "/") + lane.lane(),
        lane.ended() ? "ended" : watermark + (lane.idle() ? " (idle)" : ""),
        Words.number(lane.read()),
        lane.backlog() == null ? "unknown" : Words.number(lane.backlog()),
        lane.read() == 0 ? "none" : ago(lane.silentMs()));
  }

  public List<String> facts() {
    String pending =
        state.pending().entrySet().stream()
            .filter(count -> count.getValue() > 0)
            .map(count -> Words.number(count.getValue()) + " " + count.getKey().replace('_', ' '))
            .collect(Collectors.joining(", "));
    return List.of(
        "Last checkpoint: %s. Last snapshot: %s."
            .formatted(when(state.lastCheckpoint()), when(state.lastSnapshot())),
        "Pending in the audit: %s. Last reconcile: %s."
            .formatted(pending.isEmpty() ? "nothing" : pending, when(state.lastReconcile())));
  }

  String html(String folder, Consumer<HtmlPage> chart) {
    HtmlPage page = HtmlPage.live("Latecomer: " + folder, REFRESH_SECONDS);
    page.element("p", "lead", headline());
    Stream.concat(
            state.holdsBack().stream(),
            state.warnings().stream().map(warning -> "Warning: " + warning))
        .forEach(text -> page.element("p", "warn", text));
    chart.accept(page);
    page.table(lanes(), 2, false);
    facts().forEach(fact -> page.element("p", "", fact));
    Instant at = state.at().truncatedTo(ChronoUnit.SECONDS);
    page.element(
        "p", "note", "As of " + at + ". The page reloads every " + REFRESH_SECONDS + " seconds.");
    return page.html();
  }

  private String when(@Nullable Instant time) {
    if (time == null) {
      return "none";
    }
    return time.truncatedTo(ChronoUnit.SECONDS)
        + (time.isAfter(state.at())
            ? ""
            : ", " + ago(Duration.between(time, state.at()).toMillis()));
  }

  private static String ago(long millis) {
    return millis < 1000 ? "just now" : Durations.roughly(millis / 1000 * 1000) + " ago";
  }
}
