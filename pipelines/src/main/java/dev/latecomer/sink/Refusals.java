package dev.latecomer.sink;

import com.fasterxml.jackson.databind.JsonNode;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Json;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Visitor;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.files.Lines;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.beam.sdk.annotations.Internal;

/**
 * The rows that sinks would not take, and have not taken since. They are still in the folder's own
 * results and audit.
 */
@Internal
public final class Refusals {
  private final Storage storage;
  private final List<Storage.Entry> files;

  /** Those that are kept in the folder now. Any that come later are left alone. */
  Refusals(Storage storage) throws IOException {
    this.storage = storage;
    this.files = FileKind.REFUSED.list(storage);
  }

  /** A sentence for each of the job's sinks that refused any. */
  public static List<String> describe(JobFolder folder) throws IOException {
    return describe(
        JobSink.allOf(folder.job()), folder.storage(), ", kept in " + folder.root() + "/refused");
  }

  public static long count(Storage storage) throws IOException {
    long[] count = {0};
    Lines.read(storage, FileKind.REFUSED, line -> count[0]++);
    return count[0];
  }

  /** The words follow the number of those that were refused. */
  public static List<String> describe(List<JobSink> sinks, Storage storage, String whereKept)
      throws IOException {
    Map<String, Long> counts = new TreeMap<>();
    Map<String, String> causes = new HashMap<>();
    Lines.read(
        storage,
        FileKind.REFUSED,
        line -> {
          Refusal refusal = Json.MAPPER.readValue(line, Refusal.class);
          counts.merge(refusal.destination(), 1L, Long::sum);
          causes.putIfAbsent(refusal.destination(), Words.firstLine(refusal.cause()));
        });
    counts.keySet().retainAll(sinks.stream().map(JobSink::destination).toList());
    return counts.keySet().stream()
        .map(
            sink ->
                "%s refused %s%s. The first cause: %s"
                    .formatted(
                        sink,
                        Words.count(counts.getOrDefault(sink, 0L), "write"),
                        whereKept,
                        causes.get(sink)))
        .map(Words::harmless)
        .toList();
  }

  /** The {@linkplain #identity identities} of those that the sink refused. */
  Set<String> rowsOf(JobSink sink) throws IOException {
    Set<String> rows = new HashSet<>();
    read(sink, own -> rows.add(identity(Json.MAPPER.readTree(own.row()))), other -> {});
    return rows;
  }

  /** Forgets one sink's refusals, once its rows have been sent again. */
  void forget(JobSink sink) throws IOException {
    List<Refusal> others = new ArrayList<>();
    read(sink, own -> {}, others::add);
    if (!others.isEmpty()) {
      try (InProgressFile kept = new InProgressFile(storage)) {
        for (Refusal refusal : others) {
          kept.add(refusal);
        }
        kept.commit(FileKind.REFUSED, true);
      }
    }
    forgetAll();
  }

  void forgetAll() throws IOException {
    for (Storage.Entry file : files) {
      storage.delete(file.name());
    }
  }

  private void read(JobSink sink, Visitor<Refusal> own, Visitor<Refusal> others)
      throws IOException {
    String destination = sink.destination();
    Lines.Visitor each =
        line -> {
          Refusal refusal = Json.MAPPER.readValue(line, Refusal.class);
          boolean isOwn =
              refusal.destination().equals(destination)
                  && kindOf(Json.MAPPER.readTree(refusal.row())) == sink.shape().kind();
          (isOwn ? own : others).visit(refusal);
        };
    for (Storage.Entry file : files) {
      try {
        Lines.read(storage, file.name(), each);
      } catch (NoSuchFileException mergedByTheJob) {
        // Its rows are in a newer file, which stays for the next time.
      }
    }
  }

  private static Shape.Kind kindOf(JsonNode row) {
    return !row.has("id")
        ? row.has("cause") ? Shape.Kind.ADJUSTMENTS : Shape.Kind.RESULTS
        : row.path("reason").asText().equals("late") ? Shape.Kind.LATE : Shape.Kind.AUDIT;
  }

  /** What all the revisions of a row have in common. */
  static String identity(byte[] row) throws IOException {
    return identity(Json.MAPPER.readTree(row));
  }

  static String identity(JsonNode row) {
    return row.has("id")
        ? row.get("id").asText()
        : Shape.keyIdOf(row) + row.path("windowStart") + row.path("windowEnd");
  }
}
