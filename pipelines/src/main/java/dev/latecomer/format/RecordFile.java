package dev.latecomer.format;

import dev.latecomer.config.FieldSpec;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.event.Original;
import dev.latecomer.problem.UserError;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** Reads the records of one file, from its start or from where an earlier reader stopped. */
public final class RecordFile implements Closeable {
  private final InputFile file;
  private final Layout layout;
  private final InputStream in;
  private final RecordScanner scanner;
  private final Fields fields;

  private RecordFile(
      InputFile file, Layout layout, InputStream in, FieldSpec wanted, long offset, long line)
      throws IOException {
    this.file = file;
    this.layout = layout;
    this.in = in;
    try {
      in.skipNBytes(offset);
    } catch (IOException e) {
      in.close();
      throw e;
    }
    Splitter splitter = layout.splitter();
    this.fields = layout.fields(splitter, wanted.all());
    this.scanner = new RecordScanner(file.name(), in, splitter, offset, line);
  }

  public static RecordFile open(InputFile file, SourceSpec source) {
    return open(file, source, 0, 1);
  }

  /** Goes on from an {@link #offset} and {@link #line} that an earlier reader reported. */
  public static RecordFile open(InputFile file, SourceSpec source, long offset, long line) {
    try {
      Layout layout;
      try (InputStream head = file.open()) {
        layout =
            LayoutDetector.detect(
                file.name(),
                head.readNBytes(LayoutDetector.HEAD_BYTES),
                source.format(),
                source.fields());
      }
      return new RecordFile(
          file,
          layout,
          Encodings.asUtf8(file.open(), Charset.forName(layout.encoding())),
          source.fields(),
          Math.max(offset, layout.dataOffset()),
          offset == 0 ? layout.dataLine() : line);
    } catch (IOException e) {
      throw file.unusable(e);
    }
  }

  /** The next record, or null at the end. */
  public @Nullable Original next() {
    try {
      return scanner.next();
    } catch (IOException e) {
      throw file.unusable(e);
    } catch (BadValue e) {
      throw new UserError(file.name() + ":" + scanner.line() + ": " + e.reason(), e);
    }
  }

  public Layout layout() {
    return layout;
  }

  public Fields fields() {
    return fields;
  }

  public long offset() {
    return scanner.offset();
  }

  public long line() {
    return scanner.line();
  }

  @Override
  public void close() {
    try {
      in.close();
    } catch (IOException e) {
      throw file.unusable(e);
    }
  }
}
