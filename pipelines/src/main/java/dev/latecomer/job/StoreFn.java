package dev.latecomer.job;

import static java.util.Objects.requireNonNull;

import dev.latecomer.config.JobSpec;
import dev.latecomer.config.Mode;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.transaction.Transaction;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.TimestampedValue;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Stores its elements in one file for each bundle and kind. A runner holds the watermark until a
 * bundle ends, so the watermark of its output says what has been stored. That output is one update
 * for each bundle: the status is kept under one key, so what reaches it must not grow with the
 * records.
 *
 * <p>Beam's {@code WriteFiles} would not do: it groups in its input's windows, and would drop the
 * audit's late records there.
 */
public abstract class StoreFn<InputT> extends DoFn<InputT, KV<String, StatusUpdate>> {
  private static final long serialVersionUID = 1;

  /** What a cut leaves goes to the stage, to be sealed. Any other file is pending. */
  private static final Set<FileKind> OF_CUT =
      Set.of(FileKind.OPEN, FileKind.HELD, FileKind.RETIRED);

  private final Transaction transaction;
  private final Mode mode;
  private transient Map<FileKind, InProgressFile> files;
  private transient @Nullable TimestampedValue<StatusUpdate> unsent;

  protected StoreFn(Transaction transaction, JobSpec job) {
    this.transaction = transaction;
    this.mode = job.mode();
  }

  @Setup
  public void setUp() {
    files = new EnumMap<>(FileKind.class);
  }

  protected final InProgressFile file(FileKind kind) throws IOException {
    InProgressFile file = files.get(kind);
    if (file == null) {
      file =
          new InProgressFile(
              OF_CUT.contains(kind) ? transaction.stage().storage() : transaction.storage());
      files.put(kind, file);
    }
    return file;
  }

  /** Stores the file of a kind before the bundle ends. */
  final void endFile(FileKind kind) throws IOException {
    put(requireNonNull(files.remove(kind)), kind);
  }

  final void report(StatusUpdate update, Instant timestamp) {
    unsent =
        TimestampedValue.of(unsent == null ? update : unsent.getValue().plus(update), timestamp);
  }

  /** Writes what it has kept back until the bundle's end. */
  void flush() throws IOException {}

  @FinishBundle
  public void finish(FinishBundleContext context) throws IOException {
    flush();
    for (Map.Entry<FileKind, InProgressFile> file : files.entrySet()) {
      put(file.getValue(), file.getKey());
    }
    files.clear();
    if (unsent != null) {
      context.output(KV.of("", unsent.getValue()), unsent.getTimestamp(), GlobalWindow.INSTANCE);
      unsent = null;
    }
  }

  private void put(InProgressFile file, FileKind kind) throws IOException {
    if (OF_CUT.contains(kind)) {
      file.commit(kind, true);
      return;
    }
    // A checkpoint or a commit must not outlast the files that it vouches for.
    transaction.add(file, kind, mode.resumes());
    if (mode.commitsAsItGoes()) {
      report(
          new StatusUpdate(List.of(), 0, kind == FileKind.FINAL || kind == FileKind.PROVISIONAL),
          unsent == null ? GlobalWindow.INSTANCE.maxTimestamp() : unsent.getTimestamp());
    }
  }

  @Teardown
  public void discard() throws IOException {
    for (InProgressFile file : files.values()) {
      file.close();
    }
  }
}
