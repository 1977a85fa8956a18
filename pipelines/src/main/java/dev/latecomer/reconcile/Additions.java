package dev.latecomer.reconcile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.Original;
import dev.latecomer.format.EventParser;
import dev.latecomer.format.FolderFields;
import dev.latecomer.format.Layout;
import dev.latecomer.format.RecordFile;
import dev.latecomer.format.file.InputFile;
import dev.latecomer.lane.SourceContext;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Reason;
import dev.latecomer.row.Resolution;
import dev.latecomer.store.Commit;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.time.TimeRules;
import dev.latecomer.window.WindowAssigner;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out what counting an audit record would add to which windows. */
final class Additions {
  private final JobFolder folder;
  private final Request request;
  private final Instant now;
  private final WindowAssigner assigner;

  Additions(JobFolder folder, Request request, Instant now) {
    this.folder = folder;
    this.request = request;
    this.now = now;
    this.assigner = folder.job().policy().newAssigner();
  }

  Resolution dismissal(AuditRecord record, String why) {
    return new Resolution(
        record.id(),
        record.reason(),
        record.source(),
        record.laneIndex(),
        record.sequence(),
        Resolution.Outcome.DISMISSED,
        now,
        why,
        record.windowStart() == null ? 0 : record.windowStart().toEpochMilli(),
        record.windowEnd() == null ? 0 : record.windowEnd().toEpochMilli(),
        null,
        false);
  }

  /** The same for a record that is to be counted in the place of one that it conflicts with. */
  List<Resolution> accepting(AuditRecord record) throws IOException {
    return of(record).stream().map(Resolution::byHand).toList();
  }

  List<Resolution> of(AuditRecord record) throws IOException {

    if (record.reason() == Reason.UNREADABLE) {
      String text = requireNonNull(request.repairs().get(record.id()));
      EventBlock event = repaired(record, text);
      return inItsWindows(
          record,
          event.time(0),
          new Resolution.Addition(
              event.key(0),
              event.id(0),
              event.valuesOf(0),
              TimeRules.END_OF_TIME,
              event.time(0),
              record.lane(),
              record.position(),
              event.version(0),
              event.withdraws(0)),
          text);
    }
    Resolution.Addition event = Audit.eventIn(folder.job().columns(), record);
    if (record.reason() == Reason.FUTURE) {
      return inItsWindows(record, requireNonNull(record.eventTime()).toEpochMilli(), event, null);
    }
    return List.of(
        counted(
            record,
            requireNonNull(record.windowStart()).toEpochMilli(),
            requireNonNull(record.windowEnd()).toEpochMilli(),
            event,
            null));
  }

  private List<Resolution> inItsWindows(
      AuditRecord record, long time, Resolution.Addition event, @Nullable String note) {
    return assigner.windowsOf(event, time).stream()
        .map(
            window ->
                counted(record, window.start().getMillis(), window.end().getMillis(), event, note))
        .toList();
  }

  private Resolution counted(
      AuditRecord record, long start, long end, Resolution.Addition event, @Nullable String note) {
    return new Resolution(
        record.id(),
        record.reason(),
        record.source(),
        record.laneIndex(),
        record.sequence(),
        Resolution.Outcome.COUNTED,
        now,
        note,
        start,
        end,
        event,
        false);
  }

  /** A repair is written as its source writes records, or as a JSON object with the same fields. */
  private EventBlock repaired(AuditRecord record, String text) throws IOException {
    SourceContext context = SourceContext.allOf(folder).get(folder.job().indexOf(record.source()));
    Layout layout =
        text.stripLeading().startsWith("{")
            ? Layout.jsonLines("UTF-8")
            : layoutOf(context, record.lane());
    EventBlock event = new EventBlock(1, context.source().fields().values().size());
    EventParser parser = new EventParser(context.source(), context.plan().formats());
    parser.add(
        new FolderFields(record.lane(), context.source())
            .addTo(layout.fields(context.source().fields().all())),
        Original.whole(record.lane(), record.position(), text.getBytes(UTF_8)),
        EventBlock.NO_ARRIVAL,
        event);
    parser.finish();
    if (event.fault(0) != null) {
      throw new UserError(
          "the repair of "
              + record.id()
              + " ("
              + event.originals().place(0)
              + ") cannot be read either: "
              + event.fault(0)
              + ". Nothing was changed");
    }
    if (event.isFiltered(0)) {
      throw new UserError(
          "--where leaves out the repair of "
              + record.id()
              + " ("
              + event.originals().place(0)
              + "), so there is nothing to count; use --dismiss. Nothing was changed");
    }
    return event;
  }

  private Layout layoutOf(SourceContext context, String lane) throws IOException {
    if (context.plan().log() != null) {
      return context.plan().log().layout();
    }
    InputFile file =
        Stream.of(
                context.plan().files(),
                context.input().journal().files(context.source().name()),
                folder.commits().stream()
                    .flatMap(commit -> commit.addedFiles().stream())
                    .filter(added -> added.source().equals(context.source().name()))
                    .map(Commit.AddedFile::file)
                    .toList())
            .flatMap(List::stream)
            .filter(candidate -> candidate.name().equals(lane) && candidate.isIntact())
            .findFirst()
            .orElseThrow(
                () ->
                    new UserError(
                        lane
                            + " is gone or has changed, so its columns are not known; write the"
                            + " repair as a JSON object"));
    try (RecordFile records = RecordFile.open(file, context.source())) {
      return records.layout();
    }
  }
}
