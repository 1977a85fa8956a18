package dev.latecomer.store;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.latecomer.config.LiteralSecrets;
import dev.latecomer.config.SettingsChange;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.Json;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.files.DamagedFolder;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.files.JsonFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;

/**
 * Stores the {@link Manifest}, which makes a folder a job's.
 *
 * <p>When a job is replaced, the new one is written first, and is marked as replacing until the old
 * files are gone. Whoever opens the folder after a kill removes the rest.
 */
public final class ManifestFile {
  static final String NAME = "job.json";

  /** Marks the manifest of a job whose folder may still hold files of the job that it replaces. */
  private static final String REPLACING = "replacing";

  private ManifestFile() {}

  public static boolean isIn(String root) throws IOException {
    return Storage.at(root).list("").stream().anyMatch(file -> file.name().equals(NAME));
  }

  public static Optional<Manifest> read(Storage storage) throws IOException {
    return JsonFile.read(storage, NAME, Manifest.class);
  }

  /** The same, once its format is known to be readable and no earlier job's files are left. */
  static Optional<Manifest> open(String root) throws IOException {
    Optional<JsonNode> stored = JsonFile.read(Storage.at(root), NAME, JsonNode.class);
    int version =
        stored.map(json -> json.path("formatVersion").asInt()).orElse(Manifest.FORMAT_VERSION);
    if (version < 1 || version > Manifest.FORMAT_VERSION) {
      throw new UserError(
          root
              + " has format version "
              + version
              + ", and this Latecomer reads versions 1 to "
              + Manifest.FORMAT_VERSION
              + "; use the release that wrote it, or a later one");
    }
    if (stored.filter(json -> json.has(REPLACING)).isPresent()) {
      finishReplacing(root);
      return read(Storage.at(root));
    }
    try {
      return Optional.ofNullable(Json.MAPPER.treeToValue(stored.orElse(null), Manifest.class));
    } catch (JsonProcessingException e) {
      throw new DamagedFolder(NAME, e);
    }
  }

  public static void write(Storage storage, Manifest manifest) throws IOException {
    try (InProgressFile file = new InProgressFile(storage)) {
      file.addLine(
          Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsBytes(withoutSecrets(manifest)));
      file.commit(NAME, true);
    }
  }

  /**
   * Gives the folder to a new job, and removes what an earlier one stored there, but nothing else.
   * The folder is the new job's from one rename on, before which nothing is removed.
   */
  static void replace(String root, Manifest manifest) throws IOException {
    if (isIn(root)) {
      JsonFile.write(Storage.at(root), NAME, withoutSecrets(manifest).put(REPLACING, true));
    }
    OwnFiles.deleteAll(root);
    write(Storage.at(root), manifest);
  }

  /** Whether a user's own pipeline writes the folder. A damaged manifest is taken for a job's. */
  public static boolean isOfProgram(String root) throws IOException {
    try {
      return JsonFile.read(Storage.at(root), NAME, JsonNode.class)
          .filter(json -> json.has("program"))
          .isPresent();
    } catch (DamagedFolder e) {
      return false;
    }
  }

  /** Whether a new job has taken the folder, and has yet to remove all of the old one's files. */
  public static boolean isBeingReplaced(String root) throws IOException {
    return JsonFile.read(Storage.at(root), NAME, JsonNode.class)
        .filter(json -> json.has(REPLACING))
        .isPresent();
  }

  /** Does what a killed run left undone. Only the lock tells it from one that is still at work. */
  private static void finishReplacing(String root) throws IOException {
    Storage storage = Storage.at(root);
    try (Closeable lock = storage.hasLocks() ? storage.lock("run").orElse(null) : null) {
      if (!isBeingReplaced(root)) {
        return;
      } else if (lock == null) {
        throw new UserError(
            "the job in "
                + root
                + " is being replaced; wait for that run or, if it was killed, run it again with"
                + " --overwrite");
      }
      replace(root, read(storage).orElseThrow());
    }
  }

  /** A release may have stored a secret that it did not know for one. */
  private static ObjectNode withoutSecrets(Manifest manifest) {
    ObjectNode json = Json.MAPPER.valueToTree(manifest);
    json.putPOJO("options", LiteralSecrets.hidden(manifest.options()));
    return json.putPOJO(
        "changes", manifest.changes().stream().map(SettingsChange::withoutSecrets).toList());
  }
}
