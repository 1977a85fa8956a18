package dev.latecomer.job.seal;

import dev.latecomer.config.Columns;
import dev.latecomer.row.OpenWindow;
import dev.latecomer.row.ResultWriter;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.Stage;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.snapshot.Snapshot;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes a snapshot's open windows, scope by scope, in files that a worker can hold in memory. */
final class PartWriter implements Closeable {
  private static final long MOST_BYTES = 8 << 20;

  private final Storage storage;
  private final String prefix;
  private final ResultWriter json;
  private final Map<String, List<Snapshot.Part>> parts = new HashMap<>();
  private @Nullable InProgressFile file;
  private String scope = "";
  private String kind = "";
  private int files;
  private long lines;
  private long bytes;

  PartWriter(Stage stage, Columns columns) {
    this.storage = Storage.at(stage.root());
    // Under an id of its own, because on a storage with no locks two may be sealing one stage.
    this.prefix = Stage.SNAPSHOTS + "/" + Stage.next(stage.root(), stage.number()).name();
    this.json = new ResultWriter(columns);
  }

  void add(OpenWindow window) throws IOException {
    add(window.source(), ".open.", json.stored(window));
  }

  /** Takes the line of a {@link HeldRecord}. */
  void addHeld(String ofScope, byte[] line) throws IOException {
    add(ofScope, ".held.", line);
  }

  private void add(String ofScope, String ofKind, byte[] line) throws IOException {
    if (bytes >= MOST_BYTES || !ofScope.equals(scope) || !ofKind.equals(kind)) {
      endPart();
    }
    scope = ofScope;
    kind = ofKind;
    file = file == null ? new InProgressFile(storage) : file;
    file.addLine(line);
    lines++;
    bytes += line.length;
  }

  /** The files of each scope that has any. */
  Map<String, List<Snapshot.Part>> finish() throws IOException {
    endPart();
    return parts;
  }

  private void endPart() throws IOException {
    if (file != null) {
      String name = prefix + kind + files++ + ".jsonl";
      file.commit(name, true);
      parts.computeIfAbsent(scope, first -> new ArrayList<>()).add(new Snapshot.Part(name, lines));
    }
    file = null;
    lines = 0;
    bytes = 0;
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}
