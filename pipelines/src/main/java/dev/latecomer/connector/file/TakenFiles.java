package dev.latecomer.connector.file;

import static java.util.Objects.requireNonNull;

import dev.latecomer.format.file.Fingerprint;
import dev.latecomer.format.file.InputFile;
import dev.latecomer.row.Decision;
import dev.latecomer.store.progress.Journal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The files that a watched source has taken, by place, path and content. The journal keeps them.
 */
final class TakenFiles {
  private final String source;
  private final Journal journal;
  private final List<InputFile> inOrder = new ArrayList<>();
  private final Map<String, List<InputFile>> byPath = new HashMap<>();
  private final Map<Fingerprint, InputFile> byContent = new HashMap<>();

  TakenFiles(String source, Journal journal, List<InputFile> present) throws IOException {
    this.source = source;
    this.journal = journal;
    Map<String, InputFile> now =
        present.stream().collect(Collectors.toMap(InputFile::path, file -> file));
    List<Decision> completed = new ArrayList<>();
    for (InputFile file : journal.files(source)) {
      InputFile there = now.get(file.path());
      // A journal with no fingerprints knew a file by its name and size.
      if (file.fingerprint() == null && there != null && there.size() == file.size()) {
        completed.add(decision(there.fingerprinted(Long.MAX_VALUE), 1));
        index(requireNonNull(completed.get(completed.size() - 1).file()));
      } else {
        index(file);
      }
    }
    journal.write(completed);
  }

  /** A view that grows as files are taken. */
  List<InputFile> inOrder() {
    return Collections.unmodifiableList(inOrder);
  }

  /** The versions of a path that were taken, oldest first. */
  List<InputFile> at(String path) {
    return byPath.getOrDefault(path, List.of());
  }

  Optional<InputFile> with(Fingerprint content) {
    return Optional.ofNullable(byContent.get(content));
  }

  void take(InputFile file) throws IOException {
    journal.write(List.of(decision(file, 0)));
    index(file);
  }

  /** Of two decisions about one place, the journal keeps that of the higher rank. */
  private Decision decision(InputFile file, int rank) {
    return new Decision(Decision.Kind.NEXT_FILE, source, 0, inOrder.size(), rank, file);
  }

  private void index(InputFile file) {
    inOrder.add(file);
    byPath.computeIfAbsent(file.path(), added -> new ArrayList<>()).add(file);
    if (file.fingerprint() != null) {
      byContent.putIfAbsent(file.fingerprint(), file);
    }
  }
}
