package dev.latecomer.sink.table;

import dev.latecomer.problem.UserError;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.time.Instant;
import java.time.YearMonth;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What Iceberg and Delta both are here: a list of Parquet files, each of one month, that is
 * replaced by one commit.
 */
public interface LakeTable extends Closeable {
  /** Finds a table. It is sent to workers, and holds secrets only as references. */
  interface Address extends Serializable {
    /**
     * Creates the table if it is told to and there is none. Throws {@link UserError} if it is not
     * fit for these rows.
     */
    LakeTable open(TableRows rows, boolean mayCreate) throws IOException;

    /** The table in words, with no secret. */
    String name();

    /** A URL with the host that workers must reach, if there is one. */
    Optional<String> host();
  }

  /** The least and the greatest time of a file's rows. */
  record Bounds(Instant least, Instant greatest) {}

  /**
   * One of its files.
   *
   * @param month null for rows that have no time
   * @param bounds null if they are not known
   */
  record DataFile(
      String path, long size, long rows, @Nullable YearMonth month, @Nullable Bounds bounds) {}

  /** Its folder, as a path or a URL. */
  String location();

  /** Where its {@link SideFolder} is. */
  String sideFolder();

  /** Gives it a side folder that tidying tools leave alone, if it has none yet and can have one. */
  default void shelterSideFolder() throws IOException {}

  /** Whether another writer's commit may have replaced one of its {@link RecentCommits}. */
  default boolean isOverwritten(long version) throws IOException {
    return false;
  }

  /** What tells it from a dropped table that may have left files in the same folder. */
  String id();

  /** Looks at it again, and returns its files. The methods below go by the last look. */
  List<DataFile> refresh() throws IOException;

  /**
   * Adds those that it lacks of the columns that a job adds. Returns false if another writer came
   * first.
   */
  boolean addStamps() throws IOException;

  /** The id of each column, if the table knows its columns by id. */
  default Map<String, Integer> columnIds() {
    return Map.of();
  }

  /** The folder for a month's files. */
  String folderOf(@Nullable YearMonth month);

  /** Returns false, and changes nothing, if the table has changed. */
  boolean commit(List<DataFile> removed, List<DataFile> added) throws IOException;

  @Override
  default void close() throws IOException {}
}
