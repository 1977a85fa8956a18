package dev.latecomer.reconcile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latecomer.config.Aggregate;
import dev.latecomer.config.Columns;
import dev.latecomer.event.Event;
import dev.latecomer.event.Original;
import dev.latecomer.event.Reading;
import dev.latecomer.event.Unreadable;
import dev.latecomer.format.EventParser;
import dev.latecomer.format.InputFile;
import dev.latecomer.format.Layout;
import dev.latecomer.format.RecordFile;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Reason;
import dev.latecomer.row.Resolution;
import dev.latecomer.source.SourceContext;
import dev.latecomer.store.Commit;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.time.TimeRules;
import dev.latecomer.window.WindowAssigner;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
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

  Resolution dismissal(AuditRecord record) {
    return new Resolution(
        record.id(),
        record.reason(),
        record.source(),
        record.laneIndex(),
        record.sequence(),
        Resolution.Outcome.DISMISSED,
        now,
        request.dismissal(),
        record.windowStart() == null ? 0 : record.windowStart().toEpochMilli(),
        record.windowEnd() == null ? 0 : record.windowEnd().toEpochMilli(),
        null);
  }

  List<Resolution> of(AuditRecord record) throws IOException {
    long watermark =
        record.watermark() == null ? TimeRules.END_OF_TIME : record.watermark().toEpochMilli();
    if (record.reason() == Reason.UNREADABLE) {
      String text = requireNonNull(request.repairs().get(record.id()));
      Event event = repaired(record, text);
      return inItsWindows(
          record,
          event.timeMillis(),
          new Resolution.Addition(
              event.key(), event.id(), Arrays.asList(event.values()), watermark),
          text);
    }
    Columns columns = folder.job().columns();
    List<@Nullable BigDecimal> values = new ArrayList<>();
    Aggregate.fieldsOf(columns.aggregates())
        .forEach(field -> values.add(requireNonNull(record.values()).get(field)));
    Resolution.Addition event =
        new Resolution.Addition(
            Audit.keyIn(columns, record),
            Objects.requireNonNullElse(record.eventId(), ""),
            values,
            watermark);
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
        event);
  }

  /** A repair is written as its source writes records, or as a JSON object with the same fields. */
  private Event repaired(AuditRecord record, String text) throws IOException {
    SourceContext context = SourceContext.allOf(folder).get(folder.job().indexOf(record.source()));
    Layout layout =
        text.stripLeading().startsWith("{")
            ? Layout.jsonLines("UTF-8")
            : layoutOf(context, record.lane());
    Reading reading =
        new EventParser(context.source(), context.plan().formats())
            .parse(
                layout.fields(context.source().fields().all()),
                Original.whole(record.lane(), record.position(), text.getBytes(UTF_8)),
                OptionalLong.empty());
    if (reading instanceof Unreadable still) {
      throw new UserError(
          "the repair of "
              + record.id()
              + " ("
              + still.original().place()
              + ") cannot be read either: "
              + still.cause()
              + ". Nothing was changed");
    }
    return (Event) reading;
  }

  private Layout layoutOf(SourceContext context, String lane) throws IOException {
    if (context.plan().topic() != null) {
      return context.plan().topic().layout();
    }
    InputFile file =
        Stream.of(
                context.plan().files(),
                context.journal().files(context.source().name()),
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
