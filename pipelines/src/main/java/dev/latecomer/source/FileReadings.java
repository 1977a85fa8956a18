package dev.latecomer.source;

import dev.latecomer.config.SourceSpec;
import dev.latecomer.event.Original;
import dev.latecomer.event.Reading;
import dev.latecomer.format.EventParser;
import dev.latecomer.format.InputFile;
import dev.latecomer.format.RecordFile;
import dev.latecomer.format.ValueFormats;
import dev.latecomer.row.Cursor;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Files read one after another, each with its own layout. */
public final class FileReadings implements Readings {
  private final List<InputFile> files;
  private final SourceSpec source;
  private final EventParser parser;
  private Cursor start;
  private @Nullable RecordFile open;

  public FileReadings(List<InputFile> files, SourceSpec source, ValueFormats formats, Cursor from) {
    this.files = files;
    this.source = source;
    this.parser = new EventParser(source, formats);
    this.start = from;
  }

  /** The files of each of a source's lanes. */
  public static List<List<InputFile>> lanes(SourceSpec source, List<InputFile> files) {
    return source.lanePerFile() ? files.stream().map(List::of).toList() : List.of(files);
  }

  @Override
  public @Nullable Reading next() {
    while (start.file() < files.size()) {
      if (open == null) {
        InputFile file = KnownFiles.locate(files.get(start.file()), source.input());
        InputFile.Start from =
            start.offset() == 0 && file.start() != null
                ? file.start()
                : new InputFile.Start(start.offset(), start.line());
        open = RecordFile.open(file, source, from.offset(), from.line());
      }
      Original record = open.next();
      if (record != null) {
        return parser.parse(open.fields(), record, OptionalLong.empty());
      }
      close();
      start = new Cursor(start.file() + 1, 0, 1);
    }
    return null;
  }

  @Override
  public Cursor cursor() {
    return open == null ? start : new Cursor(start.file(), open.offset(), open.line());
  }

  @Override
  public void close() {
    if (open != null) {
      open.close();
      open = null;
    }
  }
}
