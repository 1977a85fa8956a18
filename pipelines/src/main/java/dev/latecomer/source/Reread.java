package dev.latecomer.source;

import dev.latecomer.config.SourceSpec;
import dev.latecomer.event.LaneEvent;
import dev.latecomer.event.Reading;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.Decision;
import dev.latecomer.row.Receipt;
import dev.latecomer.store.Visitor;
import dev.latecomer.time.Stamped;
import java.io.IOException;
import java.util.List;
import org.apache.beam.sdk.values.KV;

/**
 * Some pages of a lane, to be read again and held against their receipts.
 *
 * @param watermark the lane's watermark before the first page
 * @param decisions what the wall clock decided about these records the first time
 */
public record Reread(
    int sourceIndex, List<Receipt> pages, long watermark, List<Decision> decisions) {

  /** Visits each page's events with the stamps they had, or throws if the source has changed. */
  public void read(SourceContext context, Visitor<List<Stamped<KV<String, LaneEvent>>>> visitor)
      throws IOException {
    long before = watermark;
    try (Readings readings = open(context, pages.get(0))) {
      for (Receipt page : pages) {
        LaneState start =
            LaneState.at(page.source(), page.laneIndex(), "", page.start(), page.from(), before);
        Lane lane = new Lane(context, start, page::start, 0);
        lane.follow(decisions);
        Block block = new Block();
        long now = System.currentTimeMillis();
        for (long sequence = page.from(); sequence < page.to(); sequence++) {
          Reading reading = readings.next();
          if (reading == null) {
            throw changed(page);
          }
          lane.accept(reading, block, now);
        }
        lane.report(block);
        Receipt again = block.receipts.get(0);
        if (page.lostOffsets() > 0
            || !again.windows().equals(page.windows())
            || !again.last().equals(page.last())
            || again.future() != page.future()
            || again.unreadable() != page.unreadable()) {
          throw changed(page);
        }
        visitor.visit(block.events);
        before = page.watermark();
      }
    } catch (UserError e) {
      throw new UserError(
          e.getMessage() + ". Nothing was changed; --strategy=fold needs no input", e);
    }
  }

  private static UserError changed(Receipt page) {
    return new UserError(
        "source "
            + page.source()
            + " no longer has the records that the job read from "
            + page.first()
            + " to "
            + page.last());
  }

  private static Readings open(SourceContext context, Receipt first) throws IOException {
    SourceSpec source = context.source();
    if (context.plan().topic() != null) {
      return new TopicReadings(context, first.laneIndex(), first.start().offset());
    }
    if (source.stream() != null) {
      return new FileReadings(
          context.journal().files(source.name()), source, context.plan().formats(), first.start());
    }
    return context.fileLane(first.laneIndex(), first.start(), first.from());
  }
}
