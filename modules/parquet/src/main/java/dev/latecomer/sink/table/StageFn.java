package dev.latecomer.sink.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latecomer.problem.Patience;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.files.InProgressFile;
import java.io.IOException;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** Leaves each bundle's rows in the table's folder, and then says that some are waiting. */
final class StageFn extends DoFn<String, KV<String, Boolean>> {
  private static final long serialVersionUID = 1;
  private final LakeTable.Address address;
  private final TableRows rows;
  private transient @Nullable Storage side;
  private transient @Nullable InProgressFile file;
  private transient @Nullable Instant latest;

  StageFn(LakeTable.Address address, TableRows rows) {
    this.address = address;
    this.rows = rows;
  }

  @ProcessElement
  public void add(@Element String line, @Timestamp Instant timestamp) throws IOException {
    side = side == null ? findSide() : side;
    file = file == null ? new InProgressFile(side) : file;
    file.addLine(line.getBytes(UTF_8));
    latest = latest == null || timestamp.isAfter(latest) ? timestamp : latest;
  }

  private Storage findSide() throws IOException {
    try (LakeTable table = Patience.afterFirstContact().with(() -> address.open(rows, false))) {
      return Committer.sideOf(table);
    } catch (IOException e) {
      throw WriteToTable.failure(address, e);
    }
  }

  @FinishBundle
  public void finish(FinishBundleContext out) throws IOException {
    if (file != null) {
      file.commit(Committer.newWaitingName(), true);
      out.output(KV.of("", true), requireNonNull(latest), GlobalWindow.INSTANCE);
      file = null;
      latest = null;
    }
  }

  @Teardown
  public void discard() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}
