package dev.latecomer.reconcile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.latecomer.config.Columns;
import dev.latecomer.format.file.Fingerprint;
import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Json;
import dev.latecomer.row.Reason;
import dev.latecomer.row.Resolution;
import dev.latecomer.store.Commit;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.version.Amendment;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds again, in a corrected file, the records that were dismissed, accepted or repaired in the
 * version before. Lines may have moved, so a record is known by what it says.
 *
 * <p>A copy that differs from the counted one is a pending conflict again, even if it had been
 * overruled by hand.
 */
final class KeptDecisions {
  /** Why the pending records of a file's old version are dismissed. */
  static final String DELIVERED_AGAIN = "its file was delivered again";

  private static final int DIGEST_BYTES = 16;

  private final JobFolder folder;
  private final Columns columns;
  private final Map<Integer, Map.Entry<Commit, Commit.AddedFile>> addedLanes;

  /** For each lane that has been asked about, the earlier resolutions by its records' ids. */
  private final Map<Integer, Map<String, Resolution>> byLane = new HashMap<>();

  KeptDecisions(JobFolder folder) {
    this.folder = folder;
    this.columns = folder.job().columns();
    this.addedLanes = Commit.addedLanes(folder.corrections());
  }

  /** What was done by hand to this record in the version before its own, if anything. */
  @Nullable Resolution of(AuditRecord record) throws IOException {
    Map.Entry<Commit, Commit.AddedFile> added = addedLanes.get(record.laneIndex());
    Commit.Replaced old = added == null ? null : added.getValue().replaces();
    if (old == null) {
      return null;
    }
    Map<String, Resolution> kept = byLane.get(record.laneIndex());
    if (kept == null) {
      kept = match(record.source(), old, record.laneIndex());
      byLane.put(record.laneIndex(), kept);
    }
    return kept.get(record.id());
  }

  /**
   * That of its time, key, id and values, or of its text if it is unreadable. Null if retention has
   * removed them.
   */
  static @Nullable String digestOf(Columns columns, AuditRecord record) {
    if (record.isRemoved()) {
      return null;
    }
    byte[] said;
    if (record.reason() == Reason.UNREADABLE) {
      said =
          Objects.requireNonNullElseGet(
                  record.record(), () -> requireNonNull(record.recordBase64()))
              .getBytes(UTF_8);
    } else {
      Resolution.Addition event = Audit.eventIn(columns, record);
      said =
          Json.bytes(
              List.of(
                  event.time(),
                  event.join() == null ? event.key() : "",
                  event.id(),
                  event.toBlock(0, 0).events().digest(0)));
    }
    return HexFormat.of().formatHex(Fingerprint.sha256Digest().digest(said), 0, DIGEST_BYTES);
  }

  private Map<String, Resolution> match(String source, Commit.Replaced old, int newLane)
      throws IOException {
    // The old version's entries that were resolved by hand, by what they are known by.
    ListMultimap<String, Audit.Entry> decided = ArrayListMultimap.create();
    Audit.read(
        folder,
        record ->
            record.source().equals(source)
                && record.laneIndex() == old.laneIndex()
                && Amendment.originOf(record.sequence()) >= old.from()
                && Amendment.originOf(record.sequence()) < old.to(),
        entry -> addIfDecided(entry, decided));
    Map<String, Resolution> kept = new HashMap<>();
    if (decided.isEmpty()) {
      return kept;
    }
    ListMultimap<String, AuditRecord> alike = ArrayListMultimap.create();
    Audit.read(
        folder,
        record -> record.source().equals(source) && record.laneIndex() == newLane,
        entry -> {
          AuditRecord record = entry.record();
          Stream.of(nameOf(entry), lineOf(record))
              .distinct()
              .filter(decided::containsKey)
              .forEach(name -> alike.put(name, record));
        });
    decided.forEach((name, entry) -> keep(entry, alike.get(name), kept));
    return kept;
  }

  /** A decision that was still waiting to be repeated in the old version is passed on too. */
  private void addIfDecided(Audit.Entry entry, ListMultimap<String, Audit.Entry> decided)
      throws IOException {
    Resolution own = entry.resolution();
    Audit.Entry standing =
        own == null || DELIVERED_AGAIN.equals(own.note())
            ? new Audit.Entry(entry.record(), of(entry.record()))
            : entry;
    if (CarriedResolutions.isByHand(standing) && !standing.isConflict()) {
      decided.put(nameOf(standing), standing);
    }
  }

  private String nameOf(Audit.Entry entry) {
    AuditRecord record = entry.record();
    String digest =
        record.isRemoved() && entry.resolution() != null
            ? entry.resolution().recordDigest()
            : digestOf(columns, record);
    return digest == null ? lineOf(record) : digest;
  }

  /** All that is known of a record whose resolution has no digest, once its text is removed. */
  private static String lineOf(AuditRecord record) {
    return record.position() + (record.reason() == Reason.UNREADABLE ? " unreadable" : "");
  }

  /**
   * A decision goes to one of several equal records, the nearest, in the windows that it was for.
   */
  private static void keep(Audit.Entry old, List<AuditRecord> alike, Map<String, Resolution> kept) {
    AuditRecord was = old.record();
    List<AuditRecord> free =
        alike.stream()
            .filter(
                record ->
                    !kept.containsKey(record.id())
                        && (was.isRemoved() || isSameVersion(was, record))
                        && (was.windowStart() == null
                            || was.windowStart().equals(record.windowStart())))
            .toList();
    free.stream()
        .min(Comparator.comparingLong(record -> Math.abs(record.position() - was.position())))
        .ifPresent(
            nearest ->
                free.stream()
                    .filter(record -> record.sequence() == nearest.sequence())
                    .forEach(record -> kept.put(record.id(), requireNonNull(old.resolution()))));
  }

  private static boolean isSameVersion(AuditRecord one, AuditRecord other) {
    // A joined record withdraws only while a table says so.
    return (Objects.equals(one.withdraws(), other.withdraws())
            || (one.lookup() != null && other.lookup() != null))
        && (one.version() == null
            || other.version() == null
            || one.version().compareTo(other.version()) == 0);
  }
}
