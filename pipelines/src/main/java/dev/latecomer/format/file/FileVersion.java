package dev.latecomer.format.file;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.io.fs.MatchResult;

/**
 * What a file system says of a file's last change. While it stays the same, so does the content.
 *
 * @param tag the size and, on a local disk, the inode and its change time, which no copy can keep
 */
public record FileVersion(long modifiedMillis, String tag) implements Serializable {
  public static FileVersion of(MatchResult.Metadata file) {
    return new FileVersion(
        file.lastModifiedMillis(),
        file.sizeBytes() + " " + Objects.requireNonNullElse(file.checksum(), ""));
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
        : of(FileSystems.matchSingleFileSpec(path));
  }
}
