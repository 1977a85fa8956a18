package dev.latecomer.store.progress;

import dev.latecomer.format.file.InputFile;
import dev.latecomer.row.Decision;
import dev.latecomer.row.Json;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.files.Lines;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;

/** The readers' {@link Decision}s. */
public record Journal(Storage storage) {

  /** Those of one source, in order of sequence. */
  public List<Decision> read(String source) throws IOException {
    Latest latest = new Latest();
    Lines.read(storage, FileKind.JOURNAL, latest::add);
    return latest.all().stream()
        .filter(decision -> decision.source().equals(source))
        .sorted(Comparator.comparingLong(Decision::sequence))
        .toList();
  }

  /** The files that a watched source has taken, in the order in which it took them. */
  public List<InputFile> files(String source) throws IOException {
    return read(source).stream().map(Decision::file).filter(Objects::nonNull).toList();
  }

  public void write(List<Decision> decisions) throws IOException {
    if (decisions.isEmpty()) {
      return;
    }
    try (InProgressFile file = new InProgressFile(storage)) {
      for (Decision decision : decisions) {
        file.add(decision);
      }
      file.commit(FileKind.JOURNAL, true);
    }
  }

  /** An idle lane is raised again and again at one place, and only the highest matters. */
  public static final class Latest {
    private final Map<List<?>, Decision> byPlace = new LinkedHashMap<>();

    public void add(byte[] line) throws IOException {
      Decision decision = Json.MAPPER.readValue(line, Decision.class);
      byPlace.merge(
          List.of(decision.kind(), decision.source(), decision.laneIndex(), decision.sequence()),
          decision,
          BinaryOperator.maxBy(Comparator.comparingLong(Decision::raisedTo)));
    }

    public Collection<Decision> all() {
      return byPlace.values();
    }
  }
}
