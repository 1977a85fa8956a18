package dev.latecomer.store;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.latecomer.format.Layout;
import dev.latecomer.format.file.InputFile;
import dev.latecomer.format.value.ValueFormats;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What was found when a source was first looked at. A watched source's files are in the journal.
 */
public record SourcePlan(
    String name,
    ValueFormats formats,
    List<InputFile> files,
    @JsonProperty("topic") @Nullable LogPlan log)
    implements Serializable {

  /**
   * How a log's messages are written, and the offsets to read, by partition number.
   *
   * @param id the log's own id, which one made again under the same name does not share
   * @param behindTheStop records past the stop offsets whose timestamps are before the stop's time
   */
  public record LogPlan(
      Layout layout, List<Offsets> partitions, @Nullable String id, long behindTheStop)
      implements Serializable {}

  /** From {@code start} up to but not including {@code stop}, or with no end. */
  public record Offsets(long start, @Nullable Long stop) implements Serializable {}
}
