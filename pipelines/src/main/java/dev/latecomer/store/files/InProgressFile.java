package dev.latecomer.store.files;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.latecomer.row.Json;
import dev.latecomer.storage.Storage;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.UUID;

/** A JSON Lines file that no reader sees until it is committed. Closing it first discards it. */
public final class InProgressFile implements Closeable {
  public static final String FOLDER = "tmp";

  private final Storage storage;
  private final String name = FOLDER + "/" + UUID.randomUUID() + ".tmp";
  private final OutputStream out;
  private final JsonGenerator json;
  private TimeSpan span = TimeSpan.EMPTY;

  /**
   * It stays set if a write fails, which leaves part of a line. Flink ends a step's bundle even as
   * the step fails, and the file must not be committed then.
   */
  private boolean isWriting;

  public InProgressFile(Storage storage) throws IOException {
    this.storage = storage;
    this.out = new BufferedOutputStream(storage.create(name), 1 << 16);
    this.json = Json.generator(out).disable(JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM);
  }

  /** For a caller that writes a value itself, and then calls {@link #endLine}. */
  public JsonGenerator json() {
    return json;
  }

  public void endLine() throws IOException {
    json.writeRaw('\n');
  }

  public void add(Object value) throws IOException {
    beginWrite();
    json.writeObject(value);
    endLine();
    isWriting = false;
  }

  public void addLine(byte[] line) throws IOException {
    beginWrite();
    if (json.getOutputBuffered() > 0) {
      json.flush();
    }
    out.write(line);
    out.write('\n');
    isWriting = false;
  }

  /** Notes the window start of a line. If it is called at all, then for every line that has one. */
  public void cover(long start) {
    if (start < span.first() || start > span.last()) {
      span = span.union(new TimeSpan(start, start));
    }
  }

  /** Ends the writing, and returns a name under which it can be read until it is closed. */
  public String finish() throws IOException {
    beginWrite();
    json.close();
    isWriting = false;
    return name;
  }

  public void commit(FileKind kind, boolean survivesPowerLoss) throws IOException {
    commit(kind.newName(span.suffix() + ".jsonl"), survivesPowerLoss);
  }

  public void commit(String target, boolean survivesPowerLoss) throws IOException {
    beginWrite();
    json.close();
    storage.publish(name, target, survivesPowerLoss);
  }

  /** Commits it durably under a name that nobody else may have taken. */
  public void commitFirst(String target, String ifTaken) throws IOException {
    beginWrite();
    json.close();
    if (!storage.publishIfAbsent(name, target)) {
      throw new IOException(ifTaken);
    }
  }

  @Override
  public void close() throws IOException {
    try {
      json.close();
    } finally {
      storage.delete(name);
    }
  }

  private void beginWrite() throws IOException {
    if (isWriting) {
      throw new IOException(name + " is not whole, because an earlier write to it failed");
    }
    isWriting = true;
  }
}
