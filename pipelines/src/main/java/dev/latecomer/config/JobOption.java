package dev.latecomer.config;

import static dev.latecomer.config.OptionType.AGGREGATES;
import static dev.latecomer.config.OptionType.DURATION;
import static dev.latecomer.config.OptionType.ID_SPAN;
import static dev.latecomer.config.OptionType.POSITION;
import static dev.latecomer.config.OptionType.POSITIVE_DURATION;
import static dev.latecomer.config.OptionType.SQL;
import static dev.latecomer.config.OptionType.SWITCH;
import static dev.latecomer.config.OptionType.WINDOW_SIZE;
import static dev.latecomer.config.OptionType.ZONE;
import static dev.latecomer.config.OptionType.choice;
import static dev.latecomer.config.OptionType.integer;
import static dev.latecomer.config.OptionType.names;
import static dev.latecomer.config.OptionType.text;

import com.google.common.base.CaseFormat;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The options of a job. Help, config files and the check on resuming all come from this list. Each
 * is written as its name in camel case, such as timeField.
 */
public enum JobOption {
  INPUT(
      text("PATH"),
      Scope.SOURCE,
      "File, glob or folder of CSV, TSV, JSON, Avro or Parquet, here or on s3://;"
          + " a table as delta:PATH or iceberg://NAMESPACE.TABLE; or kafka://host:port/topic or"
          + " kinesis://STREAM. Required."),
  WATCH(SWITCH, Scope.SOURCE, "Keep reading a folder's new files, or a table's new commits."),
  INCREMENTAL(
      SWITCH,
      Scope.JOB,
      "Read what is new since the last run in the job's folder, leave open windows open, and"
          + " exit."),
  FINISH(
      SWITCH, Scope.RUN, "With incremental: the input ends here, so every window becomes final."),
  REPEATED_FILES(
      choice("HOW", "skip", "count").or("skip"),
      Scope.SOURCE,
      "Skip or count the records of a file that begins with all those of one that was read."),
  CHANGED_FILES(
      choice("HOW", "hold", "new").or("hold"),
      Scope.SOURCE,
      "With watch or incremental: hold (leave it unread, and warn) or new (read it), for a known"
          + " name with other content."),
  START_AT(
      POSITION.or("earliest"), Scope.SOURCE, "For Kafka and Kinesis: earliest, latest or a time."),
  STOP_AT(
      POSITION,
      Scope.SOURCE,
      "For Kafka and Kinesis: latest or a time, which makes the input bounded. Default: never."),
  OUTPUT(text("DIR"), Scope.RUN, "The job's folder. Required."),
  OVERWRITE(SWITCH, Scope.RUN, "Replace an earlier run in the job's folder."),
  DISCARD_HISTORY(
      SWITCH,
      Scope.RUN,
      "With overwrite: replace the job even if some of what it has read cannot be read again."),
  INPUT_FORMAT(
      OptionType.of("FORMAT", FormatSpec::parseFormat),
      Scope.SOURCE,
      "csv, tsv, json, avro or parquet. Default: detected."),
  SCHEMA_REGISTRY(
      text("URL"), Scope.SOURCE, "For a topic of Avro: the registry that has its schemas."),
  CHANGE_EVENTS(
      choice("KIND", "debezium"),
      Scope.SOURCE,
      "debezium: the records are its change events, and the fields are their rows'. Needs"
          + " idField."),
  DELIMITER(
      OptionType.of("CHAR", FormatSpec::parseDelimiter),
      Scope.SOURCE,
      "One character, or tab. Default: detected."),
  ENCODING(
      OptionType.of("CHARSET", FormatSpec::parseEncoding),
      Scope.SOURCE,
      "Such as windows-1252, for text with no byte order mark. Default: UTF-8."),
  COLUMNS(names("NAMES"), Scope.SOURCE, "Column names, for CSV that has no header."),
  ESCAPE(
      choice("HOW", "quote", "backslash").or("quote"),
      Scope.SOURCE,
      "quote (a quote inside a CSV cell is doubled) or backslash."),
  RECORDS_AT(
      text("PATH"),
      Scope.SOURCE,
      "The JSON array that holds the records, such as data.items. Default: detected."),
  DECIMAL_MARK(
      choice("MARK", "point", "comma"),
      Scope.SOURCE,
      "point or comma. Default: detected for each field of each file."),
  CURRENCY(
      OptionType.of("CODE", FormatSpec::parseCurrency),
      Scope.SOURCE,
      "An ISO 4217 code such as EUR: amounts marked with another are unreadable. Or any, which adds"
          + " them all. Default: the one that is found."),
  OPTIONAL_FIELDS(
      names("FIELDS"),
      Scope.SOURCE,
      "Fields that a whole file may lack. Default: those used only inside COALESCE or IS NULL."),
  REQUIRED_FIELDS(
      names("FIELDS"),
      Scope.SOURCE,
      "Fields that no record may have empty; such a record is unreadable. Default: none."),
  FILES_AS(
      choice("HOW", "sequence", "partitions").or("sequence"),
      Scope.SOURCE,
      "sequence (one lane, in name order) or partitions (a lane for each file)."),
  TIME_FIELD(
      text("FIELD"),
      Scope.SOURCE,
      "The event time. Dots step into nested JSON, and _recordTime is a Kafka or Kinesis record's"
          + " own. Required."),
  TIME_FORMAT(
      text("FORMAT"),
      Scope.SOURCE,
      "iso, epochSeconds, epochMillis, epochMicros, epochNanos, dayFirst, monthFirst, yearFirst or"
          + " a java.time pattern. Default: detected."),
  TIME_ZONE(ZONE.or("UTC"), Scope.SOURCE, "For times with no offset, and for calendar windows."),
  ARRIVAL_FIELD(
      text("FIELD"),
      Scope.SOURCE,
      "The arrival time. Files are replayed in its order. Default: file order."),
  ARRIVAL_FORMAT(
      text("FORMAT"),
      Scope.SOURCE,
      "As timeFormat, for arrivalField. Default: timeFormat if that fits, else detected."),
  KEY_FIELD(
      names("FIELDS"), Scope.SOURCE, "Comma-separated fields to group by. Default: one group."),
  ID_FIELD(
      names("FIELDS"),
      Scope.SOURCE,
      "Count each value of these fields once for each key and window."),
  VERSION_FIELD(
      names("FIELDS"),
      Scope.SOURCE,
      "With idField: count only the record of each id that is highest in these numbers or times,"
          + " compared in turn. _position is its place in its lane."),
  ID_WITHIN(
      ID_SPAN,
      Scope.JOB,
      "With idField: records of one id are one event if they are this close in time or, with"
          + " window, in one key and window. Default: window, or with versions no limit."),
  WHERE(
      SQL, Scope.SOURCE, "Count only the records for which this condition is true. Default: all."),
  AGGREGATE(
      AGGREGATES.or("count"),
      Scope.JOB,
      "Comma-separated count, sum:F, min:F, max:F, avg:F, distinct:F, approxDistinct:F, first:F,"
          + " last:F, or a percentile such as p95:F."),
  VALUE_FIELD(
      names("FIELDS"),
      Scope.SOURCE,
      "A source's own names for the aggregated fields, in their order."),
  PER_SOURCE(SWITCH, Scope.JOB, "Keep each source's results apart, closing on its own watermark."),
  WINDOW(
      WINDOW_SIZE,
      Scope.JOB,
      "Window size, such as 10m. Whole d, w and mo follow the calendar in timeZone; 24h is fixed."),
  SLIDE(POSITIVE_DURATION, Scope.JOB, "Start a window this often."),
  WINDOW_OFFSET(
      DURATION.or("0"),
      Scope.JOB,
      "Move window boundaries this much later; for d, w and mo, on the wall clock."),
  SESSION_GAP(
      POSITIVE_DURATION,
      Scope.JOB,
      "Use sessions that end after this much silence, in place of window."),
  MAX_SESSION_LENGTH(
      DURATION,
      Scope.JOB,
      "Also end every session at each multiple of this since 1970, so that none is endless."),
  WATERMARK_DELAY(
      DURATION,
      Scope.SOURCE,
      "How far the watermark trails the largest event time, or a percentile of each lane's disorder"
          + " such as p99. Required."),
  MIN_WATERMARK_DELAY(
      DURATION.or("0"),
      Scope.SOURCE,
      "With a percentile as watermarkDelay: the least that it may be."),
  MAX_WATERMARK_DELAY(
      DURATION.or("1h"),
      Scope.SOURCE,
      "With a percentile as watermarkDelay: the most that it may be, and what it starts at."),
  ALLOWED_LATENESS(
      OptionType.of("DURATION", WindowOptions::parseLateness),
      Scope.JOB,
      "How long a closed window takes corrections; forever for a bounded input. Required."),
  MAX_FUTURE_SKEW(
      DURATION.or("5m"), Scope.SOURCE, "Audit events dated further than this after their arrival."),
  IDLE_TIMEOUT(
      POSITIVE_DURATION,
      Scope.SOURCE,
      "Let windows close without a lane that has been silent this long. Default: off."),
  EMIT(
      choice("MODE", "updates", "final").or("updates"),
      Scope.JOB,
      "updates (provisional rows, then the final one) or final."),
  EARLY_EVERY(
      POSITIVE_DURATION,
      Scope.JOB,
      "Processing-time pace of rows before a window closes. Default: none."),
  LATE_EVERY(DURATION.or("0"), Scope.JOB, "Processing-time pace of corrections. Default: at once."),
  WARN_IF_AUDITED_OVER(
      OptionType.of("SHARE", Canary::parseLimit).or("1%"),
      Scope.RUN,
      "Warn when more than this share of the records is audited, or off."),
  FAIL_IF_AUDITED_OVER(
      OptionType.of("SHARE", Canary::parseLimit).or("off"),
      Scope.RUN,
      "Exit with code 4 when more than this share is audited."),
  RESULTS_TO(
      text("URLS"),
      Scope.JOB,
      "Also send results to bigquery://project.dataset.table, kafka://host:port/topic,"
          + " jdbc:postgresql://host/database, iceberg://namespace.table, delta:PATH,"
          + " dynamodb://TABLE or redis://host:port/PREFIX."),
  AUDIT_TO(text("URLS"), Scope.JOB, "Also send audit records to such places."),
  LATE_TO(text("URLS"), Scope.JOB, "Also send the records that are counted late to such places."),
  ADJUSTMENTS_TO(
      text("URLS"), Scope.JOB, "Also send the adjustments to signed rows to such places."),
  LINEAGE_TO(
      text("URL"),
      Scope.RUN,
      "Send OpenLineage events for each run and reconcile to an http(s) URL, or to file:PATH."),
  AWS_ENDPOINT(
      text("URL"), Scope.RUN, "A server to use in the place of AWS. Default: AWS's own settings."),
  AWS_REGION(text("NAME"), Scope.RUN, "The region of AWS. Default: AWS's own settings."),
  STOP_TIMEOUT(
      DURATION.or("1m"),
      Scope.RUN,
      "How long a stream that is stopped may take to save its open windows."),
  SAVE_EVERY(
      POSITIVE_DURATION,
      Scope.RUN,
      "Take a snapshot of a running stream at this pace. Default: about 10m in this process, and"
          + " off on a cluster."),
  RECONCILE_EVERY(
      POSITIVE_DURATION,
      Scope.RUN,
      "Fold a stream's too-late events back in at this pace. Default: off."),
  METRICS_PORT(
      integer("PORT", 1, 65_535),
      Scope.RUN,
      "Serve a live page, /health, /metrics and /results on this port. Default: off."),
  METRICS_HOST(text("HOST").or("127.0.0.1"), Scope.RUN, "The address that metricsPort listens on."),
  SHARE_RESULTS(
      SWITCH, Scope.RUN, "Let other machines read /results on metricsPort, with no password."),
  SHARDS(
      integer("N", 1, 65_536),
      Scope.JOB,
      "Groups of keys that share state. Default: from the runner, and the keys in a sample."),
  SHARD_BY(
      choice("key|id", "key", "id").or("key"),
      Scope.JOB,
      "With idField, id spreads one key's ids over all the shards, at more cost."),
  RUNNER_SLACK(
      DURATION.or("0"),
      Scope.JOB,
      "Keep windows this long past their expiry, for Dataflow. It only delays final rows.");

  /** What an option belongs to. */
  public enum Scope {
    /** Each source may have its own value. */
    SOURCE,
    /** It shapes the results or the saved state. */
    JOB,
    /** It may change from one run of a job to the next. */
    RUN
  }

  private final String key;

  @SuppressWarnings("ImmutableEnumChecker") // Its functions are pure.
  private final OptionType<?> type;

  private final Scope scope;
  private final String help;

  JobOption(OptionType<?> type, Scope scope, String help) {
    this.key =
        CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, name().replace("AWS_", "AWS."));
    this.type = type;
    this.scope = scope;
    this.help = help;
  }

  public static Optional<JobOption> named(String key) {
    return Stream.of(values()).filter(option -> option.key.equals(key)).findFirst();
  }

  public String key() {
    return key;
  }

  public String label() {
    return type.label();
  }

  public boolean isSwitch() {
    return label().isEmpty();
  }

  OptionType<?> type() {
    return type;
  }

  public Scope scope() {
    return scope;
  }

  /** It ends with the default, unless it has its own words for that. */
  public String help() {
    return isSwitch() || type.byDefault() == null || help.contains("Default: ")
        ? help
        : help + " Default: " + type.byDefault() + ".";
  }

  public String flag() {
    return "--" + key;
  }
}
