package dev.latecomer.lane;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.latecomer.row.Json;
import dev.latecomer.store.snapshot.Snapshot;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/** A source's lanes as a stream of blocks with real watermarks, whether or not the input ends. */
public final class BlockSource extends UnboundedSource<SourceBatch, BlockSource.Mark> {
  private static final long serialVersionUID = 1;

  /**
   * A reader's checkpoint.
   *
   * @param token lets a reader that was set aside be found again
   * @param carried the files of open windows that the reader has yet to announce
   */
  @JsonIgnoreProperties("offsetLimit")
  public record Mark(String token, List<LaneState> lanes, List<Snapshot.Part> carried)
      implements UnboundedSource.CheckpointMark {
    @Override
    public void finalizeCheckpoint() {}
  }

  private final SourceContext context;
  private final boolean isReopenedOften;
  private final int part;
  private final int parts;

  /** The lanes of a reader that was closed at a checkpoint, under that checkpoint's token. */
  private transient volatile Map.@Nullable Entry<String, OpenLanes> setAside;

  /**
   * {@code isReopenedOften} is for a runner that closes readers at random, and resumes them from
   * their checkpoints.
   */
  public BlockSource(SourceContext context, boolean isReopenedOften) {
    this(context, isReopenedOften, 0, 1);
  }

  private BlockSource(SourceContext context, boolean isReopenedOften, int part, int parts) {
    this.isReopenedOften = isReopenedOften;
    this.context = context;
    this.part = part;
    this.parts = parts;
  }

  @Override
  public List<BlockSource> split(int desired, PipelineOptions options) {
    // A successor follows its parents, so one reader must have them all.
    int count =
        context.input().connector().hasSuccessors()
            ? 1
            : Math.max(1, Math.min(desired, context.lanes().size()));
    return parts > 1
        ? List.of(this)
        : IntStream.range(0, count)
            .mapToObj(i -> new BlockSource(context, isReopenedOften, i, count))
            .toList();
  }

  @Override
  public UnboundedReader<SourceBatch> createReader(PipelineOptions options, @Nullable Mark mark) {
    FileSystems.registerFileSystemsOnce(options);
    Mark from =
        mark != null
            ? mark
            : new Mark(
                "",
                context.startingStates().stream()
                    .filter(lane -> lane.status().index() % parts == part)
                    .toList(),
                part == 0 && context.cutting() != null ? context.cutting().carried() : List.of());
    return new BlockReader(this, context, from, isReopenedOften);
  }

  @Override
  public Coder<Mark> getCheckpointMarkCoder() {
    return Json.coder(Mark.class);
  }

  @Override
  public Coder<SourceBatch> getOutputCoder() {
    return SourceBatch.CODER;
  }

  /**
   * Keeps a reader's lanes open, because opening them again may mean unpacking or sorting a file
   * again.
   */
  void setAside(Mark mark, OpenLanes lanes) {
    setAside = Map.entry(mark.token(), lanes);
  }

  @Nullable OpenLanes takeSetAside(Mark mark) throws IOException {
    Map.Entry<String, OpenLanes> kept = setAside;
    setAside = null;
    if (kept != null && !kept.getKey().equals(mark.token())) {
      kept.getValue().reader().close();
      return null;
    }
    return kept == null ? null : kept.getValue();
  }
}
