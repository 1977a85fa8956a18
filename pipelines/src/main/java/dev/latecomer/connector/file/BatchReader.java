package dev.latecomer.connector.file;

import dev.latecomer.connector.Input;
import dev.latecomer.connector.LaneOutput;
import dev.latecomer.connector.LaneReader;
import dev.latecomer.connector.ReadAhead;
import dev.latecomer.connector.Records;
import dev.latecomer.connector.SourceReader;
import dev.latecomer.row.Cursor;
import java.io.IOException;

/** The files that one incremental run has taken. */
final class BatchReader implements SourceReader {
  private final LaneOutput lane;
  private final LaneReader files;
  private final Cursor end;

  BatchReader(Input input, LaneOutput lane) throws IOException {
    JournalledFiles taken = new JournalledFiles(input, lane.cursor());
    this.lane = lane;
    this.files = ReadAhead.ifCoresAreSpare(taken, 1);
    this.end = taken.end();
  }

  @Override
  public void poll(int most) throws IOException {
    Records records = files.read(most);
    if (records == null) {
      // Past the end of the last file, the next run needs none of them.
      lane.skipTo(end);
      lane.end();
    } else {
      lane.accept(records);
    }
  }

  @Override
  public boolean isCatchingUp(int ignored) {
    return true;
  }

  @Override
  public void close() throws IOException {
    files.close();
  }
}
