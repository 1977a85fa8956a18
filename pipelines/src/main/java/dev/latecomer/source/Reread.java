package dev.latecomer.source;

import dev.latecomer.config.SourceSpec;
import dev.latecomer.event.LaneEvent;
import dev.latecomer.event.Reading;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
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
    read(context, startOf(pages.get(0), watermark), visitor);
  }

  /** The same, from a place in the first page. */
  void read(
      SourceContext context, LaneState from, Visitor<List<Stamped<KV<String, LaneEvent>>>> visitor)
      throws IOException {
    long before = watermark;
    try (Readings readings = open(context, from)) {
      for (Receipt page : pages) {
        Lane lane =
            new Lane(
                context,
                page.from() == from.page().from() ? from : startOf(page, before),
                page::start,
                0);
        lane.follow(decisions);
        Block block = new Block();
        try {
          fill(lane, readings, page, block);
        } catch (UserError e) {
          throw new UserError(changed(page) + ": " + e.getMessage(), e);
        }
        if (page.lostOffsets() > 0
            || block.receipts.isEmpty()
            || !page.agreesWith(block.receipts.get(0))) {
          throw new UserError(changed(page));
        }
        visitor.visit(block.events);
        before = page.watermark();
      }
    }
  }

  private static void fill(Lane lane, Readings readings, Receipt page, Block block)
      throws IOException {
    long now = System.currentTimeMillis();
    while (lane.recordsRead() < page.to()) {
      Reading reading = readings.next();
      if (reading == null) {
        break;
      }
      lane.accept(reading, block, now);
    }
    lane.report(block);
  }

  private static LaneState startOf(Receipt page, long watermark) {
    return LaneState.at(page.source(), page.laneIndex(), "", page.start(), page.from(), watermark);
  }

  private static String changed(Receipt page) {
    return "source "
        + page.source()
        + " no longer has the records that the job read from "
        + Words.harmless(page.first() + " to " + page.last());
  }

  private static Readings open(SourceContext context, LaneState from) throws IOException {
    SourceSpec source = context.source();
    int index = from.status().index();
    if (context.plan().topic() != null) {
      return new TopicReadings(context, index, from.cursor().offset());
    }
    if (source.stream() != null) {
      return new FileReadings(
          context.journal().files(source.name()), source, context.plan().formats(), from.cursor());
    }
    return context.fileLane(index, from.cursor(), from.page().to());
  }
}
