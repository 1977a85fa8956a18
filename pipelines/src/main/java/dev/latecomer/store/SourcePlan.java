package dev.latecomer.store;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.latecomer.format.Layout;
import dev.latecomer.format.file.InputFile;
import dev.latecomer.format.value.ValueFormats;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What was found when a source was first looked at. A watched source's files are in the journal.
 */
public record SourcePlan(
    String name,
    ValueFormats formats,
    List<InputFile> files,
    @JsonProperty("topic") @Nullable LogPlan log,
    boolean pagesEndWithFiles,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Withheld> withheld)
    implements Serializable {
  public SourcePlan {
    withheld = Objects.requireNonNullElse(withheld, List.of());
  }

  /** That of a new job. In one that began in format 1, a page may have records of several files. */
  public SourcePlan(
      String name, ValueFormats formats, List<InputFile> files, @Nullable LogPlan log) {
    this(name, formats, files, log, true, List.of());
  }

  /** For a source that had no record to detect them from when it was first looked at. */
  public SourcePlan withFormatsOf(SourcePlan later) {
    return new SourcePlan(
        name,
        later.formats,
        files,
        log == null || later.log == null ? log : later.log.with(log.partitions()),
        pagesEndWithFiles,
        withheld);
  }

  public SourcePlan withholding(List<Withheld> records) {
    return new SourcePlan(name, formats, files, log, pagesEndWithFiles, records);
  }

  public SourcePlan with(LogPlan changed) {
    return new SourcePlan(name, formats, files, changed, pagesEndWithFiles, withheld);
  }

  /**
   * How a log's messages are written, and the offsets to read, by partition number.
   *
   * @param id the log's own id, which one made again under the same name does not share
   * @param behindTheStop records past the stop offsets whose timestamps are before the stop's time
   */
  public record LogPlan(
      Layout layout, List<Offsets> partitions, @Nullable String id, long behindTheStop)
      implements Serializable {
    public LogPlan with(List<Offsets> changed) {
      return new LogPlan(layout, changed, id, behindTheStop);
    }
  }

  /** From {@code start} up to but not including {@code stop}, or with no end. */
  public record Offsets(long start, @Nullable Long stop) implements Serializable {}
}
