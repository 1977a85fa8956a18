package dev.latecomer.source;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.latecomer.row.Json;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/** A source's lanes as a stream of blocks with real watermarks, whether or not the input ends. */
public final class LaneSource extends UnboundedSource<Block, LaneSource.Mark> {
  private static final long serialVersionUID = 1;

  /**
   * A reader's checkpoint.
   *
   * @param token lets a reader that was set aside be found again
   */
  @JsonIgnoreProperties("offsetLimit")
  public record Mark(String token, List<LaneState> lanes)
      implements UnboundedSource.CheckpointMark {
    @Override
    public void finalizeCheckpoint() {}
  }

  private final SourceContext context;
  private final int part;
  private final int parts;

  public LaneSource(SourceContext context) {
    this(context, 0, 1);
  }

  private LaneSource(SourceContext context, int part, int parts) {
    this.context = context;
    this.part = part;
    this.parts = parts;
  }

  @Override
  public List<LaneSource> split(int desired, PipelineOptions options) {
    // An idle lane follows the source's other lanes, so one reader must have them all.
    int count =
        context.source().idleTimeout().isPresent()
            ? 1
            : Math.max(1, Math.min(desired, context.laneCount()));
    return parts > 1
        ? List.of(this)
        : IntStream.range(0, count).mapToObj(i -> new LaneSource(context, i, count)).toList();
  }

  @Override
  public UnboundedReader<Block> createReader(PipelineOptions options, @Nullable Mark mark) {
    FileSystems.registerFileSystemsOnce(options);
    Mark from =
        mark != null
            ? mark
            : new Mark(
                "",
                context.startingStates().stream()
                    .filter(lane -> lane.status().index() % parts == part)
                    .toList());
    return new LaneReader(this, context, from, options);
  }

  @Override
  public Coder<Mark> getCheckpointMarkCoder() {
    return Json.coder(Mark.class);
  }

  @Override
  public Coder<Block> getOutputCoder() {
    return Block.CODER;
  }
}
