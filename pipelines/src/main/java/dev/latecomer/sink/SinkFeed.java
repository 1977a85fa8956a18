package dev.latecomer.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.latecomer.problem.Futures;
import dev.latecomer.problem.UserError;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.files.Lines;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/**
 * The one way from a job's folder to a sink. It sends what the log has added since the sink's
 * cursor, and moves the cursor once the sink has that. So a sink holds only committed rows, and a
 * kill can only make it get some of them twice.
 */
@Internal
public final class SinkFeed implements Closeable {
  private static final int BATCHES_AHEAD = 8;

  private record Connection(Owner owner, SinkWriter writer) {}

  private final JobSink sink;
  private final Storage notes;
  private final PipelineOptions options;

  /** It writes some rows while the next are being read. */
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("sink").build());

  private @Nullable Connection connection;

  /** {@code notes} is where the claims and the refusals are kept. */
  SinkFeed(JobSink sink, Storage notes, PipelineOptions options) {
    this.sink = sink;
    this.notes = notes;
    this.options = options;
  }

  /** Brings each of the job's sinks up to the last commit, and sends again what it has refused. */
  public static void updateAll(JobFolder folder, PipelineOptions options) throws IOException {
    if (!folder.job().hasSinks()) {
      return;
    }
    try {
      Refusals refusals = new Refusals(folder.storage());
      for (JobSink sink : JobSink.allOf(folder.job())) {
        try (SinkFeed feed = new SinkFeed(sink, folder.storage(), options)) {
          feed.update(folder, refusals.rowsOf(sink));
        }
      }
      refusals.forgetAll();
    } catch (IOException | UserError e) {
      throw behind(e);
    }
  }

  static IOException behind(Exception cause) {
    return new IOException(
        "the folder is up to date, but its sinks are not, and the next run or reconcile will try"
            + " them again: "
            + cause.getMessage(),
        cause);
  }

  /**
   * Does nothing if the job has not taken the sink. Returns the folder at its last commit.
   *
   * @param refused the {@linkplain Refusals#identity identities} of older rows to send again
   */
  JobFolder update(JobFolder opened, Set<String> refused) throws IOException {
    // The claim comes first, so that its cursor is not beyond the folder.
    Optional<Claims.Claim> found = Claims.in(notes).on(sink);
    JobFolder folder = opened.latest();
    if (found.isEmpty()) {
      return folder;
    }
    Claims.Claim claim = found.get();
    boolean isDue = !refused.isEmpty() || sink.hasRowsSince(claim.cursor(), folder);
    if (isDue) {
      send(claim.owner(), folder, rows -> readDue(folder, claim.cursor(), refused, rows));
    }
    // Finding that no adjustment has changed reads the history since the cursor.
    if (isDue || sink.shape().isDerived()) {
      Claims.moveCursor(notes, sink, claim, folder.version());
    }
    return folder;
  }

  private void readDue(JobFolder folder, int cursor, Set<String> refused, Lines.Visitor rows)
      throws IOException {
    Set<String> unsent = new HashSet<>(refused);
    sink.readRowsToSend(
        folder,
        cursor,
        row -> {
          if (!unsent.isEmpty()) {
            unsent.remove(Refusals.identity(row));
          }
          rows.visit(row);
        });
    if (!unsent.isEmpty()) {
      sink.readRowsToSend(
          folder,
          0,
          row -> {
            if (unsent.contains(Refusals.identity(row))) {
              rows.visit(row);
            }
          });
    }
  }

  /** Returns once the sink has the rows, and those that it refused are stored. */
  void send(Owner owner, JobFolder folder, FileExport.Source rows) throws IOException {
    if (connection == null || !connection.owner.equals(owner)) {
      disconnect();
      var sender = new Destination.Sender(owner, new TakenBackRows(folder, sink));
      connection = new Connection(owner, sink.open(options).writer(Optional.of(sender)));
    }
    try (Sending sending = new Sending(connection.writer)) {
      rows.forEach(sending::add);
      sending.finish();
    }
  }

  private void disconnect() {
    if (connection != null) {
      connection.writer.close();
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
    disconnect();
  }

  /** The batches that are on their way. */
  private final class Sending implements Closeable {
    private final SinkWriter writer;
    private final String destination = sink.destination();
    private final Deque<Future<?>> writes = new ArrayDeque<>();
    private final Queue<Refusal> refusals = new ConcurrentLinkedQueue<>();
    private List<String> batch = new ArrayList<>();
    private @Nullable InProgressFile refused;

    Sending(SinkWriter writer) {
      this.writer = writer;
    }

    void add(byte[] row) throws IOException {
      batch.add(new String(row, UTF_8));
      if (batch.size() == WriteFn.BATCH) {
        writeBatch(false);
      }
    }

    void finish() throws IOException {
      writeBatch(true);
      if (refused != null) {
        refused.commit(FileKind.REFUSED.newName(".jsonl"), true);
      }
    }

    private void writeBatch(boolean isLast) throws IOException {
      List<String> lines = batch;
      batch = new ArrayList<>();
      writes.add(thread.submit(() -> write(lines, isLast)));
      while (writes.size() > (isLast ? 0 : BATCHES_AHEAD)) {
        Futures.await(writes.remove());
      }
      while (!refusals.isEmpty()) {
        refused = refused == null ? new InProgressFile(notes) : refused;
        refused.add(refusals.remove());
      }
    }

    private @Nullable Void write(List<String> lines, boolean isLast) throws IOException {
      if (!lines.isEmpty()) {
        writer.write(SinkRow.parse(lines, destination, refusals::add));
      }
      if (isLast) {
        writer.flush();
      }
      return null;
    }

    @Override
    public void close() throws IOException {
      writes.forEach(write -> write.cancel(true));
      if (refused != null) {
        refused.close();
      }
    }
  }
}
