package dev.latecomer.store.lookup;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import com.google.common.math.LongMath;
import com.google.common.util.concurrent.UncheckedExecutionException;
import dev.latecomer.config.LookupSpec;
import dev.latecomer.lookup.LookupRow;
import dev.latecomer.lookup.LookupTable;
import dev.latecomer.lookup.Slice;
import dev.latecomer.lookup.Tables;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.files.DataFile;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.function.IntPredicate;
import org.apache.commons.io.function.IOConsumer;

/** The lookup tables that a folder keeps. They change only between a job's pipelines. */
public final class StoredTables {

  /** The commit of a job's first delivery, before which it has read no event. */
  public static final int FIRST = 1;

  /** The most rows of a file that is written, and about those of a slice. */
  static final int SLICE_ROWS = 1 << 17;

  /** A row holds in no more slices than this after its own. */
  private static final int MOST_SLICES = 8;

  private static final Duration LONGEST_SLICED = Duration.ofDays(36_500);

  /** From so many rows on, a file's times count as touched without a look at its keys. */
  private static final int MANY_ROWS = 10_000;

  private static final Cache<Latest, StoredTables> OPENED =
      CacheBuilder.newBuilder().maximumSize(2).softValues().build();

  /** A slice whose files are the same is loaded once, whatever else has been delivered. */
  private static final Cache<List<?>, Slice> SLICES =
      CacheBuilder.newBuilder().weakValues().build();

  private final JobFolder folder;
  private final LookupColumns columns;
  private final Map<String, LookupTable> tables = new HashMap<>();

  /** A process opens them once for each id, however often a runner copies this. */
  private record Latest(String root, String id) implements Tables {

    @Override
    public LookupTable get(String lookup) {
      try {
        return OPENED.get(this, () -> new StoredTables(JobFolder.open(root))).get(lookup);
      } catch (ExecutionException e) {
        throw new UncheckedIOException(new IOException(e.getCause()));
      }
    }
  }

  /** It reads nothing yet. */
  public StoredTables(JobFolder folder) {
    this.folder = folder;
    this.columns = new LookupColumns(folder.job());
    for (LookupSpec lookup : folder.job().lookups()) {
      tables.put(
          lookup.name(),
          new LookupTable(
              lookup.fields(),
              lookup.validFor(),
              shiftOf(lookup),
              times -> slice(lookup.name(), times)));
    }
  }

  /** Those that the folder has when they are first asked for. */
  public static Tables in(String root) {
    return new Latest(root, FileKind.randomId());
  }

  /** The commit of the last delivery, or 0. */
  public static int lastCommit(JobFolder folder) {
    return folder.files(FileKind.LOOKUPS).stream().mapToInt(DataFile::lastCommit).max().orElse(0);
  }

  public LookupTable get(String lookup) {
    return requireNonNull(tables.get(lookup));
  }

  /** The times of the events that the deliveries after a commit may bear on. */
  public RangeSet<Long> touchedSince(int commit) throws IOException {
    RangeSet<Long> times = TreeRangeSet.create();
    long validFor =
        folder.job().lookups().stream()
            .mapToLong(lookup -> lookup.validFor().longest())
            .max()
            .orElse(0);
    JobFolder news = folder.since(commit);
    for (DataFile file : news.files(FileKind.LOOKUPS)) {
      if (file.count() >= MANY_ROWS && file.firstCommit() > commit && canSlice(validFor)) {
        times.add(Range.closedOpen(file.windows().first(), file.windows().last() + validFor));
        continue;
      }
      news.read(
          file,
          columns.schema,
          stored -> {
            if (!times.encloses(
                Range.closedOpen(stored.whole(columns.time), TimeRules.END_OF_TIME))) {
              LookupRow row = columns.read(stored);
              times.add(get(row.part().lookup()).reachOf(row.key(), row.time()));
            }
          });
    }
    return times;
  }

  /** Visits, in no order, what deliveries have put or removed at some times and in some files. */
  public void read(
      String lookup, Range<Long> times, IntPredicate ranks, IOConsumer<LookupRow> visitor)
      throws IOException {
    boolean isAll = times.equals(Range.<Long>all());
    withTimes(times)
        .read(
            FileKind.LOOKUPS,
            columns.schema,
            row -> {
              if ((isAll || times.contains(row.whole(columns.time)))
                  && ranks.test((int) row.whole(columns.rank))
                  && row.text(columns.lookup).equals(lookup)) {
                visitor.accept(columns.read(row));
              }
            });
  }

  /** By each lookup's name. If the note of it is lost, every input counts as unread. */
  public Map<String, LookupProgress> progress() throws IOException {
    Optional<TablesNote> note = TablesNote.of(folder);
    if (note.isPresent()) {
      return note.get().tables();
    }
    Map<String, SortedMap<Integer, String>> names = new HashMap<>();
    Map<List<?>, Long> rows = new HashMap<>();
    folder.read(
        FileKind.LOOKUPS,
        columns.schema,
        row -> {
          String lookup = row.text(columns.lookup);
          int rank = (int) row.whole(columns.rank);
          names.computeIfAbsent(lookup, first -> new TreeMap<>()).put(rank, row.text(columns.file));
          rows.merge(List.of(lookup, rank), row.flag(columns.gone) ? -1L : 1L, Long::sum);
        });
    Map<String, LookupProgress> all = new HashMap<>();
    names.forEach(
        (lookup, byRank) -> {
          Map<String, LookupProgress.File> files = new LinkedHashMap<>();
          byRank.forEach(
              (rank, name) ->
                  files.put(
                      name,
                      new LookupProgress.File(
                          rank, requireNonNull(rows.get(List.of(lookup, rank))), "")));
          all.put(lookup, new LookupProgress("", files, Map.of()));
        });
    return all;
  }

  private JobFolder withTimes(Range<Long> times) {
    RangeSet<Long> set = ImmutableRangeSet.of(times);
    return folder.only(file -> file.windows().overlaps(set));
  }

  private Slice slice(String lookup, Range<Long> times) throws IOException {
    JobFolder some = withTimes(times);
    List<String> files = some.files(FileKind.LOOKUPS).stream().map(DataFile::name).toList();
    try {
      return SLICES.get(
          List.of(lookup, times, files, Math.min(folder.version(), lastCommit(some))),
          () -> new Slice(visitor -> read(lookup, times, rank -> true, visitor)));
    } catch (ExecutionException | UncheckedExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw (IOException) e.getCause();
    }
  }

  private static boolean canSlice(long validFor) {
    return validFor <= LONGEST_SLICED.toMillis();
  }

  /** It goes by how densely the folder's rows come in its median file. */
  private int shiftOf(LookupSpec lookup) {
    List<DataFile> files = folder.files(FileKind.LOOKUPS);
    if (!canSlice(lookup.validFor().longest())
        || files.stream().mapToLong(DataFile::count).sum() <= SLICE_ROWS) {
      return LookupTable.WHOLE;
    }
    double[] lengths =
        files.stream()
            .filter(file -> file.windows().first() != TimeRules.START_OF_TIME)
            .mapToDouble(
                file ->
                    (file.windows().last() - file.windows().first() + 1.0)
                        / file.count()
                        * SLICE_ROWS)
            .sorted()
            .toArray();
    long length =
        Math.max(
            lookup.validFor().longest() / MOST_SLICES,
            lengths.length == 0 ? 0 : (long) lengths[lengths.length / 2]);
    return canSlice(length) ? LongMath.log2(length + 1, RoundingMode.CEILING) : LookupTable.WHOLE;
  }
}
