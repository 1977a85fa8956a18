package dev.latecomer.source;

import dev.latecomer.event.LaneEvent;
import dev.latecomer.event.Reading;
import dev.latecomer.format.InputFile;
import dev.latecomer.route.Judged;
import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Auditor;
import dev.latecomer.row.Cursor;
import dev.latecomer.row.Receipt;
import dev.latecomer.store.Visitor;
import dev.latecomer.time.Stamped;
import dev.latecomer.time.TimeRules;
import dev.latecomer.window.WindowAssigner;
import java.io.IOException;
import java.util.List;
import org.apache.beam.sdk.values.KV;

/**
 * A file that appeared after its job had ended. It is a lane whose watermark is already at the end
 * of time, so all its events are too late, and enter the results through the audit like any others.
 */
public final class LateFile {
  private LateFile() {}

  public static void read(
      SourceContext context,
      InputFile file,
      int laneIndex,
      Visitor<AuditRecord> audit,
      Visitor<Receipt> receipts)
      throws IOException {
    Auditor auditor = new Auditor(context.job());
    WindowAssigner assigner = context.job().policy().newAssigner();
    try (FileReadings readings =
        new FileReadings(List.of(file), context.source(), context.plan().formats(), Cursor.START)) {
      Lane lane =
          new Lane(
              context,
              LaneState.at(
                  context.source().name(),
                  laneIndex,
                  file.name(),
                  Cursor.START,
                  0,
                  TimeRules.END_OF_TIME),
              readings::cursor,
              0);
      while (!lane.hasEnded()) {
        Block block = new Block();
        Reading reading = readings.next();
        if (reading == null) {
          lane.end();
          lane.report(block);
        } else {
          lane.accept(reading, block, System.currentTimeMillis());
        }
        for (Stamped<KV<String, LaneEvent>> event : block.events) {
          assigner
              .windowsOf(event.value(), event.eventMillis())
              .forEach(window -> block.rejects.add(auditor.tooLate(new Judged<>(event, window))));
        }
        for (AuditRecord record : block.rejects) {
          audit.visit(record);
        }
        for (Receipt receipt : block.receipts) {
          receipts.visit(receipt);
        }
      }
    }
  }
}
