package dev.latecomer.source;

import dev.latecomer.row.Cursor;
import dev.latecomer.row.LaneStatus;
import dev.latecomer.row.Receipt;
import dev.latecomer.time.TimeRules;
import java.util.List;

/**
 * All that a lane needs to go on exactly where it was. Its watermark is saved with its position.
 */
record LaneState(
    LaneStatus status, Receipt page, Cursor cursor, String watermarkFile, long watermarkPosition) {

  static LaneState fresh(String source, int index, String name, Cursor start) {
    return new LaneState(
        new LaneStatus(
            source, index, name, 0, 0, 0, 0, 0, TimeRules.START_OF_TIME, false, false, 0, 0, "", 0),
        new Receipt(
            source, index, 0, 0, start, name, name, TimeRules.START_OF_TIME, 0, 0, 0, List.of()),
        start,
        "",
        0);
  }
}
