package dev.latecomer.runner;

import dev.latecomer.problem.Words;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.FileUtils;
import org.slf4j.LoggerFactory;

/**
 * A private folder for a runner's temporary files. It holds a locked marker, by which a later start
 * tells the folder of a killed process from a live one's and from anything that is not ours.
 */
public final class TempFolder implements Closeable {
  private static final String PREFIX = "latecomer-scratch-";
  private static final String MARKER = "latecomer.lock";

  /** Closing any channel to a file ends the process's lock on it, so these are never probed. */
  private static final Set<Path> OPEN = ConcurrentHashMap.newKeySet();

  private final Path folder;
  private final FileChannel marker;

  public TempFolder() throws IOException {
    try {
      folder = Files.createTempDirectory(parent(), PREFIX);
    } catch (IOException e) {
      throw new IOException(
          "temporary files cannot be written: "
              + Words.cause(e)
              + "; name another folder with JAVA_OPTS=-Djava.io.tmpdir=FOLDER",
          e);
    }
    OPEN.add(folder);
    // The marker appears only once it is locked.
    Path draft = folder.resolve(MARKER + ".tmp");
    marker = FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    marker.lock();
    Files.move(draft, folder.resolve(MARKER), StandardCopyOption.ATOMIC_MOVE);
  }

  public Path folder() {
    return folder;
  }

  static Path parent() {
    return Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();
  }

  /** Removes this user's folders whose processes have died. It is no reason for a run to fail. */
  static void removeAbandoned() {
    try (DirectoryStream<Path> folders = Files.newDirectoryStream(parent(), PREFIX + "*")) {
      for (Path found : folders) {
        if (!OPEN.contains(found) && isAbandoned(found)) {
          FileUtils.deleteQuietly(found.toFile());
        }
      }
    } catch (IOException | DirectoryIteratorException e) {
      LoggerFactory.getLogger(TempFolder.class).info("Old temporary files were not removed", e);
    }
  }

  private static boolean isAbandoned(Path found) {
    try {
      String owner = Files.getOwner(found, LinkOption.NOFOLLOW_LINKS).getName();
      if (!Files.isDirectory(found, LinkOption.NOFOLLOW_LINKS) || !isThisUser(owner)) {
        return false;
      }
      try (FileChannel probe = FileChannel.open(found.resolve(MARKER), StandardOpenOption.WRITE)) {
        return probe.tryLock() != null;
      }
    } catch (IOException | OverlappingFileLockException notOursOrInUse) {
      return false;
    }
  }

  /** A container's user may have no name; then only the folder's permissions say whose it is. */
  private static boolean isThisUser(String owner) {
    String user = System.getProperty("user.name");
    return owner.equals(user) || (user.equals("?") && owner.matches("\\d+"));
  }

  @Override
  public void close() throws IOException {
    try (marker) {
      FileUtils.deleteQuietly(folder.toFile());
    } finally {
      OPEN.remove(folder);
    }
  }
}
