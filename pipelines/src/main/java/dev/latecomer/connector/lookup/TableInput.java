package dev.latecomer.connector.lookup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import com.google.common.hash.Hashing;
import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.Keys;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.LookupSpec;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.connector.Input;
import dev.latecomer.connector.LaneReader;
import dev.latecomer.connector.Records;
import dev.latecomer.connector.Successor;
import dev.latecomer.connector.Survey;
import dev.latecomer.connector.file.InputFiles;
import dev.latecomer.format.file.InputFile;
import dev.latecomer.format.file.TableRead;
import dev.latecomer.lookup.LookupRow;
import dev.latecomer.lookup.LookupTable;
import dev.latecomer.lookup.Slice;
import dev.latecomer.lookup.Tables;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Cursor;
import dev.latecomer.store.SourcePlan;
import dev.latecomer.store.lookup.LookupProgress;
import dev.latecomer.store.lookup.StoredTables;
import dev.latecomer.time.TimeRules;
import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads what is new in a lookup table's input, and finds what differs from the rows that a job has.
 */
public final class TableInput {

  /** How many times the size of its files a table is allowed in the temporary folder. */
  private static final int ROOM_FACTOR = 10;

  private static final String WHOLE = "";

  private final LookupSpec lookup;
  private final SourceSpec source;

  /** Whether its records only add to what was read before, as those of a topic do. */
  private final boolean isLog;

  private final @Nullable StoredTables stored;
  private final LookupProgress before;
  private final int delivery;
  private final Map<String, LookupProgress.File> files;
  private final Map<String, Cursor> cursors;
  private final Consumer<String> say;

  /** The ranks of the files that are read, and that the job has rows of. */
  private final Set<Integer> replaced = new HashSet<>();

  private LookupRow.@Nullable Part part;
  private long count;

  /** For a job that has no rows yet. */
  public TableInput(LookupSpec lookup, Consumer<String> say) {
    this(lookup, null, LookupProgress.NONE, 0, say);
  }

  /** The rows that it reads are of this {@linkplain LookupRow#delivery delivery}. */
  public TableInput(
      LookupSpec lookup,
      @Nullable StoredTables stored,
      LookupProgress before,
      int delivery,
      Consumer<String> say) {
    this.lookup = lookup;
    this.source = lookup.table();
    this.isLog = source.log().isPresent() || source.fields().areOfChangeEvents();
    this.stored = stored;
    this.before = before;
    this.delivery = delivery;
    this.files = new LinkedHashMap<>(before.files());
    this.cursors = new HashMap<>(before.cursors());
    this.say = said -> say.accept(LookupSpec.about(lookup.name(), said));
  }

  /** The tables as their inputs now have them, for this process alone. */
  public static Tables readAll(JobSpec job, Consumer<String> say) throws IOException {
    Map<String, LookupTable> tables = new HashMap<>();
    for (LookupSpec lookup : job.lookups()) {
      Slice all = new Slice(visitor -> new TableInput(lookup, say).read(List.of(), visitor));
      tables.put(
          lookup.name(),
          new LookupTable(lookup.fields(), lookup.validFor(), LookupTable.WHOLE, times -> all));
    }
    return name -> requireNonNull(tables.get(name));
  }

  /** A file that has been compressed is not delivered anew, which would undo later corrections. */
  public static String partOf(String file) {
    return file.replaceFirst("(?i)\\.(gz|bz2|zst|xz)$", "");
  }

  /**
   * Visits the rows that have come or gone. A file that has left the input keeps its rows, and so
   * does a topic's record that has expired.
   *
   * @param first files that must be there, and that take effect in this order before the others
   */
  public LookupProgress read(List<String> first, IOConsumer<LookupRow> news) throws IOException {
    try (RowComparison rows = new RowComparison(lookup, isLog, delivery)) {
      Optional<SourcePlan> plan = plan(first);
      if (plan.isPresent()) {
        read(new Input(source, plan.get(), ""), rows);
      }
      Optional<Range<Long>> times = rows.times();
      if (stored != null && !replaced.isEmpty() && times.isPresent()) {
        stored.read(lookup.name(), times.get(), replaced::contains, rows::addKnown);
      }
      LookupProgress after = tell(rows, news);
      if (after.rows() == 0 && !lookup.mayBeMissing() && source.log().isEmpty()) {
        throw new UserError(
            "%s has no rows, so every event would be unmatched; check --input, or set --%s%s.ifMissing=empty"
                .formatted(Words.harmless(source.input()), LookupSpec.PREFIX, lookup.name()));
      }
      return after;
    } catch (UserError e) {
      throw new UserError(LookupSpec.about(lookup.name(), String.valueOf(e.getMessage())), e);
    }
  }

  /** How many rows it has found to have come, changed or gone. */
  public long count() {
    return count;
  }

  private LookupProgress tell(RowComparison rows, IOConsumer<LookupRow> news) throws IOException {
    Map<String, long[]> gained = new HashMap<>();
    EmptyNumbers empty = new EmptyNumbers(lookup);
    count =
        rows.visitNews(
            row -> {
              gained.computeIfAbsent(row.part().file(), none -> new long[1])[0] +=
                  row.values() == null ? -1 : 1;
              empty.add(row);
              news.accept(row);
            });
    empty.warning().ifPresent(warning -> Survey.warn(warning, say));
    gained.forEach(
        (name, more) ->
            files.computeIfPresent(
                name,
                (same, old) ->
                    new LookupProgress.File(old.rank(), old.rows() + more[0], old.stamp())));
    return new LookupProgress(lookup.digest(), files, cursors);
  }

  private boolean hasParts() {
    return source.isFiles() && !isLog;
  }

  /** That of what is to be read. Nothing if the input cannot have changed. */
  private Optional<SourcePlan> plan(List<String> first) throws IOException {
    List<InputFile> listed = source.isFiles() ? InputFiles.match(source.input()) : List.of();
    for (InputFile file : listed) {
      if (isEmptied(file)) {
        Survey.warn(
            file.name()
                + " is empty, as if it were still being written, so its rows stay as they are. To"
                + " remove them, leave its header",
            say);
      }
    }
    if (source.isFiles() && listed.isEmpty() && before.rows() > 0) {
      say.accept(
          "Note: "
              + Words.harmless(source.input())
              + " has no file now, so its rows stay as they are.");
      return Optional.empty();
    } else if (!listed.isEmpty() && changedOf(listed).isEmpty()) {
      return Optional.empty();
    }
    requireRoomFor(among(changedOf(listed), listed));
    SourcePlan plan = Survey.of(source, say).plan();
    if (!source.isFiles()) {
      return planOfWhole(plan);
    }
    Map<String, String> changed = changedOf(plan.files());
    List<String> gone = first.stream().filter(name -> !changed.containsKey(name)).toList();
    if (!gone.isEmpty()) {
      throw new UserError(
          "the old job read "
              + Words.harmless(Words.some(gone) + ", which " + source.input())
              + " no longer has; put that back, or give an --input that takes in the archive too");
    }
    first.forEach(name -> take(name, ""));
    changed.forEach(this::take);
    return Optional.of(plan.reading(among(changed, plan.files()), List.of()));
  }

  private Optional<SourcePlan> planOfWhole(SourcePlan plan) {
    TableRead table = plan.table();
    String stamp =
        table != null
            ? table.id() + " " + table.version()
            : "log " + requireNonNull(plan.log()).id();
    if (!isChanged(WHOLE, stamp) && table != null) {
      return Optional.empty();
    } else if (isChanged(WHOLE, stamp)) {
      cursors.clear();
    }
    take(WHOLE, stamp);
    return Optional.of(plan);
  }

  /** The stamps of those that may have changed, by the names that their rows are kept under. */
  private Map<String, String> changedOf(List<InputFile> present) {
    Map<String, List<InputFile>> byName = new LinkedHashMap<>();
    present.stream()
        .filter(file -> !isEmptied(file))
        .forEach(
            file ->
                byName.computeIfAbsent(nameOf(file.name()), first -> new ArrayList<>()).add(file));
    Map<String, String> stamps =
        new LinkedHashMap<>(Maps.transformValues(byName, TableInput::stampOf));
    stamps.entrySet().removeIf(one -> !isChanged(one.getKey(), one.getValue()));
    return stamps;
  }

  private List<InputFile> among(Map<String, String> changed, List<InputFile> present) {
    return present.stream().filter(file -> changed.containsKey(nameOf(file.name()))).toList();
  }

  private boolean isEmptied(InputFile file) {
    return file.size() == 0 && hasParts() && before.filesWithRows().contains(partOf(file.name()));
  }

  private static String stampOf(List<InputFile> some) {
    String versions =
        some.stream().map(file -> file.name() + " " + file.version()).toList().toString();
    return some.stream().anyMatch(file -> file.version() == null)
        ? ""
        : Hashing.murmur3_128().hashString(versions, UTF_8).toString();
  }

  private boolean isChanged(String name, String stamp) {
    LookupProgress.File known = before.files().get(name);
    return known == null
        || stamp.isEmpty()
        || !known.stamp().equals(stamp)
        || !before.digest().equals(lookup.digest());
  }

  private String nameOf(String file) {
    return hasParts() ? partOf(file) : WHOLE;
  }

  /**
   * A file that is delivered again keeps its rank, so the table is the one that a new job reads.
   */
  private void take(String name, String stamp) {
    LookupProgress.File known = files.get(name);
    if (known == null) {
      int last = files.isEmpty() ? -1 : Iterables.getLast(files.values()).rank();
      known = new LookupProgress.File(last + 1, 0, "");
    } else if (known.rows() > 0) {
      replaced.add(known.rank());
    }
    files.put(name, new LookupProgress.File(known.rank(), known.rows(), stamp));
  }

  private static void requireRoomFor(List<InputFile> some) {
    long needed = ROOM_FACTOR * some.stream().mapToLong(InputFile::size).sum();
    File temporary = FileUtils.getTempDirectory();
    if (needed > temporary.getUsableSpace()) {
      throw new UserError(
          "it needs %s MB in %s, which has %s MB free; make room, or name another folder with -Djava.io.tmpdir in JAVA_OPTS"
              .formatted(
                  Words.number(needed >> 20),
                  temporary,
                  Words.number(temporary.getUsableSpace() >> 20)));
    }
  }

  private void read(Input input, RowComparison rows) throws IOException {
    List<Successor> lanes = input.allLanes();
    Map<Integer, Cursor> known = new HashMap<>();
    for (Successor lane : lanes) {
      Optional.ofNullable(cursors.get(lane.start().name()))
          .ifPresent(cursor -> known.put(lane.index(), cursor));
    }
    Set<Integer> expired = known.isEmpty() ? Set.of() : input.connector().expired(input, known);
    for (Successor lane : lanes) {
      Cursor cursor = known.getOrDefault(lane.index(), lane.start().cursor());
      if (expired.contains(lane.index())) {
        Survey.warn(
            "some rows of " + lane.start().name() + " may have expired before they were read", say);
        cursor = lane.start().cursor();
      }
      try (LaneReader reader = input.connector().read(input, lane.index(), cursor, 0)) {
        for (Records some = reader.read(Records.MOST);
            some != null;
            some = reader.read(Records.MOST)) {
          for (int row = 0; row < some.events().size(); row++) {
            add(some.events(), row, rows);
          }
          cursor = some.cursorAfter(some.events().size() - 1);
        }
      }
      if (source.log().isPresent()) {
        cursors.put(lane.start().name(), cursor);
      }
    }
  }

  private void add(EventBlock events, int index, RowComparison rows) throws IOException {
    if (events.fault(index) != null) {
      throw new UserError(
          events.originals().place(index)
              + ": "
              + events.fault(index)
              + ". Mend the row; the table was not taken in");
    }
    String key = events.isFiltered(index) || events.withdraws(index) ? null : events.key(index);
    // As in SQL, an empty key matches nothing.
    boolean isRow = key != null && !Keys.split(key, source.fields().keys().size()).contains("");
    if (!isRow && !events.hasId(index)) {
      return;
    }
    String lane = events.originals().lane(index);
    if (part == null || !part.lane().equals(lane)) {
      part =
          new LookupRow.Part(
              lookup.name(), nameOf(lane), requireNonNull(files.get(nameOf(lane))).rank(), lane);
    }
    rows.addRead(
        new LookupRow(
            part,
            events.id(index),
            requireNonNullElse(key, ""),
            lookup.hasTimes() ? events.time(index) : TimeRules.START_OF_TIME,
            isRow ? Lists.transform(events.valuesOf(index), TableInput::textOf) : null,
            events.originals().position(index),
            events.arrival(index),
            delivery));
  }

  private static String textOf(@Nullable Object value) {
    return value instanceof BigDecimal number
        ? number.toPlainString()
        : Objects.toString(value, "");
  }
}
