package dev.latecomer.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.config.Aggregate;
import dev.latecomer.config.Durations;
import dev.latecomer.config.JobSpec;
import dev.latecomer.event.Event;
import dev.latecomer.event.Keys;
import dev.latecomer.event.LaneEvent;
import dev.latecomer.event.Original;
import dev.latecomer.event.Reading;
import dev.latecomer.event.Unreadable;
import dev.latecomer.format.Fingerprint;
import dev.latecomer.route.Judged;
import dev.latecomer.time.Stamped;
import dev.latecomer.time.TimeRules;
import dev.latecomer.window.WindowPolicy;
import java.io.Serializable;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/** Writes up the records that a job does not count. */
public final class Auditor implements Serializable {
  private static final long serialVersionUID = 1;
  private static final int ID_BYTES = 16;

  private final JobSpec job;
  private final List<String> valueFields;

  public Auditor(JobSpec job) {
    this.job = job;
    this.valueFields = Aggregate.fieldsOf(job.columns().aggregates());
  }

  public AuditRecord unreadable(LaneId lane, long sequence, Unreadable record) {
    return write(
        Reason.UNREADABLE,
        lane,
        sequence,
        record,
        null,
        TimeRules.START_OF_TIME,
        null,
        record.cause());
  }

  public AuditRecord future(LaneId lane, long sequence, Event event, long watermark) {
    String arrival =
        event.arrivalMillis().isPresent()
            ? "its arrival at " + Instant.ofEpochMilli(event.arrivalMillis().getAsLong())
            : "the moment when it was read";
    return write(
        Reason.FUTURE,
        lane,
        sequence,
        event,
        null,
        watermark,
        null,
        "its time is more than "
            + Durations.format(job.sources().get(lane.source()).maxFutureSkew().toMillis())
            + " after "
            + arrival
            + "; check the sender's clock and --timeZone, or raise --maxFutureSkew");
  }

  public AuditRecord tooLate(Judged<KV<String, LaneEvent>> judged) {
    Stamped<KV<String, LaneEvent>> stamped = judged.event();
    LaneEvent event = judged.value().getValue();
    if (stamped.watermarkMillis() == TimeRules.END_OF_TIME) {
      return write(
          Reason.TOO_LATE,
          LaneId.ofRank(stamped.lane()),
          stamped.sequence(),
          event.event(),
          judged.window(),
          TimeRules.END_OF_TIME,
          null,
          "its file appeared after the job had ended");
    }
    WindowPolicy policy = job.policy();
    long missedBy =
        stamped.watermarkMillis()
            - TimeRules.expiry(
                policy.closesAt(judged.window(), stamped.eventMillis()),
                policy.allowedLateness().getMillis());
    String detail =
        "the watermark was "
            + Durations.roughly(missedBy)
            + " past "
            + (policy.isSessions()
                ? "the last moment at which a session could take it"
                : "its window's expiry")
            + (event.watermarkFile().isEmpty()
                ? ", raised while the lane was idle"
                : ", set by the record at "
                    + event.watermarkFile()
                    + ":"
                    + event.watermarkPosition());
    return write(
        Reason.TOO_LATE,
        LaneId.ofRank(stamped.lane()),
        stamped.sequence(),
        event.event(),
        judged.window(),
        stamped.watermarkMillis(),
        missedBy,
        detail);
  }

  public AuditRecord duplicate(Judged<KV<String, LaneEvent>> judged) {
    Stamped<KV<String, LaneEvent>> stamped = judged.event();
    return write(
        Reason.DUPLICATE,
        LaneId.ofRank(stamped.lane()),
        stamped.sequence(),
        judged.value().getValue().event(),
        judged.window(),
        stamped.watermarkMillis(),
        null,
        "an earlier event with the same id is counted for this key and window");
  }

  private AuditRecord write(
      Reason reason,
      LaneId lane,
      long sequence,
      Reading reading,
      @Nullable IntervalWindow window,
      long watermark,
      @Nullable Long missedBy,
      String detail) {
    String source = job.sources().get(lane.source()).name();
    Original original = reading.original();
    Event event = reading instanceof Event readable ? readable : null;
    byte[] bytes = original.bytes();
    String text = new String(bytes, UTF_8);
    boolean isText = text.indexOf(0) < 0 && Arrays.equals(text.getBytes(UTF_8), bytes);
    return new AuditRecord(
        id(source, original, window),
        reason,
        source,
        original.lane(),
        original.position(),
        event == null
            ? null
            : named(
                job.columns().keyFields(),
                Keys.split(event.key(), job.columns().keyFields().size())),
        event == null ? null : Instant.ofEpochMilli(event.timeMillis()),
        window == null ? null : Instant.ofEpochMilli(window.start().getMillis()),
        window == null ? null : Instant.ofEpochMilli(window.end().getMillis()),
        watermark == TimeRules.START_OF_TIME || watermark == TimeRules.END_OF_TIME
            ? null
            : Instant.ofEpochMilli(watermark),
        missedBy,
        detail,
        isText ? text : null,
        isText ? null : Base64.getEncoder().encodeToString(bytes),
        original.isCut() ? true : null,
        event == null || event.id().isEmpty() ? null : event.id(),
        event == null || valueFields.isEmpty()
            ? null
            : named(valueFields, Arrays.asList(event.values())),
        lane.index(),
        sequence);
  }

  private static <T> Map<String, T> named(List<String> names, List<T> values) {
    Map<String, T> named = new LinkedHashMap<>();
    for (int i = 0; i < names.size(); i++) {
      named.put(names.get(i), values.get(i));
    }
    return named;
  }

  /** It depends on the log alone, so a record written twice is known to be one. */
  private static String id(String source, Original original, @Nullable IntervalWindow window) {
    String identity =
        source
            + "\n"
            + original.lane()
            + "\n"
            + original.position()
            + "\n"
            + original.tiebreak()
            + (window == null
                ? ""
                : "\n" + window.start().getMillis() + "\n" + window.end().getMillis());
    return HexFormat.of()
        .formatHex(Fingerprint.sha256Digest().digest(identity.getBytes(UTF_8)), 0, ID_BYTES);
  }
}
