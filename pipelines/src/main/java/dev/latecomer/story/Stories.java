package dev.latecomer.story;

import static java.util.Objects.requireNonNull;

import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.config.JobSpec;
import dev.latecomer.problem.Words;
import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Cell;
import dev.latecomer.row.CellColumns;
import dev.latecomer.row.Json;
import dev.latecomer.row.KeptEvent;
import dev.latecomer.row.LaneId;
import dev.latecomer.row.OpenWindowMapping;
import dev.latecomer.row.Reason;
import dev.latecomer.row.Resolution;
import dev.latecomer.row.ResultMapping;
import dev.latecomer.row.Span;
import dev.latecomer.row.Superseded;
import dev.latecomer.sort.SortKey;
import dev.latecomer.sort.SpillSorter;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Replacements;
import dev.latecomer.store.Status;
import dev.latecomer.store.Visitor;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.store.event.Amendments;
import dev.latecomer.store.event.LateRecords;
import dev.latecomer.store.event.PendingAmendments;
import dev.latecomer.store.event.Seat;
import dev.latecomer.store.event.Versions;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.result.RowChoice;
import dev.latecomer.store.snapshot.Snapshot;
import dev.latecomer.table.PackedRow;
import dev.latecomer.table.Row;
import dev.latecomer.window.WindowAssigner;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;

/**
 * Brings together what the folder holds about each key and window, in bounded memory but for the
 * records of one row.
 */
public final class Stories {
  // What a sorted line is. Rows come first.
  private static final int ROW = 0;
  private static final int OPEN = 1;
  private static final int LATE = 2;
  private static final int ON_TIME = 3;
  private static final int SUPERSEDED = 4;
  private static final int AUDITED = 5;
  private static final int PENDING = 6;
  private static final int PENDING_REMOVAL = 7;

  private final JobFolder folder;
  private final JobSpec job;
  private final RowChoice asked;
  private final RowChoice choice;
  private final boolean sessions;
  private final OpenWindowMapping openWindows;
  private final ResultMapping rows;
  private final Map<String, Status> statuses;

  /** The rows that a record was taken out of after the close. */
  private final Set<Cell> amended = new HashSet<>();

  /** The versions that were not counted, and whose audit records have lost their keys. */
  private final Set<Seat> setAside = new HashSet<>();

  public Stories(JobFolder folder, RowChoice choice) throws IOException {
    this.folder = folder;
    this.job = folder.job();
    this.sessions = job.policy().isSessions();
    this.asked = choice;
    // A session may have been a part of one that starts any time earlier.
    this.choice = sessions ? choice.between(RowChoice.ALL.from(), RowChoice.ALL.to()) : choice;
    this.openWindows = new OpenWindowMapping(job.columns());
    this.rows = new ResultMapping(job.columns());
    // The markers are read first: all that they vouch for is then sure to be found.
    this.statuses = folder.statuses();
  }

  /**
   * Visits them by window and then key, or for sessions by key and then window. Working out what
   * pending amendments would change means reading every version, so that is done only if it is
   * asked for.
   */
  public void read(boolean withPendingAmendments, Visitor<Story> visitor) throws IOException {
    read(withPendingAmendments, new OnTimeEvents(folder), visitor);
  }

  /**
   * The same, but it first looks in the source for the {@linkplain Story#unknownParts parts} that
   * are wanted. Returns a warning if it has not found them all.
   */
  public Optional<String> read(
      boolean withPendingAmendments, Function<Story, List<Span>> wanted, Visitor<Story> visitor)
      throws IOException {
    OnTimeEvents events = new OnTimeEvents(folder);
    if (sessions && !job.counting().amends() && !folder.files(FileKind.LATE).isEmpty()) {
      read(
          false,
          story ->
              wanted
                  .apply(story)
                  .forEach(
                      session -> events.wanted.add(new Cell(story.scope(), story.key(), session))));
    }
    long[] unknown = {0};
    read(
        withPendingAmendments,
        events,
        story -> {
          unknown[0] += wanted.apply(story).size();
          visitor.visit(story);
        });
    return unknown[0] == 0
        ? Optional.empty()
        : Optional.of(
            "Warning: for "
                + Words.count(unknown[0], "session")
                + " with late events, the earlier bounds are in no stored row and cannot be read"
                + " from the source"
                + events.failure
                + ". Each is taken to have had its last bounds all along.");
  }

  private void read(boolean withPendingAmendments, OnTimeEvents events, Visitor<Story> visitor)
      throws IOException {
    try (SpillSorter sorter = new SpillSorter()) {
      events.read(
          record ->
              add(
                  sorter,
                  record,
                  new Span(record.time(), job.policy().sessionEnd(record.time())),
                  ON_TIME,
                  record));
      addRows(sorter);
      LateRecords.scanAll(
          folder, choice, late -> add(sorter, late.record(), late.window(), LATE, late.record()));
      addAudit(sorter);
      if (job.counting().amends()) {
        addVersions(sorter);
      }
      if (job.counting().amends() && withPendingAmendments) {
        addPendingAmendments(sorter);
      }
      tell(sorter, visitor);
    }
  }

  private void addRows(SpillSorter sorter) throws IOException {
    CellColumns place = rows.cell();
    for (boolean isProvisional :
        folder.isFinished() && !sessions ? new boolean[] {false} : new boolean[] {false, true}) {
      Visitor<Row> add =
          row -> {
            if (choice.takesStart(place.start(row)) && choice.takesKey(place.key(row))) {
              Cell cell =
                  new Cell(place.source(row), place.key(row), place.start(row), place.end(row));
              if (!isProvisional
                  || sessions
                  || job.finalAt(cell.source(), cell.end())
                      > requireNonNull(statuses.get(cell.source())).completeThrough()) {
                add(sorter, cell, ROW, PackedRow.pack(row, rows.schema().columns()));
              }
            }
          };
      folder
          .only(choice::mayBeIn)
          .read(isProvisional ? FileKind.PROVISIONAL : FileKind.FINAL, rows.schema(), add);
      if (!isProvisional) {
        folder.only(choice::mayBeIn).read(FileKind.RESTATED, rows.schema(), add);
      }
    }

    for (Snapshot.Scope scope : folder.snapshot().scopes().values()) {
      for (Snapshot.Part part : scope.open()) {
        part.read(
            Storage.at(folder.dataRoot()),
            job.columns(),
            open -> {
              // A session that a stream has gone on with may have other bounds by now.
              if ((sessions
                      ? scope.completeThrough()
                          == requireNonNull(statuses.get(open.source())).completeThrough()
                      : open.end() <= scope.completeThrough())
                  && choice.takesStart(open.start())
                  && choice.takesKey(open.key())) {
                add(
                    sorter,
                    new Cell(open.source(), open.key(), open.start(), open.end()),
                    OPEN,
                    openWindows.pack(open));
              }
            });
      }
    }
  }

  private void addAudit(SpillSorter sorter) throws IOException {
    Audit.read(
        folder.only(choice::mayBeIn),
        record ->
            record.windowStart() != null && choice.takesStart(record.windowStart().toEpochMilli()),
        entry -> {
          Optional<Audited> audited = Audited.of(entry, job);
          if (audited.isPresent()) {
            add(sorter, audited.get().record(), audited.get().window(), AUDITED, audited.get());
          } else if (job.counting().amends() && entry.record().wasAdmitted()) {
            AuditRecord stub = entry.record();
            long lane = new LaneId(job.indexOf(stub.source()), stub.laneIndex()).rank();
            setAside.add(
                new Seat(lane, stub.sequence(), requireNonNull(stub.windowStart()).toEpochMilli()));
          }
        });
    Audit.resolutions(
        folder.only(choice::mayBeIn),
        resolution -> {
          if (resolution.event() != null
              && (resolution.reason() == Reason.FUTURE
                  || resolution.reason() == Reason.UNREADABLE
                  || isMatchedAndUnaudited(resolution))) {
            Audited audited = Audited.of(resolution, job);
            add(sorter, audited.record(), audited.window(), AUDITED, audited);
          }
        });
  }

  private boolean isMatchedAndUnaudited(Resolution resolution) {
    return resolution.isUnauditedAmendment() && KeptEvent.of(resolution, job).missing() == null;
  }

  private void addVersions(SpillSorter sorter) throws IOException {
    Versions versions = new Versions(folder.only(choice::mayBeIn));
    versions.superseded(
        note -> {
          if (add(sorter, note.record(), note.window(), SUPERSEDED, note)
              && note.by() != null
              && note.wasCounted()
              && (note.reconciledAt() != null
                  || requireNonNull(note.by()).stamp() >= note.window().end())) {
            amended.add(note.record().cellIn(job, note.window()));
          }
        });
    if (!sessions && amended.isEmpty()) {
      return;
    }
    Set<String> keys = amended.stream().map(Cell::key).collect(Collectors.toSet());
    WindowAssigner assigner = job.policy().newAssigner();
    versions.read(
        (sequence, time, key, id) -> sessions ? choice.takesKey(key) : keys.contains(key),
        (record, missed) -> {
          for (IntervalWindow window : assigner.windowsOf("", record.time())) {
            if (!record.withdraws()
                && !setAside.contains(Seat.of(record, window.start().getMillis()))
                && record.stamp() < job.policy().closesAt(window, record.time())
                && (sessions || amended.contains(record.cellIn(job, Span.of(window))))) {
              add(sorter, record, Span.of(window), ON_TIME, record);
            }
          }
        });
  }

  private void addPendingAmendments(SpillSorter sorter) throws IOException {
    Amendments pending = PendingAmendments.of(folder);
    for (Resolution resolution : pending.resolutions()) {
      if (resolution.outcome() == Resolution.Outcome.COUNTED) {
        KeptEvent record = KeptEvent.of(resolution, job);
        Span window = resolution.window();
        add(sorter, record, window, PENDING, Sources.Pending.counting(record, window, job));
      }
    }
    for (Superseded removal : pending.removals()) {
      add(sorter, removal.record(), removal.window(), PENDING_REMOVAL, removal);
    }
  }

  /** Returns whether the record's key and window are chosen. */
  private boolean add(SpillSorter sorter, KeptEvent record, Span window, int kind, Object value)
      throws IOException {
    boolean isChosen = choice.takesStart(window.start()) && choice.takesKey(record.key());
    if (isChosen) {
      add(sorter, record.cellIn(job, window), kind, Json.bytes(value));
    }
    return isChosen;
  }

  private void add(SpillSorter sorter, Cell cell, int kind, byte[] line) throws IOException {
    ByteWriter value = new ByteWriter(line.length + 64);
    value.writeText(cell.source());
    value.writeText(cell.key());
    value.writeWindow(cell.window().toWindow());
    value.put(kind);
    value.put(line);
    sorter.add(
        sessions
            ? new SortKey().add(cell.source()).add(cell.key()).add(cell.start()).add(kind)
            : new SortKey().add(cell.start()).add(cell.source()).add(cell.key()).add(kind),
        value.toByteArray());
  }

  private void tell(SpillSorter sorter, Visitor<Story> visitor) throws IOException {
    Closings closings = new Closings(folder, statuses);
    Replacements replacements = new Replacements(folder);
    Sources sources = null;

    for (SpillSorter.Item item = sorter.next(); item != null; item = sorter.next()) {
      ByteReader in = new ByteReader(item.value);
      Cell cell = new Cell(in.readText(), in.readText(), Span.of(in.readWindow()));
      int kind = in.get();
      if (sources == null || !sources.goesOnWith(cell)) {
        if (sources != null) {
          tell(sources, closings, visitor);
        }
        sources = new Sources(job, replacements, cell);
      }
      sources.window = Sources.around(sources.window, cell.window());
      add(kind, Arrays.copyOfRange(item.value, in.position(), item.value.length), sources);
    }
    if (sources != null) {
      tell(sources, closings, visitor);
    }
  }

  private void tell(Sources sources, Closings closings, Visitor<Story> visitor) throws IOException {
    if (!sessions || sources.window.overlaps(new Span(asked.from(), asked.to()))) {
      visitor.visit(new Story(sources, closings));
    }
  }

  private void add(int kind, byte[] line, Sources sources) throws IOException {
    switch (kind) {
      case ROW -> sources.add(rows.unpack(line));
      case OPEN -> sources.add(openWindows.unpack(line));
      case LATE -> sources.addLate(Json.MAPPER.readValue(line, KeptEvent.class));
      case ON_TIME -> sources.addOnTime(Json.MAPPER.readValue(line, KeptEvent.class));
      case SUPERSEDED -> sources.add(Json.MAPPER.readValue(line, Superseded.class));
      case AUDITED -> sources.add(Json.MAPPER.readValue(line, Audited.class));
      case PENDING_REMOVAL -> sources.addPending(Json.MAPPER.readValue(line, Superseded.class));
      default -> sources.addPending(Json.MAPPER.readValue(line, Sources.Pending.class));
    }
  }
}
