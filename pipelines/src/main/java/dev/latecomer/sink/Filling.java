package dev.latecomer.sink;

import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.beam.sdk.options.PipelineOptions;

/**
 * Gives a sink that a job has taken its owner and its cursor. Its claim says that it is not filled
 * for as long as that takes, so a kill cannot leave one that looks whole. Each way of filling
 * returns the number of the folder's current rows.
 *
 * @param marked the owner that the sink names
 * @param notes where the claims and the refusals are kept
 * @param takesStamps whether it has the columns that a job adds
 */
record Filling(
    JobSink sink,
    Optional<Owner> marked,
    Owner owner,
    JobFolder folder,
    Storage notes,
    PipelineOptions options,
    boolean takesStamps) {

  /** What one comparison of a sink with the folder has shown. */
  static final class Findings {
    /** A sink that lacks more than this is sent every row. */
    private static final long MOST_LACKING_BYTES = 16 << 20;

    /** With the rows that it lacks, the sink has all that the folder had at this commit. */
    private final int commit;

    /** The number of the folder's current rows, or nothing if the sink cannot be read. */
    final OptionalLong rows;

    /** Whether it has a row that the folder has nothing for. */
    boolean hasForeignRows;

    /** Whether it has such a row, or another that sending would not replace. */
    boolean hasWrongRows;

    private boolean hasUnstampedRows;

    private final List<byte[]> lacking = new ArrayList<>();
    private long lackingBytes;

    Findings(JobSink sink, JobFolder folder, PipelineOptions options) throws IOException {
      commit = folder.version();
      rows = SinkComparison.of(sink, folder, options, this::note, row -> hasUnstampedRows = true);
    }

    private void note(SinkComparison.Difference difference) {
      hasForeignRows |= difference.isForeign();
      hasWrongRows |= difference.lacking().isEmpty();
      if (difference.lacking().isPresent() && lackingBytes <= MOST_LACKING_BYTES) {
        lacking.add(difference.lacking().get());
        lackingBytes += difference.lacking().get().length;
      }
    }
  }

  /** For a sink that holds what its cursor says. */
  void keep(int cursor) throws IOException {
    claim(cursor, true);
    mark();
  }

  /** Sends again the rows that an earlier release sent, which lack the columns that a job adds. */
  void stampRows() throws IOException {
    if (takesStamps) {
      send(
          rows -> {
            if (SinkComparison.of(sink, folder, options, difference -> {}, rows).isEmpty()) {
              sink.readRowsToSend(folder, 0, rows);
            }
          });
    }
  }

  long fillEmpty() throws IOException {
    if (!sink.hasRowsSince(0, folder)) {
      keep(0);
      return 0;
    }
    claim(0, false);
    // Emptying a sink by hand may leave behind what keeps the same revisions from coming again.
    sink.open(options).clear(owner);
    return sendAll();
  }

  /** For a sink that only lacks some rows. */
  long complete(Findings findings) throws IOException {
    claim(0, false);
    if (findings.rows.isEmpty() || findings.lackingBytes > Findings.MOST_LACKING_BYTES) {
      return sendAll();
    }
    mark();
    send(
        rows -> {
          for (byte[] row : findings.lacking) {
            rows.visit(row);
          }
        });
    if (findings.hasUnstampedRows) {
      stampRows();
    }
    claim(findings.commit, true);
    return findings.rows.orElseThrow();
  }

  /** Audit records and late ones may share a table, and are then replaced together. */
  long replaceRows() throws IOException {
    Filling own = afterClearing(sink, marked);
    List<Filling> sharers = sharers();
    own.claim(0, false);
    for (Filling sharer : sharers) {
      sharer.claim(0, false);
    }
    sink.open(options).clear(own.owner);
    long rows = own.sendAll();
    for (Filling sharer : sharers) {
      sharer.sendAll();
    }
    return rows;
  }

  /** A sharer's own mark stays, because in some stores its rows do too. */
  private List<Filling> sharers() throws IOException {
    Claims claims = Claims.in(folder.storage());
    return JobSink.allOf(folder.job()).stream()
        .filter(other -> sink.shape().isAudit() && other.shape().isAudit())
        .filter(other -> other.shape().kind() != sink.shape().kind())
        .filter(
            other -> other.destination().equals(sink.destination()) && claims.on(other).isPresent())
        .map(other -> afterClearing(other, Optional.of(owner.afterClearing())))
        .toList();
  }

  private Filling afterClearing(JobSink cleared, Optional<Owner> mark) {
    return new Filling(cleared, mark, owner.afterClearing(), folder, notes, options, takesStamps);
  }

  /** The log is read again, because a running job may have sent rows that were just cleared. */
  private long sendAll() throws IOException {
    mark();
    JobFolder now = folder.latest();
    long[] current = {0};
    send(rows -> current[0] = sink.readRowsToSend(now, 0, rows));
    claim(now.version(), true);
    return current[0];
  }

  private void send(FileExport.Source rows) throws IOException {
    try (SinkFeed feed = new SinkFeed(sink, notes, options)) {
      feed.send(owner, folder, rows);
    }
  }

  private void claim(int cursor, boolean isFilled) throws IOException {
    Claims.put(notes, sink.name(), new Claims.Claim(owner, cursor, isFilled, takesStamps));
  }

  private void mark() throws IOException {
    if (!marked.equals(Optional.of(owner))) {
      sink.open(options).mark(owner);
    }
  }
}
