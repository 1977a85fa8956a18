package dev.latecomer.store;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;

/** The files under one root, named with slashes. */
public interface Storage {
  /** A file in a listing. */
  record Entry(String name, long size) {}

  static Storage at(String root) {
    return isRemote(root) ? new BeamStorage(root) : new LocalStorage(Path.of(root));
  }

  static boolean isRemote(String path) {
    return path.matches("(?s)[A-Za-z][A-Za-z0-9+.-]+://.*");
  }

  /** The files directly in a folder, in name order; none if there is no such folder. */
  List<Entry> list(String folder) throws IOException;

  /** Whether the test takes the name of anything under the root, at any depth. */
  boolean holdsAny(Predicate<String> byName) throws IOException;

  /** Throws {@link NoSuchFileException} if there is no such file. */
  InputStream open(String name) throws IOException;

  OutputStream create(String name) throws IOException;

  /** Moves a finished file into place, so that a reader sees all of it or none. */
  void publish(String from, String to, boolean survivesPowerLoss) throws IOException;

  /** Does nothing if there is no such file. */
  void delete(String name) throws IOException;
}
