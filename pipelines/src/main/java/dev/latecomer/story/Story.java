package dev.latecomer.story;

import static java.util.Objects.requireNonNull;

import dev.latecomer.aggregate.Result;
import dev.latecomer.aggregate.Timing;
import dev.latecomer.config.JobSpec;
import dev.latecomer.measure.Totals;
import dev.latecomer.row.KeptEvent;
import dev.latecomer.row.ResultRow;
import dev.latecomer.row.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How the row of one key and window came to its value. */
public final class Story {
  /**
   * A row's value after a step. With no step it is the value at the close, or one that no stored
   * record accounts for.
   */
  public record Line(
      @Nullable Step step, String name, String outcome, @Nullable Long at, Totals totals) {}

  private final JobSpec job;
  private final Closings closings;
  private final Sources sources;
  private final List<Step> steps;

  Story(JobSpec job, Closings closings, Sources sources) {
    this.job = job;
    this.closings = closings;
    this.sources = sources;
    this.steps = sources.steps();
  }

  public String scope() {
    return sources.scope;
  }

  public String key() {
    return sources.key;
  }

  public Span window() {
    return sources.window;
  }

  /**
   * In order of arrival, except that those which change the row come in the order in which they
   * did.
   */
  public List<Step> steps() {
    return steps;
  }

  /** What reconciling the pending too-late records would change. */
  public Difference pending() {
    return sources.pending();
  }

  public boolean hasClosed() {
    return closings.hasReached(scope(), window().end());
  }

  /** Whether only a reconcile can still change it. */
  public boolean hasExpired() {
    return closings.hasReached(scope(), job.finalAt(scope(), window().end()));
  }

  /** When its window closed, by the job's clock. */
  public long closedAt() {
    return reached(window().end());
  }

  /** Whether the folder has all that is needed to tell what the row was at any time. */
  public boolean isWhole() {
    ResultRow own = sources.own;
    return (job.policy().isSessions() || closings.reached(scope(), window().end()).isPresent())
        && sources.atClose() != null
        && (own == null || !own.isFinal() || afterJobsSteps(Long.MAX_VALUE).printsAs(own.totals()));
  }

  /** If the folder does not say, it is the earliest value that it has. */
  public Totals atClose() {
    Totals known = sources.atClose();
    return known != null ? known : requireNonNull(sources.own).totals();
  }

  public Totals now() {
    if (!sources.restated.isEmpty()) {
      return sources.restated.get(sources.restated.size() - 1).totals();
    }
    ResultRow own = sources.own;
    return own != null && (own.isFinal() || own.timing() != Timing.EARLY || !hasClosed())
        ? own.totals()
        : afterJobsSteps(Long.MAX_VALUE);
  }

  /** The row as it stood at a time, if its window had closed by then. It may be empty. */
  public Optional<ResultRow> at(long time) {
    Optional<ResultRow> restated =
        sources.restated.stream()
            .filter(row -> requireNonNull(row.restatement()).at().toEpochMilli() <= time)
            .reduce((earlier, later) -> later);
    if (restated.isPresent() || closedAt() > time) {
      return restated;
    }
    long finalAt = job.finalAt(scope(), window().end());
    if (sources.own != null && sources.own.isFinal() && reached(finalAt) <= time) {
      return Optional.ofNullable(sources.own);
    }
    List<Step> taken = jobsSteps(time);
    Set<KeptEvent.Place> replaced =
        taken.stream()
            .flatMap(step -> step.replaces().stream())
            .map(KeptEvent::place)
            .collect(Collectors.toSet());
    long lateCount =
        taken.stream()
            .filter(step -> step.isCounted() && !replaced.contains(step.record().place()))
            .count();
    Timing timing = taken.isEmpty() ? Timing.ON_TIME : Timing.LATE;
    Totals totals = afterJobsSteps(time);
    return Optional.of(
        new ResultRow(
            scope(),
            key(),
            window().start(),
            window().end(),
            totals,
            lateCount,
            timing,
            false,
            finalAt,
            Result.revisionOf(atClose().count() + taken.size(), timing, false),
            null,
            null));
  }

  /** Its value at the close, and then after each step. */
  public List<Line> lines() {
    if (!hasClosed()) {
      return List.of(new Line(null, "open", "its window has not closed", null, now()));
    }
    OptionalLong closedAt = closings.reached(scope(), window().end());
    List<Line> lines = new ArrayList<>();
    lines.add(
        new Line(
            null,
            "close",
            sources.atClose() == null ? "the earliest value that is stored" : "",
            closedAt.isPresent() ? closedAt.getAsLong() : null,
            atClose()));
    Running running = running();
    for (Step step : steps) {
      if (sources.atClose() != null) {
        running.take(step);
      }
      lines.add(new Line(step, step.kind(), step.outcome(), step.at(), running.totals()));
    }
    if (!running.totals().printsAs(now())) {
      boolean isRestated = isWhole() && !sources.restated.isEmpty();
      lines.add(
          new Line(
              null,
              isRestated ? "restated" : "unlisted",
              isRestated
                  ? "worked out again from the source"
                  : "records that are not stored one by one",
              isRestated
                  ? requireNonNull(sources.restated.get(sources.restated.size() - 1).restatement())
                      .at()
                      .toEpochMilli()
                  : null,
              now()));
    }
    return lines;
  }

  private long reached(long watermark) {
    return closings.reached(scope(), watermark).orElseGet(() -> closings.guess(watermark));
  }

  private List<Step> jobsSteps(long time) {
    return sources.atClose() == null
        ? List.of()
        : steps.stream()
            .filter(
                step ->
                    step.changesRow() && !step.isReconciled() && requireNonNull(step.at()) <= time)
            .toList();
  }

  private Totals afterJobsSteps(long time) {
    List<Step> taken = jobsSteps(time);
    if (taken.isEmpty()) {
      return atClose();
    }
    Running running = running();
    taken.forEach(running::take);
    return running.totals();
  }

  private Running running() {
    return new Running(job.columns().aggregates(), atClose(), sources.countedAtClose());
  }
}
