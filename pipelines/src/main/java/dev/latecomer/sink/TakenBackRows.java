package dev.latecomer.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Streams;
import com.google.common.hash.Hashing;
import dev.latecomer.columnar.Keys;
import dev.latecomer.row.CellColumns;
import dev.latecomer.row.ResultMapping;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.files.DataFile;
import dev.latecomer.store.files.FileKind;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.beam.sdk.annotations.Internal;

/**
 * The log's memory of the rows that were taken back, for a sink that keeps none. Such a row is sent
 * again if a replay commits it once more, or if its sender is slower than another. Not thread-safe.
 */
@Internal
public final class TakenBackRows {
  /**
   * How long a sink must still remember for itself: far longer than a writer takes from asking the
   * log to its write.
   */
  public static final long MEMORY_MILLIS = Duration.ofHours(1).toMillis();

  private record Cell(String source, String key, long start, long end) {
    long fingerprint() {
      return Hashing.farmHashFingerprint64()
          .hashString(source + " " + start + " " + end + " " + key, UTF_8)
          .asLong();
    }
  }

  private record TakenBack(Cell cell, boolean isFinal, long revision) {
    boolean outranks(JsonNode row) {
      return row.path("final").asBoolean() == isFinal
          ? row.path("revision").asLong() < revision
          : isFinal;
    }
  }

  /** The sorted fingerprints of what each file takes back, which spare reading it again. */
  private final Cache<String, long[]> byFile =
      CacheBuilder.newBuilder().expireAfterAccess(Duration.ofMinutes(10)).build();

  private final ResultMapping mapping;
  private final JobSink sink;
  private JobFolder folder;

  /** The identities of the derived rows that the commits between two have taken back. */
  private final Cache<List<Integer>, Set<String>> derived =
      CacheBuilder.newBuilder().maximumSize(1).build();

  TakenBackRows(JobFolder folder, JobSink sink) {
    this.folder = folder;
    this.sink = sink;
    this.mapping = new ResultMapping(folder.job().columns());
  }

  /**
   * The rows, less those that the log has taken back by now. Those with a count of 0 stay. The
   * caller must see to it that a row which is taken back after this call is removed after its own
   * write.
   */
  public List<SinkRow> leaveOutOf(List<SinkRow> rows) throws IOException {
    Set<SinkRow> gone = among(rows);
    return rows.stream().filter(row -> !gone.contains(row)).toList();
  }

  /** Those that the log has taken back by now. Each row is of another key or window. */
  public Set<SinkRow> among(Collection<SinkRow> rows) throws IOException {
    if (sink.shape().isDerived()) {
      return amongDerived(rows.stream().filter(row -> !row.isWithdrawn()).toList());
    }
    Set<SinkRow> gone = new HashSet<>();
    List<DataFile> files = sink.shape().isAudit() || rows.isEmpty() ? List.of() : filesNear(rows);
    if (files.isEmpty()) {
      return gone;
    }
    Map<Cell, SinkRow> standing = new HashMap<>();
    rows.stream()
        .filter(row -> !row.isWithdrawn())
        .forEach(row -> standing.put(cellOf(row.json), row));
    long[] wanted = standing.keySet().stream().mapToLong(Cell::fingerprint).toArray();
    for (DataFile file : files) {
      long[] known = fingerprintsOf(file);
      if (Arrays.stream(wanted).anyMatch(one -> Arrays.binarySearch(known, one) >= 0)) {
        read(
            file,
            taken -> {
              SinkRow sent = standing.get(taken.cell);
              if (sent != null && taken.outranks(sent.json)) {
                gone.add(sent);
              }
            });
      }
    }
    return gone;
  }

  private Set<SinkRow> amongDerived(List<SinkRow> rows) throws IOException {
    folder = folder.latest();
    int sent =
        rows.stream()
            .mapToInt(row -> row.json.path("revision").asInt())
            .min()
            .orElse(folder.version());
    List<Integer> commits = List.of(sent, folder.version());
    Set<String> known = derived.getIfPresent(commits);
    Set<String> gone = known == null ? derivedSince(sent) : known;
    derived.put(commits, gone);
    return gone.isEmpty()
        ? Set.of()
        : rows.stream()
            .filter(row -> gone.contains(Refusals.identity(row.json)))
            .collect(Collectors.toSet());
  }

  private Set<String> derivedSince(int commit) throws IOException {
    Set<String> gone = new HashSet<>();
    // A roll-up's row goes only with one of its parts.
    if (sink.rollUp() == null
        ? sink.hasRowsSince(commit, folder)
        : !takingBack(folder.since(commit)).isEmpty()) {
      sink.readRows(
          folder,
          commit,
          (row, standing) -> {
            if (standing == JobSink.Standing.WITHDRAWN) {
              gone.add(Refusals.identity(row));
            }
          });
    }
    return gone;
  }

  /** The files that take back any row in the span of these rows' windows. */
  private List<DataFile> filesNear(Collection<SinkRow> rows) throws IOException {
    LongSummaryStatistics starts =
        rows.stream()
            .map(row -> row.json.path("windowStart").asText())
            .distinct()
            .mapToLong(start -> Instant.parse(start).toEpochMilli())
            .summaryStatistics();
    folder = folder.latest();
    return takingBack(
        folder.only(file -> file.windows().overlaps(starts.getMin(), starts.getMax() + 1)));
  }

  private List<DataFile> takingBack(JobFolder some) throws IOException {
    List<DataFile> near = new ArrayList<>();
    for (FileKind kind : JobSink.RESULT_FILES) {
      for (DataFile file : some.files(kind)) {
        if (fingerprintsOf(file).length > 0) {
          near.add(file);
        }
      }
    }
    return near;
  }

  private long[] fingerprintsOf(DataFile file) throws IOException {
    long[] known = byFile.getIfPresent(file.name());
    if (known == null) {
      LongStream.Builder found = LongStream.builder();
      read(file, taken -> found.add(taken.cell.fingerprint()));
      known = found.build().sorted().toArray();
      byFile.put(file.name(), known);
    }
    return known;
  }

  private void read(DataFile file, Consumer<TakenBack> visitor) throws IOException {
    CellColumns place = mapping.cell();
    folder.read(
        file,
        mapping.schema(),
        row -> {
          if (mapping.count(row) == 0) {
            Cell cell =
                new Cell(place.source(row), place.key(row), place.start(row), place.end(row));
            visitor.accept(new TakenBack(cell, mapping.isFinal(row), mapping.revision(row)));
          }
        });
  }

  private static Cell cellOf(JsonNode row) {
    return new Cell(
        row.path("source").asText(),
        Keys.join(Streams.stream(row.path("key")).map(JsonNode::asText).toList()),
        Instant.parse(row.path("windowStart").asText()).toEpochMilli(),
        Instant.parse(row.path("windowEnd").asText()).toEpochMilli());
  }
}
