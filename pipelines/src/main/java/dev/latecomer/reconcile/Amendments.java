package dev.latecomer.reconcile;

import dev.latecomer.config.JobSpec;
import dev.latecomer.row.Reason;
import dev.latecomer.row.Resolution;
import dev.latecomer.row.Superseded;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.version.Fate;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;

/**
 * Decides what becomes of some audit records in a job whose records can be amended, and which
 * counted records they take out.
 */
public final class Amendments {
  private final List<Resolution> resolutions = new ArrayList<>();
  private final List<Superseded> removals = new ArrayList<>();
  private final JobSpec job;
  private final BiPredicate<String, Long> isFinal;
  private final Instant now;

  /** The proposals that would change a window that is not final. */
  long waiting;

  /** The proposals whose records were chosen in only some of their windows. */
  long incomplete;

  /** The test takes a scope and a window's end. */
  Amendments(
      JobFolder folder, List<Resolution> proposals, BiPredicate<String, Long> isFinal, Instant now)
      throws IOException {
    this.job = folder.job();
    this.isFinal = isFinal;
    this.now = now;
    new Rivals(folder, proposals).byEvent().forEach(this::decide);
  }

  /** What reconciling would do with every pending too-late record, once all windows are final. */
  public static Amendments pending(JobFolder folder) throws IOException {
    Instant now = Instant.now();
    Additions additions =
        new Additions(folder, Request.byHand(Set.of(), false, Map.of(), null), now);
    List<Resolution> proposals = new ArrayList<>();
    Audit.read(
        folder,
        entry -> {
          if (entry.resolution() == null && entry.record().reason() == Reason.TOO_LATE) {
            proposals.addAll(additions.of(entry.record()));
          }
        });
    return new Amendments(folder, proposals, (scope, end) -> true, now);
  }

  public List<Resolution> resolutions() {
    return resolutions;
  }

  public List<Superseded> removals() {
    return removals;
  }

  private void decide(List<Rival> all) {
    List<Rival> rivals = new ArrayList<>();
    for (Rival rival : all) {
      if (rival.state == Rival.State.PROPOSED && rival.proposals.size() < rival.windows.size()) {
        incomplete += rival.proposals.size();
      } else {
        rivals.add(rival);
      }
    }
    rivals.sort(Rival.BEST_FIRST);
    if (rivals.isEmpty()) {
      return;
    }
    Rival winner = rivals.get(0);
    List<Rival> replaced =
        rivals.stream().skip(1).filter(rival -> rival.state == Rival.State.COUNTED).toList();
    boolean changesRows = winner.state == Rival.State.PROPOSED || !replaced.isEmpty();
    // A running job may not yet have stored the record that replaced one in an open window.
    boolean isUnsettled =
        rivals.stream()
            .anyMatch(
                rival ->
                    (rival.state == Rival.State.COUNTED
                            || rival.state == Rival.State.REPLACED
                            || (rival.equals(winner) && !rival.record.withdraws()))
                        && !isFinal(rival));
    if (changesRows && isUnsettled) {
      waiting += rivals.stream().mapToLong(rival -> rival.proposals.size()).sum();
      return;
    }
    for (Rival rival : replaced) {
      rival.windows.forEach(
          window -> removals.add(new Superseded(rival.record, window, winner.record, now)));
    }
    for (Rival rival : rivals) {
      rival.proposals.forEach(proposal -> resolutions.add(proposal.as(outcomeOf(rival, winner))));
    }
  }

  private boolean isFinal(Rival rival) {
    return isFinal.test(
        job.scopeOf(rival.record.sourceIn(job)), rival.windows.get(rival.windows.size() - 1).end());
  }

  private static Resolution.Outcome outcomeOf(Rival rival, Rival winner) {
    if (rival.equals(winner)) {
      return rival.record.withdraws() ? Resolution.Outcome.WITHDRAWAL : Resolution.Outcome.COUNTED;
    }
    return switch (Fate.ofLoser(rival.record, winner.record)) {
      case CONFLICT ->
          rival.acceptedAt == 0 ? Resolution.Outcome.CONFLICT : Resolution.Outcome.DUPLICATE;
      case DUPLICATE -> Resolution.Outcome.DUPLICATE;
      case WITHDRAWAL -> Resolution.Outcome.WITHDRAWAL;
      default -> Resolution.Outcome.REPLACED;
    };
  }
}
