package dev.latecomer.connector.file;

import static java.util.Objects.requireNonNull;

import dev.latecomer.config.SourceSpec;
import dev.latecomer.format.FolderFields;
import dev.latecomer.format.file.Fingerprint;
import dev.latecomer.format.file.InputFile;
import dev.latecomer.problem.UserError;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Recognises files by their content. */
public final class KnownFiles {
  private KnownFiles() {}

  /** Where a file that the job took is now, or a {@link UserError} if its content is nowhere. */
  public static InputFile locate(InputFile file, String input) {
    if (file.fingerprint() == null || file.isIntact()) {
      return file;
    }
    List<InputFile> present = InputFiles.match(input);
    return present.stream()
        .filter(other -> other.size() == file.size())
        .map(file::movedTo)
        .filter(InputFile::isIntact)
        .findFirst()
        .orElseThrow(
            () ->
                new UserError(
                    file.path()
                        + (present.stream().anyMatch(other -> other.path().equals(file.path()))
                            ? " has changed since the job took it"
                            : " does not exist")));
  }

  /**
   * The file that the job took and that this one repeats, as far as what is left of it can tell.
   */
  public static Optional<InputFile> repeatedBy(
      InputFile file, Collection<InputFile> taken, SourceSpec source) {
    Map<Integer, String> folders = new FolderFields(file.name(), source).values();
    InputFile head = file.fingerprinted(Fingerprint.HEAD_BYTES);
    Fingerprint whole = whole(file);
    return taken.stream()
        .filter(
            known -> {
              Fingerprint stored = known.fingerprint();
              if (stored != null && stored.isWhole()) {
                return stored.equals(whole);
              }
              if (file.size() != known.size()
                  || (stored != null && !stored.equals(head.fingerprint()))) {
                return false;
              }
              return known.isIntact() ? whole.equals(whole(known)) : stored != null;
            })
        .filter(known -> new FolderFields(known.name(), source).values().equals(folders))
        .findFirst();
  }

  /** The names in each group of identical files. Each file has a fingerprint of its head. */
  static List<List<String>> identical(List<InputFile> files, SourceSpec source) {
    return repeated(
            files,
            file ->
                List.of(
                    requireNonNull(file.fingerprint()),
                    new FolderFields(file.name(), source).values()))
        .flatMap(alike -> repeated(alike, KnownFiles::whole))
        .map(same -> same.stream().map(InputFile::name).toList())
        .toList();
  }

  private static Stream<List<InputFile>> repeated(
      List<InputFile> files, Function<InputFile, ?> by) {
    return files.stream()
        .collect(Collectors.groupingBy(by, LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream()
        .filter(group -> group.size() > 1);
  }

  private static Fingerprint whole(InputFile file) {
    return requireNonNull(file.fingerprinted(Long.MAX_VALUE).fingerprint());
  }
}
