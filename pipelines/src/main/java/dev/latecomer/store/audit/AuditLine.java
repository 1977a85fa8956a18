package dev.latecomer.store.audit;

import dev.latecomer.config.Columns;
import dev.latecomer.measure.Measure;
import dev.latecomer.row.JsonMembers;
import dev.latecomer.row.KeyMembers;
import dev.latecomer.row.Reason;
import dev.latecomer.row.Sum;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what sorting and counting need from a stored audit record. Not thread-safe. */
final class AuditLine {
  private static final int ID = 0;
  private static final int REASON = 1;
  private static final int SOURCE = 2;
  private static final int LANE = 3;
  private static final int POSITION = 4;
  private static final int KEY = 5;
  private static final int WINDOW_START = 6;
  private static final int WINDOW_END = 7;
  private static final int RECORD = 8;
  private static final int RECORD_BASE64 = 9;
  private static final int LANE_INDEX = 10;
  private static final int SEQUENCE = 11;
  private static final int EVENT_TIME = 12;
  private static final int DEFERRED = 13;
  private static final int CONFLICT = 14;
  private static final int VALUES = 15;
  private static final Map<String, Reason> REASONS =
      Stream.of(Reason.values()).collect(Collectors.toMap(Reason::toString, reason -> reason));

  private final JsonMembers members =
      new JsonMembers(
          List.of(
              "id",
              "reason",
              "source",
              "lane",
              "position",
              "key",
              "windowStart",
              "windowEnd",
              "record",
              "recordBase64",
              "laneIndex",
              "sequence",
              "eventTime",
              "deferred",
              "conflict",
              "values"));
  private final KeyMembers keys;
  private final JsonMembers amounts;
  private final int sumCount;

  AuditLine(Columns columns) {
    keys = new KeyMembers(columns);
    amounts = new JsonMembers(columns.sums().stream().map(Measure::field).toList());
    sumCount = columns.sums().size();
  }

  /** A record, and whether retention has left only a stub of it. */
  record Read(BriefAuditRecord record, boolean isRemoved) {}

  Read read(byte[] line) throws IOException {
    members.scan(line);
    Reason reason = REASONS.get(members.text(REASON));
    if (reason == null) {
      throw members.wrong(REASON);
    }
    String key = keys.read(members, KEY);
    boolean wasAdmitted = reason == Reason.DUPLICATE || members.has(DEFERRED);
    BriefAuditRecord record =
        new BriefAuditRecord(
            members.text(ID),
            reason,
            members.text(SOURCE),
            members.text(LANE),
            members.number(POSITION),
            key,
            members.has(WINDOW_START) ? null : time(EVENT_TIME),
            time(WINDOW_START),
            time(WINDOW_END),
            (int) members.number(LANE_INDEX),
            members.number(SEQUENCE),
            wasAdmitted,
            members.has(CONFLICT),
            wasAdmitted && members.has(VALUES) ? sums(key) : List.of());
    return new Read(record, !members.has(RECORD) && !members.has(RECORD_BASE64));
  }

  private List<Sum> sums(String key) throws IOException {
    amounts.scanInside(members, VALUES);
    List<Sum> sums = new ArrayList<>();
    for (int i = 0; i < sumCount; i++) {
      sums.add(Sum.of(amounts.decimal(i), key));
    }
    return sums;
  }

  private @Nullable Instant time(int member) throws IOException {
    return members.has(member) ? Instant.ofEpochMilli(members.time(member)) : null;
  }
}
