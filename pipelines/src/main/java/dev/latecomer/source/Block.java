package dev.latecomer.source;

import dev.latecomer.event.LaneEvent;
import dev.latecomer.event.LaneEventCoder;
import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Decision;
import dev.latecomer.row.Json;
import dev.latecomer.row.LaneStatus;
import dev.latecomer.row.Receipt;
import dev.latecomer.time.Stamped;
import dev.latecomer.time.StampedCoder;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.coders.AtomicCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.values.KV;

/** All that a reader made of a stretch of records. It travels as one element, for speed. */
public final class Block {
  public static final Coder<List<Stamped<KV<String, LaneEvent>>>> EVENTS_CODER =
      ListCoder.of(StampedCoder.of(KvCoder.of(StringUtf8Coder.of(), LaneEventCoder.INSTANCE)));

  static final Coder<Block> CODER = new BlockCoder();

  public final List<Stamped<KV<String, LaneEvent>>> events = new ArrayList<>();

  /** The unreadable and future records, which are not for the router. */
  public final List<AuditRecord> rejects = new ArrayList<>();

  public final List<Receipt> receipts = new ArrayList<>();
  public final List<LaneStatus> lanes = new ArrayList<>();

  /** To be in the journal before the block leaves its reader. */
  final List<Decision> decisions = new ArrayList<>();

  /** The size of the records that it holds. */
  long bytes;

  int size() {
    return events.size() + rejects.size();
  }

  private static final class BlockCoder extends AtomicCoder<Block> {
    private static final long serialVersionUID = 1;
    private static final Coder<List<AuditRecord>> REJECTS =
        ListCoder.of(Json.coder(AuditRecord.class));
    private static final Coder<List<Receipt>> RECEIPTS = ListCoder.of(Json.coder(Receipt.class));
    private static final Coder<List<LaneStatus>> LANES = ListCoder.of(Json.coder(LaneStatus.class));

    @Override
    public void encode(Block block, OutputStream out) throws IOException {
      EVENTS_CODER.encode(block.events, out);
      REJECTS.encode(block.rejects, out);
      RECEIPTS.encode(block.receipts, out);
      LANES.encode(block.lanes, out);
    }

    @Override
    public Block decode(InputStream in) throws IOException {
      Block block = new Block();
      block.events.addAll(EVENTS_CODER.decode(in));
      block.rejects.addAll(REJECTS.decode(in));
      block.receipts.addAll(RECEIPTS.decode(in));
      block.lanes.addAll(LANES.decode(in));
      return block;
    }
  }
}
