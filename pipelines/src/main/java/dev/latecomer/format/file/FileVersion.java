package dev.latecomer.format.file;

import dev.latecomer.storage.StorageProvider;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.TreeMap;

/**
 * What a file system says of a file's last change. While it stays the same, so does the content.
 *
 * @param tag the size and, on a local disk, the inode and its change time, which no copy can keep
 */
public record FileVersion(long modifiedMillis, String tag) implements Serializable {
  public static FileVersion of(StorageProvider.Match file) {
    return new FileVersion(file.modifiedMillis(), file.size() + " " + file.checksum());
  }

  public static FileVersion of(Path file) throws IOException {
    boolean isUnix = file.getFileSystem().supportedFileAttributeViews().contains("unix");
    return new FileVersion(
        Files.getLastModifiedTime(file).toMillis(),
        new TreeMap<>(Files.readAttributes(file, isUnix ? "unix:size,ino,ctime" : "size"))
            .values()
            .toString());
  }

  static FileVersion at(String path) throws IOException {
    return Path.of(path).isAbsolute()
        ? of(Path.of(path))
        : of(
            StorageProvider.of(path).match(path).stream()
                .filter(file -> file.path().equals(path))
                .findFirst()
                .orElseThrow(() -> new NoSuchFileException(path)));
  }
}
