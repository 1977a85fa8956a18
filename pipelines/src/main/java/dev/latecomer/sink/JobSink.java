package dev.latecomer.sink;

import dev.latecomer.config.Endpoint;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.NamedRollUp;
import dev.latecomer.config.RollUpSpec;
import dev.latecomer.config.Scheme;
import dev.latecomer.row.Auditor;
import dev.latecomer.row.ResultWriter;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.audit.AuditChanges;
import dev.latecomer.store.event.LateRecords;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.Lines;
import dev.latecomer.store.result.Results;
import dev.latecomer.store.result.RowChoice;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/** One of a job's sinks, and the rows of the job's folder that belong in it. */
@Internal
public record JobSink(Endpoint endpoint, Shape shape, @Nullable RollUpSpec rollUp)
    implements Serializable {
  static final List<FileKind> RESULT_FILES =
      List.of(FileKind.FINAL, FileKind.PROVISIONAL, FileKind.RESTATED);

  /** What a stored row means for a sink. */
  enum Standing {
    CURRENT,
    /** It has a count of 0, and makes the sink drop the earlier revisions. */
    WITHDRAWN,
    /** Retention has taken it from the folder. It is not sent, and a sink may keep it. */
    REMOVED
  }

  /** Takes a row as the commands print it. */
  interface RowVisitor {
    void visit(byte[] row, Standing standing) throws IOException;
  }

  /** A job's sink for one kind of row, or for a roll-up of its results. */
  public static JobSink of(
      Endpoint endpoint, JobSpec job, Shape.Kind kind, @Nullable RollUpSpec rollUp) {
    Shape shape =
        rollUp == null
            ? Shape.of(kind, job)
            : new Shape(kind, Shape.of(kind, rollUp.columns(job.columns())).columns(), true);
    return new JobSink(endpoint, shape.stamped(), rollUp);
  }

  /** Those of one kind, but for the roll-ups'. */
  public static List<JobSink> of(JobSpec job, Shape.Kind kind) {
    List<Endpoint> endpoints =
        switch (kind) {
          case RESULTS -> job.sinks().results();
          case AUDIT -> job.sinks().audit();
          case LATE -> job.sinks().late();
          case ADJUSTMENTS -> job.sinks().adjustments();
        };
    return endpoints.stream().map(one -> of(one, job, kind, null)).toList();
  }

  public static List<JobSink> allOf(JobSpec job) {
    List<JobSink> all = new ArrayList<>();
    Stream.of(Shape.Kind.values()).forEach(kind -> all.addAll(of(job, kind)));
    for (NamedRollUp rollUp : job.sinks().rollUps()) {
      rollUp.sinks().forEach(one -> all.add(of(one, job, Shape.Kind.RESULTS, rollUp.spec())));
    }
    return all;
  }

  /** The options with which {@code export} sends the same rows, each after a space. */
  public String exportFlags() {
    return rollUp != null
        ? " " + rollUp.flags()
        : shape.kind() == Shape.Kind.RESULTS ? "" : " --" + shape.kind();
  }

  /** Whether the two would mix rows that no reader could tell apart. */
  public boolean clashesWith(JobSink other) {
    return (shape.isDerived() || other.shape.isDerived())
        && !exportFlags().equals(other.exportFlags())
        && destination().equals(other.destination());
  }

  Destination at() {
    return Scheme.find(Sink.class, endpoint.url()).orElseThrow().at(endpoint, shape);
  }

  Destination open(PipelineOptions options) {
    return at().with(options);
  }

  public String destination() {
    return at().name();
  }

  /** What tells it from the job's other sinks, some of which may have the same destination. */
  public String name() {
    return shape.kind() + " in " + destination();
  }

  /** The destination in words, if they name a host that workers must reach. */
  public Optional<String> address() {
    return at().address();
  }

  /** Whether the folder has this sink, or one that differs only in how it is reached. */
  public boolean isOf(JobFolder folder) {
    return allOf(folder.job()).stream().map(JobSink::name).anyMatch(name()::equals);
  }

  /** False only if the commits after this one have no row for it. It reads none. */
  boolean hasRowsSince(int commit, JobFolder folder) throws IOException {
    JobFolder later = folder.since(commit);
    return switch (shape.kind()) {
      // The watermark alone can make a roll-up's row final.
      case RESULTS ->
          commit < folder.version() && hasAny(rollUp == null ? later : folder, RESULT_FILES);
      case AUDIT -> hasAny(later, List.of(FileKind.AUDIT, FileKind.RESOLUTIONS));
      case LATE -> hasAny(later, List.of(FileKind.LATE));
      case ADJUSTMENTS -> DerivedRows.mayBeAdjusted(folder, commit);
    };
  }

  static boolean hasAny(JobFolder folder, List<FileKind> kinds) {
    return kinds.stream().anyMatch(kind -> !folder.files(kind).isEmpty());
  }

  /** The same as {@link #readRows}, less those that are removed. Returns how many are current. */
  long readRowsToSend(JobFolder folder, int commit, Lines.Visitor visitor) throws IOException {
    long[] current = {0};
    readRows(
        folder,
        commit,
        (row, standing) -> {
          current[0] += standing == Standing.CURRENT ? 1 : 0;
          if (standing != Standing.REMOVED) {
            visitor.visit(row);
          }
        });
    return current[0];
  }

  /** Visits the newest form of each row that has come or changed since a commit. */
  void readRows(JobFolder folder, int commit, RowVisitor visitor) throws IOException {
    if (rollUp != null) {
      new DerivedRows(folder, visitor).rollUpSince(commit, rollUp);
      return;
    }
    Stamper stamper = new Stamper(folder);
    switch (shape.kind()) {
      case ADJUSTMENTS -> new DerivedRows(folder, visitor).adjustmentsSince(commit);
      case RESULTS -> {
        ResultWriter json = new ResultWriter(folder.job().columns());
        new Results(folder.since(commit))
            .newestOrWithdrawn(
                row ->
                    visitor.visit(
                        stamper.stamp(json.printed(row, OptionalLong.empty()), row.start()),
                        row.totals().count() == 0 ? Standing.WITHDRAWN : Standing.CURRENT));
      }
      case AUDIT ->
          AuditChanges.read(
              folder,
              commit,
              entry ->
                  visitor.visit(
                      stamper.stamp(entry.printed(), entry.record().windowStart()),
                      entry.record().isRemoved() ? Standing.REMOVED : Standing.CURRENT));
      case LATE -> {
        Auditor auditor = new Auditor(folder.job());
        LateRecords.read(
            folder.since(commit),
            RowChoice.ALL,
            late ->
                visitor.visit(
                    stamper.stamp(late.printed(auditor), late.window().start()), Standing.CURRENT));
      }
    }
  }
}
