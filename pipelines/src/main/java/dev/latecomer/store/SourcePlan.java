package dev.latecomer.store;

import dev.latecomer.format.InputFile;
import dev.latecomer.format.Layout;
import dev.latecomer.format.ValueFormats;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What was found when a source was first looked at. A watched source's files are in the journal.
 */
public record SourcePlan(
    String name, ValueFormats formats, List<InputFile> files, @Nullable TopicPlan topic)
    implements Serializable {

  /**
   * How a topic's values are written, and the offsets to read, by partition number.
   *
   * @param id Kafka's id of the topic, which one made again under the same name does not share
   * @param behindTheStop records past the stop offsets whose timestamps are before the stop's time
   */
  public record TopicPlan(
      Layout layout, List<Offsets> partitions, @Nullable String id, long behindTheStop)
      implements Serializable {}

  /** From {@code start} up to but not including {@code stop}, or with no end. */
  public record Offsets(long start, @Nullable Long stop) implements Serializable {}
}
