package dev.latecomer.lane;

import dev.latecomer.columnar.JudgedBlock;
import dev.latecomer.row.Crossing;
import dev.latecomer.row.Decision;
import dev.latecomer.row.Json;
import dev.latecomer.row.LaneStatus;
import dev.latecomer.row.Receipt;
import dev.latecomer.store.snapshot.Snapshot;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.coders.AtomicCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.ListCoder;

/** All that a reader made of one poll. It travels as one element, for speed. */
public final class SourceBatch {
  static final Coder<SourceBatch> CODER = new BatchCoder();

  public final List<JudgedBlock> blocks = new ArrayList<>();
  public final List<Receipt> receipts = new ArrayList<>();
  public final List<Crossing> crossings = new ArrayList<>();
  public final List<LaneStatus> lanes = new ArrayList<>();

  /** Files of open windows, to be taken up again. */
  public final List<Snapshot.Part> carried = new ArrayList<>();

  /** To be in the journal before the batch leaves its reader. */
  final List<Decision> decisions = new ArrayList<>();

  private static final class BatchCoder extends AtomicCoder<SourceBatch> {
    private static final long serialVersionUID = 1L;
    private static final Coder<List<JudgedBlock>> BLOCKS = ListCoder.of(JudgedBlock.CODER);
    private static final Coder<List<Receipt>> RECEIPTS = ListCoder.of(Json.coder(Receipt.class));
    private static final Coder<List<Crossing>> CROSSINGS = ListCoder.of(Json.coder(Crossing.class));
    private static final Coder<List<LaneStatus>> LANES = ListCoder.of(Json.coder(LaneStatus.class));
    private static final Coder<List<Snapshot.Part>> CARRIED =
        ListCoder.of(Json.coder(Snapshot.Part.class));

    @Override
    public void encode(SourceBatch batch, OutputStream out) throws IOException {
      BLOCKS.encode(batch.blocks, out);
      RECEIPTS.encode(batch.receipts, out);
      CROSSINGS.encode(batch.crossings, out);
      LANES.encode(batch.lanes, out);
      CARRIED.encode(batch.carried, out);
    }

    @Override
    public SourceBatch decode(InputStream in) throws IOException {
      SourceBatch batch = new SourceBatch();
      batch.blocks.addAll(BLOCKS.decode(in));
      batch.receipts.addAll(RECEIPTS.decode(in));
      batch.crossings.addAll(CROSSINGS.decode(in));
      batch.lanes.addAll(LANES.decode(in));
      batch.carried.addAll(CARRIED.decode(in));
      return batch;
    }
  }
}
