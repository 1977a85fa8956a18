package dev.latecomer.runner;

import dev.latecomer.store.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.io.fs.EmptyMatchTreatment;
import org.apache.commons.io.FileUtils;

/**
 * Where a job's Flink checkpoints are: a folder for the job, and in it one for each submission.
 *
 * @param root the job's own folder of checkpoints
 */
record Checkpoints(String root) {
  /**
   * Names the steps and coders that saved state depends on. Checkpoints under another name, or
   * under none, are never restored: the job goes on from its receipts instead.
   */
  static final String STATE_LAYOUT = "state-2";

  private static final Pattern COMPLETE = Pattern.compile("(.*/chk-(\\d+))/_metadata");

  /** Checkpoint numbers go on rising across restores, so the highest is the newest. */
  Optional<String> newest() throws IOException {
    List<String> files;
    if (Storage.isRemote(root)) {
      files =
          FileSystems.match(root + "/*/chk-*/_metadata", EmptyMatchTreatment.ALLOW)
              .metadata()
              .stream()
              .map(file -> file.resourceId().toString())
              .toList();
    } else if (Files.isDirectory(Path.of(root))) {
      try (Stream<Path> paths = Files.walk(Path.of(root), 3)) {
        files = paths.map(Path::toString).toList();
      }
    } else {
      files = List.of();
    }
    return files.stream()
        .map(COMPLETE::matcher)
        .filter(Matcher::matches)
        .max(Comparator.comparingLong(found -> Long.parseLong(found.group(2))))
        .map(found -> found.group(1));
  }

  /** Removes earlier submissions' checkpoints, which Flink leaves to the user. */
  void keepOnly(String checkpoint) throws IOException {
    if (Storage.isRemote(root)) {
      return;
    }
    try (Stream<Path> submissions = Files.list(Path.of(root))) {
      for (Path old :
          submissions
              .filter(
                  folder ->
                      !Path.of(checkpoint).startsWith(folder)
                          && folder.getFileName().toString().matches("[0-9a-f]{32}"))
              .toList()) {
        FileUtils.deleteDirectory(old.toFile());
      }
    }
  }

  static String uri(String path) {
    return Storage.isRemote(path) ? path : "file://" + path;
  }
}
