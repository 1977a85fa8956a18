package dev.latecomer.store;

import com.fasterxml.jackson.databind.JsonNode;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.files.FileKind;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The folder of one attempt at the next snapshot, laid out like a job's own. Nothing in it counts
 * until a snapshot of the same name appears, by one rename. Its files are then moved into place by
 * whoever opens the job's folder next, so a kill in between loses nothing.
 *
 * @param root the job's folder
 * @param name the snapshot's number, and an id
 */
public record Stage(String root, String name) implements Serializable {
  public static final String SNAPSHOTS = "snapshots";
  public static final String NAME = "\\d{6,9}-[0-9a-f]{12}";
  private static final String FOLDER = "staging";
  private static final String OF_STREAM = "stream.json";

  /** One that does not exist yet. */
  public static Stage next(String root, int number) {
    return new Stage(
        root,
        String.format(Locale.ROOT, "%06d-%s", number, UUID.randomUUID().toString().substring(24)));
  }

  public static List<Stage> all(String root) throws IOException {
    return Storage.at(root).subfolders(FOLDER).stream()
        .map(folder -> folder.substring(FOLDER.length() + 1))
        .filter(name -> name.matches(NAME))
        .map(name -> new Stage(root, name))
        .toList();
  }

  /**
   * Those of a stream that has run since the last snapshot, and so has stored more than that knows
   * of.
   */
  public static List<Stage> ofStream(String root) throws IOException {
    List<Stage> found = new ArrayList<>();
    for (Stage stage : all(root)) {
      if (stage.isOfStream() && !stage.isCommitted()) {
        found.add(stage);
      }
    }
    return found;
  }

  static void installCommitted(String root) throws IOException {
    for (Stage stage : all(root)) {
      if (stage.isCommitted()) {
        stage.install();
      }
    }
  }

  public int number() {
    return Integer.parseInt(name.substring(0, name.indexOf('-')));
  }

  public String folder() {
    return root.replaceFirst("/+$", "") + "/" + path();
  }

  public Storage storage() {
    return Storage.at(folder());
  }

  /** The file whose appearance commits it. */
  public String snapshotName() {
    return SNAPSHOTS + "/" + name + ".json";
  }

  /** Notes that a stream is about to store rows straight in the job's folder. */
  public void beginStream() throws IOException {
    JobFolder.write(storage(), OF_STREAM, Instant.now());
  }

  public boolean isOfStream() throws IOException {
    return streamBegan().isPresent();
  }

  /** When a stream last started in it. */
  public Optional<Instant> streamBegan() throws IOException {
    return JobFolder.read(storage(), OF_STREAM, Instant.class);
  }

  public boolean isCommitted() throws IOException {
    return JobFolder.read(Storage.at(root), snapshotName(), JsonNode.class).isPresent();
  }

  /** The files of lines that a commit adds to the job's folder. */
  public List<String> files() throws IOException {
    List<String> names = new ArrayList<>();
    for (FileKind kind : FileKind.lasting()) {
      kind.list(storage()).forEach(file -> names.add(file.name()));
    }
    return names;
  }

  /** Moves a committed stage's files into place, the markers last. Several may do so at once. */
  public void install() throws IOException {
    List<String> names = new ArrayList<>(files());
    Stream.concat(
            storage().list("").stream().filter(file -> file.name().equals(JobFolder.MANIFEST)),
            storage().list(JobFolder.STATUS).stream())
        .forEach(file -> names.add(file.name()));
    for (String file : names) {
      try {
        Storage.at(root).publish(path() + "/" + file, file, true);
      } catch (NoSuchFileException | FileNotFoundException movedByAnother) {
        // It is in place already.
      }
    }
  }

  public void discard() throws IOException {
    Storage.at(root).deleteFolder(path());
  }

  private String path() {
    return FOLDER + "/" + name;
  }
}
