package dev.latecomer.source;

import static java.util.Objects.requireNonNull;

import dev.latecomer.format.InputFile;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.store.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.io.fs.EmptyMatchTreatment;
import org.apache.beam.sdk.io.fs.MatchResult;

/** Finds the files of a source. */
public final class InputFiles {
  /** Hidden files, markers such as _SUCCESS, and what is still being written. */
  private static final Pattern NOT_DATA = Pattern.compile("[._~].*|.*\\.(tmp|part|crc|inprogress)");

  private InputFiles() {}

  /** The input in a form that means the same from any working folder. */
  public static String absolute(String input) {
    return Storage.isRemote(input) || input.isEmpty()
        ? input
        : Path.of(input).toAbsolutePath().normalize().toString();
  }

  /** The file, the folder's files or the glob's, in name order. */
  public static List<InputFile> match(String input) {
    try {
      List<InputFile> files =
          Storage.isRemote(input) ? remote(input) : local(Path.of(absolute(input)));
      return files.stream().sorted(Comparator.comparing(InputFile::name)).toList();
    } catch (IOException e) {
      throw new UserError("--input=" + input + " cannot be listed: " + Words.cause(e), e);
    } catch (UncheckedIOException e) {
      throw new UserError(
          "--input=" + input + " cannot be listed: " + Words.cause(requireNonNull(e.getCause())),
          e);
    } catch (IllegalArgumentException e) {
      throw new UserError(
          "--input="
              + input
              + " is not a usable path or glob: "
              + String.valueOf(e.getMessage()).lines().findFirst().orElse(""),
          e);
    }
  }

  /** Whether an input with no files is a folder or a glob, and not simply a wrong name. */
  static boolean canMatchLater(String input) {
    return Storage.isRemote(input)
        || Files.isDirectory(Path.of(input))
        || FileSystems.hasGlobWildcard(input);
  }

  /** A path that exists is taken literally, so brackets in a name are not a glob. */
  private static List<InputFile> local(Path input) throws IOException {
    if (Files.isRegularFile(input)) {
      return List.of(
          new InputFile(input.toString(), input.getFileName().toString(), Files.size(input)));
    }
    if (Files.exists(input) && !Files.isDirectory(input)) {
      throw new UserError(
          "--input="
              + input
              + " is a pipe or a device, which cannot be read twice; save it to a file first");
    }
    Path existing = input;
    while (!Files.isDirectory(existing)) {
      existing = requireNonNull(existing.getParent());
    }
    Path base = existing;
    String glob =
        base.equals(input)
            ? "*"
            : input.subpath(base.getNameCount(), input.getNameCount()).toString();
    if (!glob.matches("(?s).*[*?\\[{].*")) {
      return List.of();
    }
    PathMatcher matcher = base.getFileSystem().getPathMatcher("glob:" + glob);
    try (Stream<Path> paths =
        Files.walk(
            base,
            glob.contains("**") ? Integer.MAX_VALUE : Path.of(glob).getNameCount(),
            FileVisitOption.FOLLOW_LINKS)) {
      return paths
          .filter(
              path ->
                  matcher.matches(base.relativize(path))
                      && Files.isRegularFile(path)
                      && isData(path.getFileName().toString()))
          .map(
              path ->
                  new InputFile(
                      path.toString(), base.relativize(path).toString(), path.toFile().length()))
          .toList();
    }
  }

  private static List<InputFile> remote(String input) throws IOException {
    String glob = input.endsWith("/") ? input + "*" : input;
    MatchResult match = FileSystems.match(glob, EmptyMatchTreatment.ALLOW);
    if (match.metadata().isEmpty() && !FileSystems.hasGlobWildcard(glob)) {
      return remote(input + "/");
    }
    int base = glob.lastIndexOf('/', glob.replaceFirst("[*?\\[{].*", "").length()) + 1;
    return match.metadata().stream()
        .filter(
            file ->
                !file.resourceId().isDirectory()
                    && (!FileSystems.hasGlobWildcard(glob)
                        || isData(String.valueOf(file.resourceId().getFilename()))))
        .map(
            file ->
                new InputFile(
                    file.resourceId().toString(),
                    file.resourceId().toString().substring(base),
                    file.sizeBytes()))
        .toList();
  }

  private static boolean isData(String name) {
    return !NOT_DATA.matcher(name).matches();
  }
}
