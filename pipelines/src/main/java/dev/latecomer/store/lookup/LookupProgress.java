package dev.latecomer.store.lookup;

import com.google.common.collect.Maps;
import dev.latecomer.row.Cursor;
import java.util.List;
import java.util.Map;

/**
 * How far a table's input has been read, so that the next look reads only what has changed.
 *
 * @param digest that of the options which it was read with
 * @param files by name, in the order in which they take effect. An input that is read as a whole
 *     has one with no name
 * @param cursors for a log, by each lane's name
 */
public record LookupProgress(String digest, Map<String, File> files, Map<String, Cursor> cursors) {

  public static final LookupProgress NONE = new LookupProgress("", Map.of(), Map.of());

  /**
   * What a job has of one file.
   *
   * @param stamp changes when its content may have. It is empty if that cannot be told
   */
  public record File(int rank, long rows, String stamp) {}

  public long rows() {
    return files.values().stream().mapToLong(File::rows).sum();
  }

  /** The names of the files that the table has rows of. */
  public List<String> filesWithRows() {
    return List.copyOf(
        Maps.filterEntries(files, file -> !file.getKey().isEmpty() && file.getValue().rows > 0)
            .keySet());
  }
}
