package dev.latecomer.sink;

import dev.latecomer.problem.Words;
import dev.latecomer.row.Json;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.Lines;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.beam.sdk.annotations.Internal;

/** The rows that sinks would not take. They are still in the folder's own results and audit. */
@Internal
public final class Refusals {
  private Refusals() {}

  /** A sentence for each destination that refused any. */
  public static List<String> describe(JobFolder folder) throws IOException {
    return describe(folder.storage(), ", kept in " + folder.root() + "/refused");
  }

  public static long count(Storage storage) throws IOException {
    long[] count = {0};
    Lines.read(storage, FileKind.REFUSED, line -> count[0]++);
    return count[0];
  }

  /** The words follow the number of those that were refused. */
  public static List<String> describe(Storage storage, String whereKept) throws IOException {
    Map<String, Long> counts = new TreeMap<>();
    Map<String, String> causes = new HashMap<>();
    Lines.read(
        storage,
        FileKind.REFUSED,
        line -> {
          Refusal refusal = Json.MAPPER.readValue(line, Refusal.class);
          counts.merge(refusal.destination(), 1L, Long::sum);
          causes.putIfAbsent(refusal.destination(), refusal.cause().lines().findFirst().orElse(""));
        });
    return counts.entrySet().stream()
        .map(
            count ->
                Words.harmless(
                    count.getKey()
                        + " refused "
                        + Words.count(count.getValue(), "write")
                        + whereKept
                        + ". The first cause: "
                        + causes.get(count.getKey())))
        .toList();
  }
}
