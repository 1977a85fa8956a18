package dev.latecomer.runner;

import dev.latecomer.problem.UserError;
import dev.latecomer.store.Storage;
import java.io.File;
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
import org.apache.beam.sdk.io.fs.MoveOptions;
import org.apache.commons.io.FileUtils;

/**
 * Where a job's Flink checkpoints are: a folder for the job, in it one for each layout of the saved
 * state, and in that one for each submission. The first layout has no folder of its own.
 *
 * @param jobRoot the job's own folder of checkpoints
 */
record Checkpoints(String jobRoot) {
  /**
   * Numbers the steps and coders that saved state depends on. Checkpoints of another layout are
   * never restored: the job goes on from its receipts instead.
   */
  static final int STATE_LAYOUT = 2;

  private static final String SUBMISSION = "[0-9a-f]{32}";
  private static final Pattern ANY_JOBS =
      Pattern.compile(
          ".*/latecomer-[0-9a-z]+/("
              + SUBMISSION
              + "|state-\\d+)/(?:"
              + SUBMISSION
              + "/)?chk-\\d+(?:/_metadata)?/*");
  private static final Pattern COMPLETE = Pattern.compile("(.*/chk-(\\d+))/_metadata");

  /** The folder of the current layout. */
  String root() {
    return jobRoot + "/state-" + STATE_LAYOUT;
  }

  /** Checkpoint numbers go on rising across restores, so the highest is the newest. */
  Optional<String> newest() throws IOException {
    String root = root();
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
    if (Storage.isRemote(jobRoot)) {
      return;
    }
    try (Stream<Path> submissions = Files.list(Path.of(root()))) {
      for (Path old :
          submissions
              .filter(
                  folder ->
                      !Path.of(checkpoint).startsWith(folder)
                          && folder.getFileName().toString().matches(SUBMISSION))
              .toList()) {
        FileUtils.deleteDirectory(old.toFile());
      }
    }
  }

  /**
   * Refuses saved state of an older layout, which Flink would fail on or misread. A checkpoint's
   * path names its layout. A savepoint's does not, but it is old if the job has no newer state.
   */
  void refuseIfOlder(String flag, String path) throws IOException {
    String local = path.replaceFirst("^file:(//)?", "");
    Matcher named =
        ANY_JOBS.matcher(Storage.isRemote(local) ? local : new File(local).getCanonicalPath());
    if (named.matches() ? isOlder(named.group(1)) : !older().isEmpty() && newest().isEmpty()) {
      throw new UserError(
          flag
              + path
              + " was saved by an earlier release, whose state this one cannot restore; leave it"
              + " out, and the job goes on from the receipts in its folder");
    }
  }

  /** Removes older layouts once this one has a complete checkpoint. True if none is left. */
  boolean removeOlder() throws IOException {
    List<String> older = older();
    if (older.isEmpty() || newest().isEmpty()) {
      return older.isEmpty();
    }
    if (Storage.isRemote(jobRoot)) {
      FileSystems.delete(
          older.stream().map(file -> FileSystems.matchNewResource(file, false)).toList(),
          MoveOptions.StandardMoveOptions.IGNORE_MISSING_FILES);
    } else {
      for (String folder : older) {
        FileUtils.deleteDirectory(new File(folder));
      }
    }
    return true;
  }

  /** The folders of older layouts, or on an object store their files. */
  private List<String> older() throws IOException {
    Stream<String> paths =
        Storage.isRemote(jobRoot)
            ? FileSystems.match(jobRoot + "/**", EmptyMatchTreatment.ALLOW).metadata().stream()
                .filter(file -> !file.resourceId().isDirectory())
                .map(file -> file.resourceId().toString())
            : Storage.at(jobRoot).list("").stream().map(entry -> jobRoot + "/" + entry.name());
    return paths
        .filter(path -> isOlder(path.substring(jobRoot.length() + 1).replaceFirst("/.*", "")))
        .toList();
  }

  private static boolean isOlder(String folder) {
    return folder.matches(SUBMISSION)
        || (folder.matches("state-\\d{1,9}")
            && Integer.parseInt(folder.substring("state-".length())) < STATE_LAYOUT);
  }

  static String uri(String path) {
    return Storage.isRemote(path) ? path : "file://" + path;
  }
}
