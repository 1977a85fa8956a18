package dev.latecomer.job.lookup;

import static java.util.Objects.requireNonNull;

import dev.latecomer.config.JobSpec;
import dev.latecomer.job.seal.PartWriter;
import dev.latecomer.row.Auditor;
import dev.latecomer.row.HeldRecord;
import dev.latecomer.row.KeptEvent;
import dev.latecomer.row.LaneId;
import dev.latecomer.row.Reason;
import dev.latecomer.row.RecordColumns;
import dev.latecomer.row.Resolution;
import dev.latecomer.row.Span;
import dev.latecomer.store.Commit;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.store.event.Identity;
import dev.latecomer.store.event.Rejoiner;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.snapshot.Snapshot;
import dev.latecomer.store.transaction.Transaction;
import dev.latecomer.table.Mapping;
import dev.latecomer.version.Amendment;
import dev.latecomer.version.Copies;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Adds to a snapshot an amendment for each record of an open window that a lookup table has
 * changed. The next pipeline takes them up like any other version.
 */
final class OpenAmendments {
  private final JobFolder folder;
  private final JobSpec job;
  private final Rejoiner rejoiner;
  private final Instant now;
  private final Auditor auditor;
  private final List<HeldRecord> amended = new ArrayList<>();

  /** The folder has the new rows, as the deliveries after a commit. */
  OpenAmendments(JobFolder folder, int commit, Instant now) throws IOException {
    this.folder = folder;
    this.job = folder.job();
    this.rejoiner = new Rejoiner(folder, commit);
    this.now = now;
    this.auditor = new Auditor(job);
    Map<Identity, Map<KeptEvent, HeldRecord>> events = new LinkedHashMap<>();
    readHeld(
        held -> {
          if (rejoiner.touched().contains(held.record().time())
              && isOpen(held)
              && rejoiner.isStale(held.record())) {
            events.putIfAbsent(identityOf(held), new HashMap<>());
          }
        });
    if (events.isEmpty()) {
      return;
    }
    readHeld(
        held ->
            Optional.ofNullable(events.get(identityOf(held)))
                .ifPresent(all -> all.put(held.record(), held)));
    Set<KeptEvent.Place> dismissed =
        dismissedFrom(
            events.values().stream()
                .flatMap(all -> all.values().stream())
                .mapToLong(held -> held.windows().get(0).start())
                .min()
                .orElseThrow());
    Long reach = job.idReachMillis();
    for (Map<KeptEvent, HeldRecord> all : events.values()) {
      for (List<KeptEvent> event : Copies.byEvent(all.keySet(), reach)) {
        HeldRecord winner = requireNonNull(all.get(Copies.winner(event)));
        if (isOpen(winner)
            && !dismissed.contains(winner.record().originPlace())
            && rejoiner.isStale(winner.record())) {
          amended.add(winner);
        }
      }
    }
  }

  int count() {
    return amended.size();
  }

  /**
   * Leaves their records pending in the transaction, and returns the draft with its new snapshot.
   */
  Commit addTo(Commit draft, Transaction transaction) throws IOException {
    if (amended.isEmpty()) {
      return draft;
    }
    RecordColumns columns = new RecordColumns(job);
    Mapping<Resolution> mapping = Resolution.mapping(job);
    Snapshot before = folder.snapshot();
    // A job that goes by arrival times has a clock of its own.
    boolean hasOwnClock =
        job.sources().stream().allMatch(source -> source.fields().arrival() != null);
    long clock =
        Math.max(before.lastClock() + 1, hasOwnClock ? Long.MIN_VALUE : now.toEpochMilli());
    try (PartWriter parts = new PartWriter(transaction, job);
        InProgressFile versions = new InProgressFile(transaction.storage());
        InProgressFile resolutions = new InProgressFile(transaction.storage())) {
      amended.sort(Comparator.comparing(this::scopeOf));
      for (HeldRecord old : amended) {
        long stamp = Math.max(old.record().stamp(), before.scope(scopeOf(old)).completeThrough());
        KeptEvent record = rejoiner.amend(old.record(), false, stamp, clock);
        parts.add(
            scopeOf(old),
            new HeldRecord(record, old.windows(), 0, false, null, null, old.windows().size()));
        old.windows().forEach(window -> versions.cover(window.start()));
        columns.add(
            RecordColumns.Fate.VERSION,
            record.toBlock(),
            new int[] {0},
            versions.table(columns.schema),
            (out, row) -> {});
        for (Span window : old.record().missing() == null ? List.<Span>of() : old.windows()) {
          resolutions.cover(window.start());
          resolutions.add(mapping, resolutionOf(old.record(), window));
        }
      }
      transaction.add(versions, FileKind.VERSIONS, "amended");
      transaction.add(resolutions, FileKind.RESOLUTIONS, "amended");
      Map<String, Snapshot.Scope> scopes = new LinkedHashMap<>(before.scopes());
      parts
          .finish()
          .forEach(
              (scope, more) ->
                  scopes.put(
                      scope,
                      before
                          .scope(scope)
                          .with(
                              Stream.concat(before.scope(scope).open().stream(), more.stream())
                                  .toList())));
      return draft.reaching(
          Map.of(), new Snapshot(before.number(), before.stage(), before.at(), scopes));
    }
  }

  private Resolution resolutionOf(KeptEvent unmatched, Span window) {
    String id = auditor.unmatched(unmatched.toBlock(), 0, window.toWindow()).id();
    return Resolution.of(
        unmatched,
        id,
        Reason.UNMATCHED,
        Resolution.Outcome.AMENDED,
        job,
        window,
        now.truncatedTo(ChronoUnit.MILLIS));
  }

  /** Those that ids hold. A session holds each of its records a second time. */
  private void readHeld(Consumer<HeldRecord> visitor) throws IOException {
    for (Snapshot.Scope scope : folder.snapshot().scopes().values()) {
      for (Snapshot.Part part : scope.open()) {
        part.readHeld(
            folder.storage(),
            job,
            held -> {
              if (held.ruling() == null) {
                visitor.accept(held);
              }
            });
      }
    }
  }

  private Set<KeptEvent.Place> dismissedFrom(long earliestStart) throws IOException {
    Set<KeptEvent.Place> places = new HashSet<>();
    Audit.resolutions(
        folder.only(file -> file.windows().last() >= earliestStart),
        one -> {
          if (one.outcome() == Resolution.Outcome.DISMISSED) {
            places.add(
                new KeptEvent.Place(
                    new LaneId(job.indexOf(one.source()), one.laneIndex()).rank(),
                    Amendment.originOf(one.sequence())));
          }
        });
    return places;
  }

  /** Whether a version of it would be admitted to all its windows. */
  private boolean isOpen(HeldRecord held) {
    long closesAt = job.policy().closesAt(held.windows().get(0).toWindow(), held.record().time());
    return held.summary() == null
        && held.missed() == 0
        && job.finalAt(scopeOf(held), closesAt)
            > folder.snapshot().scope(scopeOf(held)).completeThrough();
  }

  private String scopeOf(HeldRecord held) {
    return job.scopeOf(held.record().sourceIn(job));
  }

  private Identity identityOf(HeldRecord held) {
    return Identity.of(held.record(), held.windows().get(0), job);
  }
}
