package dev.latecomer.connector;

import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.LineRun;
import dev.latecomer.columnar.RowRun;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.row.Cursor;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A block of one lane's records, with the place at which reading would go on after each. */
public final class Records {
  /** The most that a job reads at a time. */
  public static final int MOST = 16_384;

  private final EventBlock events;
  private final int[] files;
  private final long[] offsets;
  private final long[] lines;
  private @Nullable String @Nullable [] tokens;

  public Records(SourceSpec source, int capacity) {
    events = new EventBlock(capacity, source.fields().values().size());
    files = new int[capacity];
    offsets = new long[capacity];
    lines = new long[capacity];
  }

  public EventBlock events() {
    return events;
  }

  /** Notes the cursor after the row that was last added. */
  public void mark(int file, long offset, long line) {
    int row = events.size() - 1;
    files[row] = file;
    offsets[row] = offset;
    lines[row] = line;
  }

  public void mark(Cursor after) {
    mark(after.file(), after.offset(), after.line());
    if (after.token() != null) {
      tokens = tokens == null ? new String[files.length] : tokens;
      tokens[events.size() - 1] = after.token();
    }
  }

  /** The same after each row of the run that was last added. */
  public void mark(int file, LineRun run) {
    int first = events.size() - run.size;
    Arrays.fill(files, first, first + run.size, file);
    for (int i = 0; i < run.size; i++) {
      offsets[first + i] = run.bufferOffset + run.starts[i + 1];
      lines[first + i] = run.firstLine + i + 1;
    }
  }

  /** The same for rows of a columnar file, whose offset is the number of rows before. */
  public void mark(int file, RowRun run) {
    int first = events.size() - run.size();
    Arrays.fill(files, first, first + run.size(), file);
    for (int i = 0; i < run.size(); i++) {
      offsets[first + i] = run.firstPosition() + i;
      lines[first + i] = run.firstPosition() + i + 1;
    }
  }

  /** The file that a row came from, and 0 for a log. */
  public int file(int row) {
    return files[row];
  }

  /** The first row after this one that came from another file, or the number of rows. */
  public int fileEnd(int row) {
    int end = files[row] == files[events.size() - 1] ? events.size() : row + 1;
    while (end < events.size() && files[end] == files[row]) {
      end++;
    }
    return end;
  }

  /** A copy of the first rows. */
  public Records head(SourceSpec source, int rows) {
    Records head = new Records(source, rows);
    for (int row = 0; row < rows; row++) {
      ByteWriter bytes = new ByteWriter();
      events.write(row, -1, bytes);
      head.events.read(new ByteReader(bytes.toByteArray()));
      head.mark(cursorAfter(row));
    }
    return head;
  }

  public Cursor cursorAfter(int row) {
    return new Cursor(files[row], offsets[row], lines[row], tokens == null ? null : tokens[row]);
  }
}
